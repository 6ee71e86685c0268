//! Memory that vectors can be loaded from without straddling cache lines.

use std::ops::{Deref, DerefMut};

use super::MAX_LANES;

/// A fixed number of words, the first of them at the start of a cache line.
#[derive(Default)]
pub(crate) struct Buffer {
    words: Vec<u32>,
    start: usize,
}

impl Buffer {
    pub fn zeroed(len: usize) -> Self {
        let mut words = vec![0; len + MAX_LANES];
        let start = (words.as_ptr().addr() / size_of::<u32>()).wrapping_neg() % MAX_LANES;
        words.truncate(start + len);
        Self { words, start }
    }
}

impl Deref for Buffer {
    type Target = [u32];

    #[inline(always)]
    fn deref(&self) -> &[u32] {
        &self.words[self.start..]
    }
}

impl DerefMut for Buffer {
    #[inline(always)]
    fn deref_mut(&mut self) -> &mut [u32] {
        &mut self.words[self.start..]
    }
}
