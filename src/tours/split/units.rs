//! The units of a plan: the pages that are the least of their orbits, with a guess at the cost of each.

use std::collections::BTreeMap;
use std::ops::Range;

use super::cut::Side;
use super::pairing::PAIRINGS;
use super::seam::Seam;
use super::types::{Page, Slot, Type};
use crate::board::Square;
use crate::run::Unit;

/// A block ends once it costs this much, which is some tens of seconds.
const BLOCK_COST: f64 = 1e8;

pub(super) struct Units {
    pages: Vec<u32>,
    /// The cost of all the units before each, and then of all.
    costs: Vec<f64>,
    /// The first unit of each block, and then the number of units.
    blocks: Vec<Unit>,
}

/// What a degree on a square adds to the excess of even squares over odd ones.
fn excess(square: Square, degree: u64) -> i64 {
    if square.is_even() { degree as i64 } else { -(degree as i64) }
}

impl Units {
    pub fn new(seam: &Seam) -> Self {
        let (sliced, others) = seam.separator.split_at(seam.sliced);
        // The ways to give degrees to the other squares, by their excess and their number of ends.
        let mut ways = BTreeMap::from([((0, 0), 1.0)]);
        for &(square, _) in others {
            for ((sum, ends), count) in std::mem::take(&mut ways) {
                for degree in 0..3 {
                    *ways.entry((sum + excess(square, degree), ends + degree as usize % 2)).or_default() +=
                        count;
                }
            }
        }
        let interior: i64 = seam.cut.interior(Side::Lower).into_iter().map(|square| excess(square, 2)).sum();
        // A move joins the two colours, so in a half they have the same sum of degrees, the apex apart.
        let cost = |prefix: Type| -> f64 {
            let own: i64 = sliced.iter().map(|&(square, slot)| excess(square, prefix.degree(slot))).sum();
            let missing =
                prefix.degree(Slot::APEX[0]) as i64 - prefix.degree(Slot::APEX[1]) as i64 - interior - own;
            let paths = |ends: usize| (ends + prefix.ends().count_ones() as usize) / 2;
            let balanced = ways.range((missing, 0)..(missing + 1, 0));
            balanced.map(|(&(_, ends), count)| count * type_cost(paths(ends))).sum()
        };

        let mut units = Self { pages: Vec::new(), costs: vec![0.0], blocks: vec![0] };
        for page in 0..seam.paging.pages() {
            let Some(symmetries) = seam.symmetries_of(page) else { continue };
            let cost = cost(seam.paging.prefix(page)) / f64::from(symmetries);
            if cost > 0.0 {
                units.pages.push(page as u32);
                units.costs.push(units.costs[units.costs.len() - 1] + cost);
            }
        }
        units.cut_blocks(seam);
        units
    }

    /// Ends blocks where a leading degree changes, so that their units have most of their sources in common.
    fn cut_blocks(&mut self, seam: &Seam) {
        let family = |unit: Unit| self.pages[unit as usize] / 3u32.pow(seam.sliced.min(4) as u32);
        for unit in 1..self.len() {
            let start = self.blocks[self.blocks.len() - 1];
            if family(unit) != family(unit - 1) && self.cost(start..unit) >= BLOCK_COST {
                self.blocks.push(unit);
            }
        }
        self.blocks.push(self.len());
    }

    pub fn len(&self) -> Unit {
        self.pages.len() as Unit
    }

    pub fn page(&self, unit: Unit) -> Page {
        self.pages[unit as usize] as Page
    }

    pub fn cost(&self, units: Range<Unit>) -> f64 {
        self.costs[units.end as usize] - self.costs[units.start as usize]
    }

    /// The longest start of a run that costs no more than this, but at least one unit.
    pub fn start_of(&self, units: Range<Unit>, cost: f64) -> Range<Unit> {
        let limit = self.costs[units.start as usize] + cost;
        let end = self.costs.partition_point(|&before| before <= limit) as Unit - 1;
        units.start..end.clamp(units.start + 1, units.end)
    }

    pub fn block(&self, unit: Unit) -> Range<Unit> {
        let next = self.blocks.partition_point(|&start| start <= unit);
        self.blocks[next - 1]..self.blocks[next]
    }
}

/// The time that a type takes, in entries: its lists are nearly full, and finding them costs a little.
fn type_cost(paths: usize) -> f64 {
    f64::from(PAIRINGS[paths]) + 20.0
}
