//! Sets of unit numbers, kept as runs.

use std::collections::BTreeMap;
use std::fmt;
use std::ops::Range;

use super::Unit;

/// A set of units. Its size in memory follows the number of runs, not the number of units.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct UnitSet {
    /// The end of each run, by its start. No two runs touch.
    ends: BTreeMap<Unit, Unit>,
    len: u64,
}

/// The number of units in a run.
pub(crate) fn length(run: &Range<Unit>) -> u64 {
    run.end - run.start
}

/// A run of units in words, with both ends included.
pub(crate) fn in_words(run: &Range<Unit>) -> String {
    match length(run) {
        1 => format!("unit {}", run.start),
        _ => format!("units {} to {}", run.start, run.end - 1),
    }
}

impl UnitSet {
    pub fn len(&self) -> u64 {
        self.len
    }

    pub fn is_empty(&self) -> bool {
        self.len == 0
    }

    /// The longest runs, in ascending order.
    pub fn runs(&self) -> impl Iterator<Item = Range<Unit>> {
        self.ends.iter().map(|(&start, &end)| start..end)
    }

    /// The parts of a run that are in the set, in ascending order.
    pub fn within(&self, run: Range<Unit>) -> impl Iterator<Item = Range<Unit>> {
        let first = self.ends.range(..=run.start).next_back().map_or(run.start, |(&start, _)| start);
        let clip = move |(&start, &end): (&Unit, &Unit)| start.max(run.start)..end.min(run.end);
        self.ends.range(first..run.end).map(clip).filter(|part| !part.is_empty())
    }

    /// Whether any unit of a run is in the set.
    pub fn meets(&self, run: Range<Unit>) -> bool {
        !run.is_empty() && self.ends.range(..run.end).next_back().is_some_and(|(_, &end)| end > run.start)
    }

    /// Whether every unit of a run, which is not empty, is in the set.
    pub fn covers(&self, run: Range<Unit>) -> bool {
        self.within(run.clone()).next() == Some(run)
    }

    pub fn insert(&mut self, mut run: Range<Unit>) {
        if run.is_empty() {
            return;
        }
        // Nearly every record of a journal just lengthens a run.
        if let Some((_, end)) =
            self.ends.range_mut(..=run.end).next_back().filter(|(_, end)| **end == run.start)
        {
            *end = run.end;
            self.len += length(&run);
            return;
        }
        while let Some(touching) = self.take_last(run.end, |end| end >= run.start) {
            run = run.start.min(touching.start)..run.end.max(touching.end);
        }
        self.put(run);
    }

    pub fn remove(&mut self, run: Range<Unit>) {
        if run.is_empty() {
            return;
        }
        while let Some(met) = self.take_last(run.end - 1, |end| end > run.start) {
            self.put(met.start..run.start);
            self.put(run.end..met.end);
        }
    }

    /// The units of this set that the other lacks.
    pub fn without(mut self, other: &Self) -> Self {
        other.runs().for_each(|run| self.remove(run));
        self
    }

    /// Takes out the last run that starts no later than `latest`, if its end is wanted.
    fn take_last(&mut self, latest: Unit, wanted: impl Fn(Unit) -> bool) -> Option<Range<Unit>> {
        let (&start, &end) = self.ends.range(..=latest).next_back().filter(|&(_, &end)| wanted(end))?;
        self.ends.remove(&start);
        self.len -= end - start;
        Some(start..end)
    }

    fn put(&mut self, run: Range<Unit>) {
        if !run.is_empty() {
            self.len += length(&run);
            self.ends.insert(run.start, run.end);
        }
    }
}

impl Extend<Range<Unit>> for UnitSet {
    fn extend<I: IntoIterator<Item = Range<Unit>>>(&mut self, runs: I) {
        runs.into_iter().for_each(|run| self.insert(run));
    }
}

impl FromIterator<Range<Unit>> for UnitSet {
    fn from_iter<I: IntoIterator<Item = Range<Unit>>>(runs: I) -> Self {
        let mut set = Self::default();
        set.extend(runs);
        set
    }
}

impl From<Range<Unit>> for UnitSet {
    fn from(run: Range<Unit>) -> Self {
        Self::from_iter([run])
    }
}

/// The first few runs, in words.
impl fmt::Display for UnitSet {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        const SHOWN: usize = 4;
        f.write_str(&self.runs().take(SHOWN).map(|run| in_words(&run)).collect::<Vec<_>>().join(", "))?;
        match self.runs().skip(SHOWN).map(|run| length(&run)).sum() {
            0u64 => Ok(()),
            more => write!(f, " and {more} more"),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_set_behaves_like_an_array_of_flags() {
        let mut random = fastrand::Rng::with_seed(3);
        let (mut set, mut flags) = (UnitSet::default(), [false; 70]);
        for _ in 0..5000 {
            let start = random.u64(..60);
            let run = start..start + random.u64(..10);
            let held: Vec<_> = run.clone().filter(|&unit| flags[unit as usize]).collect();
            assert_eq!(set.within(run.clone()).flatten().collect::<Vec<_>>(), held);
            assert_eq!(set.covers(run.clone()), !run.is_empty() && held.len() as u64 == length(&run));

            let add = random.bool();
            flags[run.start as usize..run.end as usize].fill(add);
            if add {
                set.insert(run)
            } else {
                set.remove(run)
            }
            assert!(set.runs().flatten().eq((0..70).filter(|&unit| flags[unit as usize])));
            assert_eq!(set.len(), set.runs().flatten().count() as u64);
            assert!(set.runs().zip(set.runs().skip(1)).all(|(left, right)| left.end < right.start));
        }
    }
}
