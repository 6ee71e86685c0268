//! Lists the halves that have a given key.
//!
//! The innermost row has its queens in the key and its pawns outside it, and it determines the key of the
//! rows before it. So a list is a few shorter lists, filtered. The recursion ends in a table of the
//! outermost rows.

use std::ops::Range;

use foldhash::HashMap;

use super::list::{List, Pool, View};
use crate::error::Result;
use crate::queens::pawns::search::{bits, right_of, whole_row};
use crate::run::Work;
use crate::vector::{MAX_LANES, Simd};

/// A list is handed on once it is so long, which bounds the memory.
const CHUNK: usize = if cfg!(test) { 1 << 10 } else { 1 << 18 };

/// The table takes as many rows as give no more entries than this.
const MOST_STORED: usize = 1 << 22;

/// The ways to fill as many rows from an edge as the key has columns.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Half {
    pub key: u32,
    pub pawns: u32,
}

/// The pieces of one row.
#[derive(Clone, Copy, Default)]
pub(super) struct Row {
    pub queens: u32,
    pub pawns: u32,
}

/// Visits each row Q(PQ)* with its queens and pawns on the given squares, and at most so many pawns.
pub(super) fn each_row(queens: u32, pawns: u32, most_pawns: u32, visit: &mut dyn FnMut(Row)) {
    for queen in bits(queens) {
        visit(Row { queens: queen, pawns: 0 });
        if most_pawns > 0 {
            for pawn in bits(pawns & right_of(queen)) {
                each_row(queens & right_of(pawn), pawns, most_pawns - 1, &mut |rest| {
                    visit(Row { queens: rest.queens | queen, pawns: rest.pawns | pawn });
                });
            }
        }
    }
}

/// The sets of so many columns, at least one, in ascending order.
pub(super) fn keys(side: u32, columns: u32) -> impl Iterator<Item = u32> {
    let next = |&key: &u32| {
        let carried = key + (key & key.wrapping_neg());
        Some(carried | (key ^ carried) >> (key.trailing_zeros() + 2))
    };
    std::iter::successors(Some(whole_row(columns)), next).take_while(move |&key| key <= whole_row(side))
}

/// Every way to fill the outermost rows.
pub(super) struct Outer {
    side: u32,
    rows: u32,
    list: List,
    runs: HashMap<Half, Range<usize>>,
}

impl Outer {
    pub fn new<S: Simd>(simd: S, side: u32, pawns: u32, work: &Work) -> Result<Self> {
        let mut outer = Self { side, rows: 0, list: List::default(), runs: HashMap::default() };
        outer.store(simd, View { directions: [&[0; MAX_LANES]; 2], len: 1 });
        outer.runs.insert(Half { key: 0, pawns: 0 }, 0..1);
        while outer.rows + 2 < side / 2
            && let Some(deeper) = outer.deeper(simd, pawns, work)?
        {
            outer = deeper;
        }
        Ok(outer)
    }

    /// The table with one more row, unless it is too large.
    fn deeper<S: Simd>(&self, simd: S, pawns: u32, work: &Work) -> Result<Option<Self>> {
        let mut deeper =
            Self { rows: self.rows + 1, list: List::default(), runs: HashMap::default(), ..*self };
        let pool = Pool::default();
        for half in
            keys(self.side, deeper.rows).flat_map(|key| (0..=pawns).map(move |pawns| Half { key, pawns }))
        {
            let start = deeper.list.len();
            self.stream(simd, half, &pool, work, &mut |chunk| {
                deeper.store(simd, chunk);
                Ok(())
            })?;
            match deeper.list.len() {
                end if end > MOST_STORED => return Ok(None),
                end if end > start => deeper.runs.insert(half, start..end),
                _ => None,
            };
        }
        Ok(Some(deeper))
    }

    fn store<S: Simd>(&mut self, simd: S, halves: View) {
        simd.enter(
            #[inline(always)]
            || {
                self.list.append(
                    simd,
                    halves,
                    #[inline(always)]
                    |all| (all, u32::MAX),
                )
            },
        );
    }

    /// Hands all the halves to `take`, in chunks that are not empty.
    pub fn stream<S: Simd>(
        &self,
        simd: S,
        half: Half,
        pool: &Pool,
        work: &Work,
        take: &mut dyn FnMut(View) -> Result<()>,
    ) -> Result<()> {
        if half.key.count_ones() == self.rows {
            return self.runs.get(&half).map_or(Ok(()), |run| take(self.list.view().part(run.clone())));
        }
        work.go_on()?;
        let board = whole_row(self.side);
        let mut loan = pool.empty();
        let (chunk, mut result) = (&mut loan.list, Ok(()));
        each_row(half.key, board ^ half.key, half.pawns, &mut |row| {
            if result.is_err() {
                return;
            }
            let before =
                Half { key: half.key ^ row.queens ^ row.pawns, pawns: half.pawns - row.pawns.count_ones() };
            result = self.stream(simd, before, pool, work, &mut |shorter| {
                chunk.extend(simd, shorter, row, board);
                if chunk.len() >= CHUNK {
                    take(chunk.view())?;
                    chunk.clear();
                }
                Ok(())
            });
        });
        if result.is_err() || chunk.is_empty() { result } else { take(chunk.view()) }
    }
}
