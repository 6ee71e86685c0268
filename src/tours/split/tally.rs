//! Adds up counts by pairing.

use super::pairing::{PAIRINGS, Rank};

/// Pairings of at most so many paths have a cell each. Longer ones are sorted.
const DENSE_PATHS: usize = 8;

/// Sums for the pairings of one number of paths. What is added under the rank of a cycle is dropped.
#[derive(Default)]
pub(super) struct Tally {
    paths: usize,
    /// All zero between uses.
    cells: Vec<u64>,
    /// The first `found` are the cells that are not zero.
    ranks: Vec<Rank>,
    found: usize,
    loose: Vec<(Rank, u64)>,
}

impl Tally {
    /// The bytes of the cells for so many paths.
    pub fn cell_bytes(paths: usize) -> usize {
        (PAIRINGS[paths.min(DENSE_PATHS)] as usize + 1) * (size_of::<u64>() + size_of::<Rank>())
    }

    /// The most sums that it holds after so many were added.
    pub fn most_sums(paths: usize, added: usize) -> usize {
        if paths <= DENSE_PATHS { added.min(PAIRINGS[paths] as usize) } else { added }
    }

    #[inline]
    pub fn begin(&mut self, paths: usize) {
        self.paths = paths;
        if paths <= DENSE_PATHS {
            let cycle = PAIRINGS[paths] as usize;
            if self.cells.len() <= cycle {
                (self.cells, self.ranks) = (vec![0; cycle + 1], vec![0; cycle + 1]);
            }
            // A cell that starts above zero is never listed.
            self.cells[cycle] = 1;
        }
    }

    /// Adds counts that are not zero. The caller keeps the total of all below 2^64 − 1.
    #[inline(always)]
    pub fn add<T: Copy>(&mut self, list: &[T], read: impl Fn(T) -> (Rank, u64)) {
        if self.paths > DENSE_PATHS {
            let counts = list.iter().map(|&item| read(item));
            return self.loose.extend(counts.filter(|&(rank, _)| rank != PAIRINGS[self.paths]));
        }
        let (cells, ranks, mut found) = (&mut self.cells[..], &mut self.ranks[..], self.found);
        let mut add = |(rank, count): (Rank, u64)| {
            let cell = &mut cells[rank as usize];
            (rank, std::mem::replace(cell, *cell + count) == 0)
        };
        let mut note = |(rank, is_new): (Rank, bool)| {
            ranks[found] = rank;
            found += usize::from(is_new);
        };
        // Where a rank is noted depends on the cells before it. Four at a time, their loads overlap.
        let (fours, rest) = list.as_chunks::<4>();
        for &[a, b, c, d] in fours {
            let [a, b, c, d] = [read(a), read(b), read(c), read(d)];
            [add(a), add(b), add(c), add(d)].into_iter().for_each(&mut note);
        }
        rest.iter().for_each(|&item| note(add(read(item))));
        self.found = found;
    }

    /// Appends what `keep` makes of each sum that is not zero, and ends this use.
    #[inline(always)]
    pub fn drain<T>(&mut self, out: &mut Vec<T>, mut keep: impl FnMut(Rank, u64) -> T) {
        if self.paths > DENSE_PATHS {
            self.loose.sort_unstable_by_key(|&(rank, _)| rank);
            let runs = self.loose.chunk_by(|a, b| a.0 == b.0);
            out.extend(runs.map(|run| keep(run[0].0, run.iter().map(|&(_, count)| count).sum())));
            return self.loose.clear();
        }
        let cells = &mut self.cells[..];
        let ranks = &self.ranks[..std::mem::take(&mut self.found)];
        out.extend(ranks.iter().map(|&rank| keep(rank, std::mem::take(&mut cells[rank as usize]))));
        cells[PAIRINGS[self.paths] as usize] = 0;
    }
}
