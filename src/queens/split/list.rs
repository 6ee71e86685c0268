//! The placements of the scanned quarter, group after group.

use std::ops::Range;

use super::quarter::{Placements, Quarter};
use crate::vector::{MAX_LANES, Simd, Vector};

/// The plane of the marks. The words of the key follow it.
const MARKS: usize = 0;

/// Groups of placements, each a **row** of the join. Each plane holds one word of every placement.
#[derive(Clone, Default)]
pub(super) struct List {
    /// Those in use are longer than the list by a vector or more.
    planes: [Vec<u32>; 3],
    planes_used: usize,
    len: usize,
    /// Where each finished row ends.
    ends: Vec<u32>,
}

/// For one vector of a list: the lanes that a filter kept, and how many it kept before them.
#[derive(Clone, Copy, Default)]
pub(super) struct Kept {
    lanes: u32,
    before: u32,
}

impl List {
    pub const BYTES_PER_PLACEMENT: usize = 12;

    /// Empties the list, for placements of this quarter.
    pub fn clear(&mut self, quarter: Quarter) {
        self.planes_used = if quarter.queens() > 8 { 3 } else { 2 };
        self.len = 0;
        self.ends.clear();
    }

    pub fn len(&self) -> usize {
        self.len
    }

    pub fn ends(&self) -> &[u32] {
        &self.ends
    }

    /// The first word of each key, and the second, which means nothing for eight queens or fewer.
    pub fn keys(&self) -> [&[u32]; 2] {
        [&self.planes[1][..self.len], &self.planes[self.planes_used - 1][..self.len]]
    }

    /// A copy without spare room, and the bytes that it takes.
    pub fn trimmed(&self) -> (Self, usize) {
        let plane =
            |i: usize| if i < self.planes_used { self.planes[i][..self.len].to_vec() } else { Vec::new() };
        let copy = Self { planes: std::array::from_fn(plane), ends: self.ends.clone(), ..*self };
        (copy, size_of::<u32>() * (self.planes_used * self.len + self.ends.len()))
    }

    #[inline(always)]
    fn make_room(&mut self, len: usize) {
        for plane in &mut self.planes[..self.planes_used] {
            if plane.len() < len + MAX_LANES {
                // An eighth to spare: doubling would be hard to fit under a memory cap.
                let room = len + len / 8 + MAX_LANES;
                plane.reserve_exact(room - plane.len());
                plane.resize(room, 0);
            }
        }
    }

    /// Adds placements to the unfinished row.
    #[inline(always)]
    pub fn push<S: Simd>(&mut self, simd: S, quarter: Quarter, placements: &Placements) {
        self.make_room(self.len + placements.len);
        let [up, down] = placements.diagonals;
        for at in (0..placements.len).step_by(S::LANES) {
            let marks = quarter.marks(simd, simd.load(&up[at..]), simd.load(&down[at..]));
            marks.store(&mut self.planes[MARKS][self.len + at..]);
            for (plane, key) in self.planes[1..self.planes_used].iter_mut().zip(placements.keys) {
                simd.load(&key[at..]).store(&mut plane[self.len + at..]);
            }
        }
        self.len += placements.len;
    }

    /// Finishes the current row, and adds empty ones until there are so many.
    pub fn end_rows(&mut self, rows: usize) {
        self.ends.resize(rows, self.len as u32);
    }

    /// Adds whole rows of another list.
    pub fn copy_rows(&mut self, other: &Self, rows: Range<usize>) {
        let start_of = |row: usize| row.checked_sub(1).map_or(0, |previous| other.ends[previous] as usize);
        let (from, len) = (start_of(rows.start)..start_of(rows.end), self.len);
        self.make_room(len + from.len());
        for (plane, source) in self.planes.iter_mut().zip(&other.planes).take(self.planes_used) {
            plane[len..][..from.len()].copy_from_slice(&source[from.clone()]);
        }
        self.ends.extend(other.ends[rows].iter().map(|&end| end - from.start as u32 + len as u32));
        self.len += from.len();
    }

    /// Becomes the placements of `source` that stand on none of these marks.
    #[inline(always)]
    pub fn filter<S: Simd>(
        &mut self,
        simd: S,
        source: &Self,
        marks: u32,
        keep_marks: bool,
        kept: &mut Vec<Kept>,
    ) {
        self.planes_used = source.planes_used;
        self.make_room(source.len);
        // The last vector may be empty, so that a row's end always falls within one.
        let vectors = source.len / S::LANES + 1;
        kept.resize(kept.len().max(vectors), Kept::default());
        let kept = &mut kept[..vectors];

        let (marks, mut before) = (simd.splat(marks), 0);
        for (kept, words) in kept.iter_mut().zip(source.planes[MARKS].chunks_exact(S::LANES)) {
            *kept = Kept { lanes: (simd.load(words) & marks).zero_lanes(), before };
            before += kept.lanes.count_ones();
        }
        let planes = self.planes.iter_mut().zip(&source.planes).take(self.planes_used);
        for (plane, source) in planes.skip(usize::from(!keep_marks)) {
            let plane = &mut plane[..];
            for (kept, words) in kept.iter().zip(source.chunks_exact(S::LANES)) {
                simd.load(words).compress_store(kept.lanes, &mut plane[kept.before as usize..]);
            }
        }

        self.ends.resize(source.ends.len(), 0);
        for (end, &old) in self.ends.iter_mut().zip(&source.ends) {
            let Kept { lanes, before } = kept[old as usize / S::LANES];
            *end = before + (lanes & ((1 << (old as usize % S::LANES)) - 1)).count_ones();
        }
        self.len = self.ends.last().map_or(0, |&end| end as usize);
    }
}
