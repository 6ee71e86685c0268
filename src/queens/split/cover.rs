//! Sorts the packed quarter's placements into classes.
//!
//! The members of a **class** all stand on some central diagonals, so the scanned quarter's placements on
//! any of those need not be tried against them: each such mark saves about half. A placement stands on
//! many marks, and could join many classes. So this is a set cover, and it is solved greedily: take the
//! class that costs least for each placement, and repeat. Any cover gives the same count.
//!
//! Classes are made of whole **sheets**, a sheet of 128 **lanes**, and a lane of up to eight placements
//! of one group, since bits are counted by the byte.

use std::ops::Range;

use crate::error::Result;
use crate::run::Work;

pub(super) const LANE: usize = 8;
pub(super) const SHEET: usize = 128;

/// The most marks that a class has.
pub(super) const MAX_MARKS: usize = 8;

/// Placements are kept in runs of so many, and each group starts a new run.
pub(super) const RUN: usize = u64::BITS as usize;

pub(super) const ROW: &f32 = &35.0;
pub(super) const SCAN: &f32 = &5.0;
pub(super) const FILTER: &f32 = &1.4;
pub(super) const BETA: &f32 = &0.5;
pub(super) const SLACK: &f32 = &1.15;
pub(super) const SAMPLE: &f32 = &512.0;
pub(super) const TILE: &f32 = &256.0;
pub(super) const CACHE: &f32 = &22.0;
pub(super) const GAMMA: &f32 = &1.0;

/// The most lanes that a cover can have.
pub(super) fn most_lanes(placements: usize, groups: usize) -> usize {
    placements / 3 + groups + SHEET
}

pub(super) struct Lane {
    pub group: u16,
    pub len: u8,
    /// The placements, by their positions in the runs.
    pub members: [u32; LANE],
}

/// How many lanes there are of each worth, which is roughly the placements that a lane disposes of.
type Lanes = [usize; 2 * LANE + 1];

/// The best that can be made of the placements on some marks.
#[derive(Clone, Copy)]
struct Offer {
    marks: u32,
    sheets: usize,
    price: f32,
    lanes: Lanes,
}

pub(super) struct Cover {
    /// Each group's runs.
    groups: Vec<Range<usize>>,
    /// For each mark, the placements on it, a word to a run.
    on: Vec<Vec<u64>>,
    /// The placements that have no class yet, and their number in each group.
    left: Vec<u64>,
    left_in_group: Vec<u32>,
    candidates: Vec<u64>,
    /// The share of the scanned quarter that avoids each mark.
    clear: [f32; 32],
    /// The length of a scanned row.
    row: f32,
    spare_lanes: usize,
    classes: usize,
}

impl Cover {
    pub fn new(sizes: &[u32], on: Vec<Vec<u64>>, mark_chances: [f32; 32]) -> Self {
        let (mut groups, mut left) = (Vec::new(), Vec::with_capacity(on[0].len()));
        for &size in sizes {
            let start = left.len();
            left.extend((0..size).step_by(RUN).map(|at| !u64::MAX.unbounded_shl(size - at)));
            groups.push(start..left.len());
        }
        let placements = sizes.iter().map(|&size| size as usize).sum();
        Self {
            groups,
            on,
            candidates: left.clone(),
            left,
            left_in_group: sizes.to_vec(),
            clear: mark_chances.map(|chance| 1.0 - chance),
            row: placements as f32 / sizes.iter().filter(|&&size| size > 0).count().max(1) as f32,
            spare_lanes: most_lanes(placements, sizes.len()),
            classes: 0,
        }
    }

    /// The marks of the next class, whose lanes are put in `lanes`. None when all are covered.
    #[inline(always)]
    pub fn next(&mut self, lanes: &mut Vec<Lane>, work: &Work) -> Result<Option<u32>> {
        work.go_on()?;
        let needed: usize = self.left_in_group.iter().map(|&left| (left as usize).div_ceil(LANE)).sum();
        if needed == 0 {
            return Ok(None);
        }
        self.classes += 1;
        let mut best = self.search();
        if (best.sheets + 1) * SHEET + needed > self.spare_lanes {
            self.candidates.copy_from_slice(&self.left);
            best = Offer { sheets: needed.div_ceil(SHEET), ..self.offer(0, 1.0) };
        }
        self.spare_lanes -= best.sheets * SHEET;
        self.take(best, lanes);
        Ok(Some(best.marks))
    }

    /// Adds the most promising mark again and again, for as long as that may lower the price.
    #[inline(always)]
    fn search(&mut self) -> Offer {
        self.candidates.copy_from_slice(&self.left);
        let mut best = self.offer(0, 1.0);
        let (mut marks, mut share) = (0, 1.0);
        for _ in 0..MAX_MARKS {
            let Some(mark) = self.most_promising(marks) else { break };
            (marks, share) = (marks | 1 << mark, share * self.clear[mark]);
            self.keep_on(mark);
            let offer = self.offer(marks, share);
            if offer.price >= best.price {
                break;
            }
            best = offer;
        }
        best
    }

    #[inline(always)]
    fn keep_on(&mut self, mark: usize) {
        self.candidates.iter_mut().zip(&self.on[mark]).for_each(|(run, on)| *run &= on);
    }

    /// The mark that saves the most scanning for the candidates that it loses, judged on a sample.
    #[inline(always)]
    fn most_promising(&self, marks: u32) -> Option<usize> {
        const STRETCH: usize = 32;
        let runs = self.candidates.len();
        let step = runs.div_ceil(*SAMPLE as usize);
        let (mut all, mut on) = (0, [0; 32]);
        for start in (self.classes % step * STRETCH..runs).step_by(step * STRETCH) {
            let candidates = &self.candidates[start..runs.min(start + STRETCH)];
            all += candidates.iter().map(|run| run.count_ones()).sum::<u32>();
            for (count, on) in on.iter_mut().zip(&self.on) {
                *count +=
                    candidates.iter().zip(&on[start..]).map(|(run, on)| (run & on).count_ones()).sum::<u32>();
            }
        }
        let gain = |mark: usize| self.clear[mark].ln() / (on[mark] as f32 / (all + 1) as f32).ln();
        let open = (0..32).filter(|&mark| marks >> mark & 1 == 0 && on[mark] > 0);
        open.map(|mark| (mark, gain(mark))).max_by(|a, b| a.1.total_cmp(&b.1)).map(|(mark, _)| mark)
    }

    #[inline(always)]
    fn candidates_in(&self, group: usize) -> usize {
        self.candidates[self.groups[group].clone()].iter().map(|run| run.count_ones() as usize).sum()
    }

    /// Twice the worth of a lane that is not full: more if it leaves its group needing one lane fewer.
    #[inline(always)]
    fn worth(&self, group: usize, members: usize) -> usize {
        let odd_ones = (self.left_in_group[group] as usize).wrapping_sub(1) % LANE + 1;
        let beta = *BETA;
        (2.0 * (members as f32 * (1.0 - beta) + if members >= odd_ones { beta * LANE as f32 } else { 0.0 }))
            .ceil() as usize
    }

    /// Prices the candidates, of which `share` of the scanned quarter would have to be tried against.
    #[inline(always)]
    fn offer(&self, marks: u32, share: f32) -> Offer {
        let mut lanes: Lanes = [0; _];
        let mut full = 0;
        for group in 0..self.groups.len() {
            let candidates = self.candidates_in(group);
            full += candidates / LANE;
            lanes[self.worth(group, candidates % LANE)] += 1;
        }
        lanes[2 * LANE] += full;

        let worth_of = |sheets: usize| {
            let mut room = sheets * SHEET;
            let worths = (1..lanes.len()).rev().map(|worth| {
                let taken = lanes[worth].min(room);
                room -= taken;
                taken * worth
            });
            worths.sum::<usize>() as f32
        };
        let scanned = share * self.row;
        let per_sheet = *ROW + *SCAN * scanned;
        let per_class = if marks == 0 { 0.0 } else { 4.0 + *FILTER * scanned };
        let price = |sheets: usize| (per_class + per_sheet * sheets as f32) / worth_of(sheets);
        let mut sheets = (full / SHEET).max(1);
        while per_sheet / (worth_of(sheets + 1) - worth_of(sheets)) < *SLACK * price(sheets) {
            sheets += 1;
        }
        Offer { marks, sheets, price: price(sheets), lanes }
    }

    /// Fills the offer's sheets with the lanes that are worth most.
    #[inline(always)]
    fn take(&mut self, mut offer: Offer, lanes: &mut Vec<Lane>) {
        let mut room = offer.sheets * SHEET;
        for quota in offer.lanes[1..].iter_mut().rev() {
            *quota = room.min(*quota);
            room -= *quota;
        }
        offer.lanes[0] = 0;
        self.candidates.copy_from_slice(&self.left);
        for mark in super::units::bits(offer.marks) {
            self.keep_on(mark as usize);
        }
        lanes.clear();
        for group in 0..self.groups.len() {
            let (mut candidates, mut run) = (self.candidates_in(group), self.groups[group].start);
            while candidates > 0 {
                let len = candidates.min(LANE);
                let quota = &mut offer.lanes[if len == LANE { 2 * LANE } else { self.worth(group, len) }];
                if *quota == 0 {
                    break;
                }
                *quota -= 1;
                let mut members = [0; LANE];
                for member in &mut members[..len] {
                    while self.candidates[run] == 0 {
                        run += 1;
                    }
                    let bit = self.candidates[run].trailing_zeros();
                    self.candidates[run] ^= 1 << bit;
                    self.left[run] ^= 1 << bit;
                    *member = (run * RUN) as u32 + bit;
                }
                lanes.push(Lane { group: group as u16, len: len as u8, members });
                self.left_in_group[group] -= len as u32;
                candidates -= len;
            }
        }
    }
}
