//! Counts one unit's cells within a pane: a range of the even halves by a range of the odd halves.

use std::ops::Range;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use super::join::Joiner;
use super::list::List;
use super::pack::Pack;
use super::quarter::{Lister, Quarter};
use super::table::{Table, weighted_product};
use super::units::{EVEN, ODD, Piece, side};
use crate::error::Result;
use crate::run::Work;
use crate::vector::{Kernel, Simd, Vector};

/// One thread's working memory.
pub(super) struct Scratch {
    listers: [Lister; 2],
    joiner: Joiner,
    tables: [Table; 2],
}

impl Scratch {
    pub fn new() -> Self {
        Self { listers: Default::default(), joiner: Joiner::new(), tables: Default::default() }
    }

    /// The most memory for panes of so many halves a side, scanned so many placements at a time.
    pub fn bytes(side: usize, load: usize) -> usize {
        2 * Lister::BYTES + Joiner::bytes(load + Lister::MOST) + 2 * Table::bytes(side)
    }
}

/// Scanned quarters that have been listed before. On small boards listing would cost as much as joining.
pub(super) struct Cache {
    /// By the colour and the odd rows.
    lists: Vec<[OnceLock<Option<List>>; 2]>,
    bytes: AtomicUsize,
}

impl Cache {
    pub fn new(n: u32) -> Self {
        Self { lists: (0..1 << side(n, ODD)).map(|_| Default::default()).collect(), bytes: 0.into() }
    }
}

pub(super) struct Pane<'a> {
    pub piece: &'a Piece,
    pub odd_rows: u32,
    /// Positions in the piece's columns.
    pub halves: [Range<usize>; 2],
    /// By colour. The even colour's groups are the even halves, and the odd colour's the odd ones.
    pub packs: [&'a Pack; 2],
    /// The halves that the moment bound leaves to this unit.
    pub possible: &'a [Vec<bool>; 2],
    /// The most placements to scan at once.
    pub load: usize,
    pub cache: Option<(&'a Cache, usize)>,
    pub scratch: &'a mut Scratch,
    pub work: &'a Work<'a>,
}

impl Kernel for Pane<'_> {
    type Output = Result<u128>;

    #[inline(always)]
    fn run<S: Simd>(mut self, simd: S) -> Result<u128> {
        for colour in [EVEN, ODD] {
            self.tally(simd, colour)?;
        }
        let Self { piece, odd_rows, halves, scratch: Scratch { listers, tables, .. }, work, .. } = self;
        let columns = [EVEN, ODD].map(|parity| &piece.columns[parity][halves[parity].clone()]);
        let recount = |colour, positions: [usize; 2]| {
            let quarters = [(EVEN, piece.even_rows), (ODD, odd_rows)]
                .map(|(parity, rows)| Quarter::new(piece.n, colour, parity, rows));
            let halves = quarters.map(Quarter::column_parity).map(|p| columns[p][positions[p]].half);
            simd.enter(
                #[inline(always)]
                || count_cell(simd, quarters, halves, listers, work),
            )
        };
        simd.enter(
            #[inline(always)]
            || weighted_product(tables, columns, recount),
        )
    }
}

impl Pane<'_> {
    /// Fills one colour's table.
    #[inline(always)]
    fn tally<S: Simd>(&mut self, simd: S, colour: usize) -> Result<()> {
        let Scratch { listers: [lister, _], joiner, tables } = self.scratch;
        let (quarter, pack) = (Quarter::new(self.piece.n, colour, ODD, self.odd_rows), self.packs[colour]);
        let parity = quarter.column_parity();
        let halves = self.halves[parity].clone();
        let possible = &self.possible[parity][halves.clone()];
        let cached = self.cache.and_then(|(cache, budget)| {
            let list_all = || {
                if cache.bytes.load(Relaxed) >= budget {
                    return None;
                }
                let list = joiner.list();
                list.clear(quarter);
                for (row, half) in self.piece.all_halves[parity].iter().enumerate() {
                    lister.start(quarter, *half);
                    simd.enter(
                        #[inline(always)]
                        || {
                            while let Some(placements) = lister.next(simd, quarter) {
                                list.push(simd, quarter, &placements);
                            }
                        },
                    );
                    list.end_rows(row + 1);
                }
                let (copy, bytes) = list.trimmed();
                (cache.bytes.fetch_add(bytes, Relaxed) + bytes <= budget).then_some(copy)
            };
            cache.lists[self.odd_rows as usize][colour].get_or_init(list_all).as_ref()
        });

        tables[colour].clear(pack.groups, halves.len());
        for (rows, mut tile) in tables[colour].tiles() {
            let first = halves.start + rows.start;
            joiner.list().clear(quarter);
            let mut row = 0;
            for alike in possible[rows.clone()].chunk_by(|a, b| a == b) {
                let run = row..row + alike.len();
                row = run.end;
                match cached {
                    _ if !alike[0] => joiner.list().end_rows(run.end),
                    Some(all) => joiner.list().copy_rows(all, first + run.start..first + run.end),
                    None => {
                        for row in run {
                            self.work.go_on()?;
                            lister.start(quarter, self.piece.columns[parity][first + row].half);
                            while let Some(placements) = lister.next(simd, quarter) {
                                joiner.list().push(simd, quarter, &placements);
                                if joiner.list().len() >= self.load {
                                    joiner.list().end_rows(row + 1);
                                    joiner.join(simd, quarter, pack, &mut tile, self.work)?;
                                    joiner.list().clear(quarter);
                                    joiner.list().end_rows(row);
                                }
                            }
                            joiner.list().end_rows(row + 1);
                        }
                    }
                }
            }
            joiner.join(simd, quarter, pack, &mut tile, self.work)?;
        }
        Ok(())
    }
}

/// One cell of one colour, pair by pair. The sum grows by 16 at most in a step, so 64 bits hold it.
#[inline(always)]
fn count_cell<S: Simd>(
    simd: S,
    quarters: [Quarter; 2],
    halves: [u32; 2],
    [outer, inner]: &mut [Lister; 2],
    work: &Work,
) -> Result<u64> {
    let mut pairs = 0;
    outer.start(quarters[0], halves[0]);
    while let Some(some) = outer.next(simd, quarters[0]) {
        inner.start(quarters[1], halves[1]);
        while let Some(others) = inner.next(simd, quarters[1]) {
            work.go_on()?;
            for at in (0..others.len).step_by(S::LANES) {
                let live = (1 << (others.len - at).min(S::LANES)) - 1;
                let (ups, downs) =
                    (simd.load(&others.diagonals[0][at..]), simd.load(&others.diagonals[1][at..]));
                for (&up, &down) in some.diagonals[0][..some.len].iter().zip(some.diagonals[1]) {
                    let shared = ups & simd.splat(up) | downs & simd.splat(down);
                    pairs += u64::from((shared.zero_lanes() & live).count_ones());
                }
            }
        }
    }
    Ok(pairs)
}
