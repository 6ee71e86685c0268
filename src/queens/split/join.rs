//! Counts the pairs of a packed and a scanned placement that share no diagonal, cell by cell.
//!
//! For one sheet, a table gives the members that avoid the scanned quarter's first two queens, wherever
//! they stand; the next table does so for the next two, and so on. A scanned placement is a byte for each
//! table. The AND of its lines is the members that fit it, and their number in each lane is added up
//! along the row.

use super::cover::{MAX_MARKS, SHEET};
use super::list::{Kept, List};
use super::pack::{LINE, Line, Pack, Sheet};
use super::quarter::Quarter;
use super::table::{MAX_TILE, Tile};
use super::units::bits;
use crate::error::Result;
use crate::run::Work;
use crate::vector::{Buffer, Simd, Vector};

/// The moment bound leaves no quarter more than twelve queens.
pub(super) const MAX_TABLES: usize = 6;

/// The lines for each pair of columns.
type Lookup = [Line; 256];

/// The most vectors in a line.
const MAX_PARTS: usize = LINE / 4;

/// One thread's room for joins.
pub(super) struct Joiner {
    /// The scanned placements, and then what is left of them at each depth of the tree of classes.
    lists: Vec<List>,
    kept: Vec<Kept>,
    lookups: Buffer,
    /// For each row, a byte for each lane.
    counts: Buffer,
}

impl Joiner {
    pub fn new() -> Self {
        Self {
            lists: vec![List::default(); MAX_MARKS + 1],
            kept: Vec::new(),
            lookups: Buffer::zeroed(MAX_TABLES * 256 * LINE),
            counts: Buffer::zeroed(MAX_TILE * LINE),
        }
    }

    /// The most memory that joins of lists up to this length take.
    pub fn bytes(placements: usize) -> usize {
        let lists = (MAX_MARKS + 2) * List::BYTES_PER_PLACEMENT * (placements + placements / 8);
        lists + placements * size_of::<Kept>() / 2 + (MAX_TABLES + 2) * size_of::<Lookup>()
    }

    /// The list to be scanned.
    pub fn list(&mut self) -> &mut List {
        &mut self.lists[0]
    }

    /// Adds the pairs of the list and the pack to the tile, which has a cell for each row and group.
    #[inline(always)]
    pub fn join<S: Simd>(
        &mut self,
        simd: S,
        quarter: Quarter,
        pack: &Pack,
        tile: &mut Tile,
        work: &Work,
    ) -> Result<()> {
        let lookups: &mut [Lookup] = self.lookups.as_chunks_mut().0.as_chunks_mut().0;
        let lookups = &mut lookups[..quarter.queens().div_ceil(2).max(2)];
        let counts: &mut [Line] = self.counts.as_chunks_mut().0;
        if self.lists[0].len() == 0 {
            return Ok(());
        }
        for class in &pack.classes {
            let (above, [list, ..]) = self.lists.split_at_mut(class.depth) else { unreachable!() };
            if let Some(parent) = above.last() {
                simd.enter(
                    #[inline(always)]
                    || list.filter(simd, parent, class.marks, class.has_children, &mut self.kept),
                );
            }
            for sheet in class.sheets.iter().filter(|_| list.len() > 0) {
                work.go_on()?;
                simd.enter(
                    #[inline(always)]
                    || fill_lookups(simd, quarter, class.marks, sheet, lookups),
                );
                let mut scan = Scan { list, lookups, counts, groups: &sheet.groups, tile };
                match lookups.len() {
                    2 => scan.run::<S, 2>(simd),
                    3 => scan.run::<S, 3>(simd),
                    4 => scan.run::<S, 4>(simd),
                    5 => scan.run::<S, 5>(simd),
                    _ => scan.run::<S, MAX_TABLES>(simd),
                }
                simd.enter(
                    #[inline(always)]
                    || tile.add(simd, &counts[..list.ends().len().next_multiple_of(4 * S::LANES)], sheet),
                );
            }
        }
        Ok(())
    }
}

#[inline(always)]
fn and_lines<S: Simd>(simd: S, a: &Line, b: &Line, out: &mut Line) {
    for at in (0..LINE).step_by(S::LANES) {
        (simd.load(&a[at..]) & simd.load(&b[at..])).store(&mut out[at..]);
    }
}

/// Fills the lines that placements clear of the marks can ask for. A missing queen has column 0.
#[inline(always)]
fn fill_lookups<S: Simd>(simd: S, quarter: Quarter, marks: u32, sheet: &Sheet, lookups: &mut [Lookup]) {
    let [rising, falling] = sheet.avoiding();
    let mut rows = bits(quarter.rows);
    for lookup in lookups {
        let mut single = [[[0; LINE]; 16]; 2];
        let mut columns = [1; 2];
        for (lines, columns) in single.iter_mut().zip(&mut columns) {
            lines[0] = *sheet.members();
            if let Some(row) = rows.next() {
                let [up, down] = quarter.first_diagonals(row);
                *columns = quarter.clear_of(marks, row);
                for column in bits(*columns) {
                    let (up, down) = (&rising[(up + column) as usize], &falling[(down + column) as usize]);
                    and_lines(simd, up, down, &mut lines[column as usize % 16]);
                }
            }
        }
        for second in bits(columns[1]).map(|column| column as usize % 16) {
            for first in bits(columns[0]).map(|column| column as usize % 16) {
                and_lines(simd, &single[0][first], &single[1][second], &mut lookup[second * 16 + first]);
            }
        }
    }
}

struct Scan<'a, 'b> {
    list: &'a List,
    lookups: &'a [Lookup],
    counts: &'a mut [Line],
    groups: &'a [u16; SHEET],
    tile: &'a mut Tile<'b>,
}

impl Scan<'_, '_> {
    #[inline(always)]
    fn run<S: Simd, const TABLES: usize>(&mut self, simd: S) {
        simd.enter(
            #[inline(always)]
            || self.rows::<S, TABLES>(simd),
        );
    }

    #[inline(always)]
    fn rows<S: Simd, const TABLES: usize>(&mut self, simd: S) {
        let lookups: &[Lookup; TABLES] = self.lookups.try_into().expect("a table for every two queens");
        let [low, high] = self.list.keys();
        let mut start = 0;
        for (row, (&end, counts)) in self.list.ends().iter().zip(&mut *self.counts).enumerate() {
            let placements = start..end as usize;
            start = placements.end;
            let mut sums = [simd.splat(0); MAX_PARTS];
            let sums = &mut sums[..LINE / S::LANES];
            for (&low, &high) in low[placements.clone()].iter().zip(&high[placements]) {
                let key = u64::from(low) | u64::from(high) << 32;
                let line = |table: usize| &lookups[table][usize::from((key >> (8 * table)) as u8)];
                for (part, sum) in sums.iter_mut().enumerate() {
                    let mut fitting = simd.load(&line(0)[part * S::LANES..]);
                    for table in 1..TABLES {
                        fitting = fitting & simd.load(&line(table)[part * S::LANES..]);
                    }
                    *sum = sum.saturating_add_bytes(fitting.count_byte_ones());
                }
            }
            let mut full = false;
            for (part, sum) in sums.iter().enumerate() {
                sum.store(&mut counts[part * S::LANES..]);
                full |= sum.has_full_byte();
            }
            if full {
                self.tile.give_up_on_full(row, counts, self.groups);
            }
        }
    }
}
