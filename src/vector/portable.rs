//! Plain Rust, for any CPU. The compiler turns much of it into whatever vectors the target always has.

use std::array::from_fn;

use super::{Simd, Vector};

#[derive(Clone, Copy)]
pub(super) struct Portable;

#[derive(Clone, Copy)]
pub(super) struct Lanes([u32; 4]);

impl Simd for Portable {
    const LANES: usize = 4;
    type Vector = Lanes;

    #[inline(never)]
    fn enter<R>(self, body: impl FnOnce() -> R) -> R {
        body()
    }

    #[inline(always)]
    fn splat(self, value: u32) -> Lanes {
        Lanes([value; 4])
    }

    #[inline(always)]
    fn load(self, words: &[u32]) -> Lanes {
        let words = &words[..4];
        Lanes(from_fn(|i| words[i]))
    }
}

operators! { Lanes:
    BitAnd bitand |a, b| from_fn(|i| a[i] & b[i]);
    BitOr bitor |a, b| from_fn(|i| a[i] | b[i]);
    BitXor bitxor |a, b| from_fn(|i| a[i] ^ b[i]);
    Add add |a, b| from_fn(|i| a[i].wrapping_add(b[i]));
    Sub sub |a, b| from_fn(|i| a[i].wrapping_sub(b[i]));
    ---
    Shl shl |a, count| from_fn(|i| a[i].wrapping_shl(count));
    Shr shr |a, count| from_fn(|i| a[i].wrapping_shr(count));
}

impl Lanes {
    #[inline(always)]
    fn bytes(self) -> [u8; 16] {
        from_fn(|i| self.0[i / 4].to_le_bytes()[i % 4])
    }

    #[inline(always)]
    fn from_bytes(bytes: [u8; 16]) -> Self {
        Self(from_fn(|i| u32::from_le_bytes(bytes.as_chunks().0[i])))
    }

    /// Adds fields of `width` bits, whose top bits are `tops`, and fills those that overflow.
    #[inline(always)]
    fn saturating_add(self, other: Self, tops: u32, width: u32) -> Self {
        let tops = Portable.splat(tops);
        let low = self.and_not(tops) + other.and_not(tops);
        let carries = (self & other | (self | other) & low) & tops;
        low | (self | other) & tops | (carries - (carries >> (width - 1)))
    }
}

impl Vector for Lanes {
    #[inline(always)]
    fn store(self, words: &mut [u32]) {
        words[..4].copy_from_slice(&self.0);
    }

    #[inline(always)]
    fn and_not(self, other: Self) -> Self {
        Self(from_fn(|i| self.0[i] & !other.0[i]))
    }

    #[inline(always)]
    fn zero_lanes(self) -> u32 {
        (0..4).fold(0, |lanes, i| lanes | u32::from(self.0[i] == 0) << i)
    }

    #[inline(always)]
    fn nonzero_lanes(self) -> u32 {
        self.zero_lanes() ^ 0xf
    }

    #[inline(always)]
    fn compress(self, lanes: u32) -> Self {
        let mut words = [0; 4];
        self.compress_store(lanes, &mut words);
        Self(words)
    }

    #[inline(always)]
    fn compress_store(self, lanes: u32, words: &mut [u32]) {
        let words = &mut words[..4];
        let mut kept = 0;
        for i in 0..4 {
            words[kept] = self.0[i];
            kept += (lanes >> i & 1) as usize;
        }
    }

    #[inline(always)]
    fn bit_index(self) -> Self {
        Self(from_fn(|i| ((self.0[i] as i32 as f32).to_bits() >> 23).wrapping_sub(127)))
    }

    #[inline(always)]
    fn lookup8(self, table: &[u32; 8]) -> Self {
        Self(from_fn(|i| table[self.0[i] as usize % 8]))
    }

    #[inline(always)]
    fn lookup16(self, table: &[u32; 16]) -> Self {
        Self(from_fn(|i| table[self.0[i] as usize % 16]))
    }

    #[inline(always)]
    fn count_byte_ones(self) -> Self {
        let pairs = self - (self >> 1 & Portable.splat(0x5555_5555));
        let nibbles = (pairs & Portable.splat(0x3333_3333)) + (pairs >> 2 & Portable.splat(0x3333_3333));
        (nibbles + (nibbles >> 4)) & Portable.splat(0x0f0f_0f0f)
    }

    #[inline(always)]
    fn saturating_add_bytes(self, other: Self) -> Self {
        self.saturating_add(other, 0x8080_8080, 8)
    }

    #[inline(always)]
    fn saturating_add_halves(self, other: Self) -> Self {
        self.saturating_add(other, 0x8000_8000, 16)
    }

    #[inline(always)]
    fn multiply_halves(self, other: Self) -> Self {
        let (a, b) = (self.0, other.0);
        Self(from_fn(|i| a[i].wrapping_mul(b[i]) & 0xffff | (a[i] >> 16).wrapping_mul(b[i] & 0xffff_0000)))
    }

    #[inline(always)]
    fn has_full_byte(self) -> bool {
        let carried = (self & Portable.splat(0x7f7f_7f7f)) + Portable.splat(0x0101_0101);
        (carried & self & Portable.splat(0x8080_8080)).0 != [0; 4]
    }

    #[inline(always)]
    fn zip_bytes(self, other: Self) -> [Self; 2] {
        let both = [self.bytes(), other.bytes()];
        [
            Self::from_bytes(from_fn(|i| both[i % 2][i / 2])),
            Self::from_bytes(from_fn(|i| both[i % 2][8 + i / 2])),
        ]
    }

    #[inline(always)]
    fn zip_blocks(self, other: Self) -> [Self; 2] {
        [self, other]
    }
}
