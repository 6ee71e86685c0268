//! One colour's cells.
//!
//! A cell has 16 bits, and the count of a lane 8. Neither wraps: both stop at their largest value, which
//! marks the cell as [`UNKNOWN`]. Such cells are rare, and are counted again in 64 bits.

use super::cover::SHEET;
use super::pack::{Line, Sheet};
use super::units::Columns;
use crate::error::Result;
use crate::vector::{Buffer, MAX_LANES, Simd, Vector};

pub(super) const UNKNOWN: u16 = u16::MAX;

/// The most rows that are joined at once. Their cells should stay in the second-level cache.
pub(super) const MAX_TILE: usize = 1024;

/// The bytes in the widest vector: rows are transposed so many at a time.
const BATCH: usize = 4 * MAX_LANES;

/// Cells by tile, then by the packed group, then by the scanned row, two to a word.
#[derive(Default)]
pub(super) struct Table {
    words: Buffer,
    groups: usize,
    rows: usize,
    tile_rows: usize,
}

impl Table {
    /// The most memory for so many groups and rows.
    pub fn bytes(side: usize) -> usize {
        side * (side + MAX_TILE) * size_of::<u16>()
    }

    pub fn clear(&mut self, groups: usize, rows: usize) {
        let tiles = rows.div_ceil(*super::cover::TILE as usize);
        (self.groups, self.rows, self.tile_rows) =
            (groups, rows, rows.div_ceil(tiles).next_multiple_of(BATCH));
        let words = tiles * groups * self.tile_rows / 2;
        if self.words.len() < words {
            self.words = Buffer::default();
            self.words = Buffer::zeroed(words);
        }
        self.words[..words].fill(0);
    }

    /// Each tile, with its rows.
    pub fn tiles(&mut self) -> impl Iterator<Item = (std::ops::Range<usize>, Tile<'_>)> {
        let Self { groups, rows, tile_rows, .. } = *self;
        let tiles = (0..rows).step_by(tile_rows).zip(self.words.chunks_mut(groups * tile_rows / 2));
        tiles.map(move |(first, words)| {
            (first..rows.min(first + tile_rows), Tile { words, stride: tile_rows / 2 })
        })
    }

    /// Up to `BATCH` cells of a group, from a row that is a multiple of that.
    #[inline(always)]
    fn batch(&self, group: usize, row: usize) -> &[u32; BATCH / 2] {
        let start =
            ((row / self.tile_rows * self.groups + group) * self.tile_rows + row % self.tile_rows) / 2;
        self.words[start..].first_chunk().expect("tiles are whole batches")
    }
}

#[inline(always)]
fn cell(words: &[u32], row: usize) -> u16 {
    (words[row / 2] >> (row % 2 * 16)) as u16
}

/// The cells of some rows.
pub(super) struct Tile<'a> {
    words: &'a mut [u32],
    stride: usize,
}

impl Tile<'_> {
    /// Marks the cells of a row whose lanes have counted up to 255.
    #[cold]
    pub fn give_up_on_full(&mut self, row: usize, counts: &Line, groups: &[u16; SHEET]) {
        for (count, &group) in counts.iter().flat_map(|word| word.to_le_bytes()).zip(groups) {
            if count == u8::MAX {
                self.words[usize::from(group) * self.stride + row / 2] |=
                    u32::from(UNKNOWN) << (row % 2 * 16);
            }
        }
    }

    /// Adds each row's count for each lane to the cell of the lane's group.
    ///
    /// Squares of counts are transposed, so that a vector holds one lane's counts for consecutive rows.
    /// Past the last row there may be anything: those cells are never read.
    #[inline(always)]
    pub fn add<S: Simd>(&mut self, simd: S, counts: &[Line], sheet: &Sheet) {
        let (bytes, blocks) = (4 * S::LANES, S::LANES / 4);
        let mut halfway = [[simd.splat(0); MAX_LANES / 4]; 16];
        for (part, groups) in sheet.groups.chunks_exact(bytes).take(sheet.lanes.div_ceil(bytes)).enumerate() {
            for (batch, counts) in counts.chunks_exact(bytes).enumerate() {
                for block in 0..blocks {
                    // The first half of the rows goes to the even bytes, which widen into the first vector.
                    let mut vectors = [simd.splat(0); 16];
                    for (i, vector) in vectors.iter_mut().enumerate() {
                        *vector =
                            simd.load(&counts[block * 8 + i / 2 + i % 2 * bytes / 2][part * S::LANES..]);
                    }
                    for _ in 0..4 {
                        let old = vectors;
                        for i in 0..8 {
                            [vectors[2 * i], vectors[2 * i + 1]] = old[i].zip_bytes(old[i + 8]);
                        }
                    }
                    for (halfway, vector) in halfway.iter_mut().zip(vectors) {
                        halfway[block] = vector;
                    }
                }
                for (lane, mut vectors) in halfway.into_iter().enumerate() {
                    for _ in 0..blocks.ilog2() {
                        let old = vectors;
                        for i in 0..blocks / 2 {
                            [vectors[2 * i], vectors[2 * i + 1]] = old[i].zip_blocks(old[i + blocks / 2]);
                        }
                    }
                    for (block, &vector) in vectors[..blocks].iter().enumerate() {
                        let start = usize::from(groups[16 * block + lane]) * self.stride + batch * bytes / 2;
                        let (first, second) = self.words[start..start + bytes / 2].split_at_mut(S::LANES);
                        let even_bytes = simd.splat(0x00ff_00ff);
                        simd.load(first).saturating_add_halves(vector & even_bytes).store(first);
                        simd.load(second).saturating_add_halves(vector >> 8 & even_bytes).store(second);
                    }
                }
            }
        }
    }
}

/// Σ weight · E · O. The even colour's groups are the odd colour's rows, and the other way round.
///
/// `recount` gives an unknown cell of a colour, from the positions of its even and odd halves.
#[inline(always)]
pub(super) fn weighted_product(
    tables: &[Table; 2],
    columns: [&[Columns]; 2],
    mut recount: impl FnMut(usize, [usize; 2]) -> Result<u64>,
) -> Result<u128> {
    let mut total = 0;
    for (first_even, evens) in (0..).step_by(BATCH).zip(columns[0].chunks(BATCH)) {
        for (first_odd, odds) in (0..).step_by(BATCH).zip(columns[1].chunks(BATCH)) {
            let mut turned = [[0u16; BATCH]; BATCH];
            for j in 0..odds.len() {
                let words = tables[1].batch(first_odd + j, first_even);
                for (i, turned) in turned.iter_mut().enumerate() {
                    turned[j] = cell(words, i);
                }
            }
            let weights = [false, true].map(|below| {
                let even = Columns { half: 0, weight: 1, below };
                std::array::from_fn::<_, BATCH, _>(|j| odds.get(j).map_or(0, |&odd| even.cell_weight(odd)))
            });
            for (i, (even, turned)) in evens.iter().zip(&turned).enumerate() {
                let words = tables[0].batch(first_even + i, first_odd);
                let own: [u16; BATCH] = std::array::from_fn(|j| cell(words, j));
                let weights = &weights[usize::from(even.below)];
                // 64 products below 2^32, with weights up to 4.
                let (mut sum, mut largest) = (0, 0);
                for j in 0..BATCH {
                    sum += u64::from(u32::from(own[j]) * u32::from(turned[j])) * u64::from(weights[j]);
                    largest = largest.max(own[j]).max(turned[j]);
                }
                let mut sum = u128::from(sum);
                if largest == UNKNOWN {
                    sum = 0;
                    for j in (0..odds.len()).filter(|&j| own[j] > 0 && turned[j] > 0) {
                        let mut product = u128::from(weights[j]);
                        for (colour, cell) in [own[j], turned[j]].into_iter().enumerate() {
                            let halves = [first_even + i, first_odd + j];
                            product *= u128::from(if cell == UNKNOWN {
                                recount(colour, halves)?
                            } else {
                                cell.into()
                            });
                        }
                        sum += product;
                    }
                }
                total += sum * u128::from(even.weight);
            }
        }
    }
    Ok(total)
}
