//! NEON on 64-bit Arm: four lanes.

use std::arch::aarch64::*;

use super::{Simd, Vector};

#[derive(Clone, Copy)]
pub(super) struct Neon(());

#[derive(Clone, Copy)]
pub(super) struct Lanes(uint32x4_t);

impl Neon {
    pub fn detect() -> Option<Self> {
        std::arch::is_aarch64_feature_detected!("neon").then_some(Self(()))
    }
}

impl Simd for Neon {
    const LANES: usize = 4;
    type Vector = Lanes;

    #[inline(always)]
    fn enter<R>(self, body: impl FnOnce() -> R) -> R {
        #[target_feature(enable = "neon")]
        #[inline(never)]
        fn enabled<R>(body: impl FnOnce() -> R) -> R {
            body()
        }
        // SAFETY: `detect` saw these features before it made the token.
        unsafe { enabled(body) }
    }

    #[inline(always)]
    fn splat(self, value: u32) -> Lanes {
        Lanes(registers!(vdupq_n_u32(value)))
    }

    #[inline(always)]
    fn load(self, words: &[u32]) -> Lanes {
        let words = &words[..4];
        // SAFETY: the slice is as long as the vector, and the token proves the instruction.
        Lanes(unsafe { vld1q_u32(words.as_ptr()) })
    }
}

operators! { Lanes:
    BitAnd bitand |a, b| registers!(vandq_u32(a, b));
    BitOr bitor |a, b| registers!(vorrq_u32(a, b));
    BitXor bitxor |a, b| registers!(veorq_u32(a, b));
    Add add |a, b| registers!(vaddq_u32(a, b));
    Sub sub |a, b| registers!(vsubq_u32(a, b));
    ---
    Shl shl |a, count| registers!(vshlq_u32(a, vdupq_n_s32(count as i32)));
    Shr shr |a, count| registers!(vshlq_u32(a, vdupq_n_s32(-(count as i32))));
}

/// For each set of lanes, the positions of its members' bytes in ascending order.
static ORDERS: [[u32; 4]; 16] = {
    let mut orders = [[0; 4]; 16];
    let mut lanes = 0;
    while lanes < 16 {
        let (mut rest, mut kept) = (lanes as u32, 0);
        while rest != 0 {
            orders[lanes][kept] = 0x0302_0100 + 0x0404_0404 * rest.trailing_zeros();
            (rest, kept) = (rest & (rest - 1), kept + 1);
        }
        lanes += 1;
    }
    orders
};

impl Lanes {
    /// Where the bytes lie of the word that each lane selects, in a table whose length is a power of two.
    #[inline(always)]
    fn byte_positions(self, words: u32) -> uint8x16_t {
        let (index, first) = (self & Neon(()).splat(words - 1), Neon(()).splat(0x0302_0100));
        Self(registers!(vmlaq_n_u32(first.0, index.0, 0x0404_0404))).bytes()
    }

    #[inline(always)]
    fn bytes(self) -> uint8x16_t {
        registers!(vreinterpretq_u8_u32(self.0))
    }

    #[inline(always)]
    fn from_bytes(bytes: uint8x16_t) -> Self {
        Self(registers!(vreinterpretq_u32_u8(bytes)))
    }
}

impl Vector for Lanes {
    #[inline(always)]
    fn store(self, words: &mut [u32]) {
        let words = &mut words[..4];
        // SAFETY: the slice is as long as the vector, and the vector proves the instruction.
        unsafe { vst1q_u32(words.as_mut_ptr(), self.0) }
    }

    #[inline(always)]
    fn and_not(self, other: Self) -> Self {
        Self(registers!(vbicq_u32(self.0, other.0)))
    }

    #[inline(always)]
    fn zero_lanes(self) -> u32 {
        self.nonzero_lanes() ^ 0xf
    }

    #[inline(always)]
    fn nonzero_lanes(self) -> u32 {
        let bits = Neon(()).load(&[1, 2, 4, 8]);
        registers!(vaddvq_u32(vandq_u32(vtstq_u32(self.0, self.0), bits.0)))
    }

    #[inline(always)]
    fn compress(self, lanes: u32) -> Self {
        let order = Neon(()).load(&ORDERS[lanes as usize & 0xf]);
        Self::from_bytes(registers!(vqtbl1q_u8(self.bytes(), order.bytes())))
    }

    #[inline(always)]
    fn bit_index(self) -> Self {
        Neon(()).splat(31) - Self(registers!(vclzq_u32(self.0)))
    }

    #[inline(always)]
    fn lookup8(self, table: &[u32; 8]) -> Self {
        // SAFETY: the table has the 32 bytes that are read, and the vector proves the instruction.
        let table = unsafe { vld1q_u8_x2(table.as_ptr().cast()) };
        Self::from_bytes(registers!(vqtbl2q_u8(table, self.byte_positions(8))))
    }

    #[inline(always)]
    fn lookup16(self, table: &[u32; 16]) -> Self {
        // SAFETY: the table has the 64 bytes that are read, and the vector proves the instruction.
        let table = unsafe { vld1q_u8_x4(table.as_ptr().cast()) };
        Self::from_bytes(registers!(vqtbl4q_u8(table, self.byte_positions(16))))
    }

    #[inline(always)]
    fn count_byte_ones(self) -> Self {
        Self::from_bytes(registers!(vcntq_u8(self.bytes())))
    }

    #[inline(always)]
    fn saturating_add_bytes(self, other: Self) -> Self {
        Self::from_bytes(registers!(vqaddq_u8(self.bytes(), other.bytes())))
    }

    #[inline(always)]
    fn saturating_add_halves(self, other: Self) -> Self {
        let (a, b) = registers!((vreinterpretq_u16_u32(self.0), vreinterpretq_u16_u32(other.0)));
        Self(registers!(vreinterpretq_u32_u16(vqaddq_u16(a, b))))
    }

    #[inline(always)]
    fn multiply_halves(self, other: Self) -> Self {
        let (a, b) = registers!((vreinterpretq_u16_u32(self.0), vreinterpretq_u16_u32(other.0)));
        Self(registers!(vreinterpretq_u32_u16(vmulq_u16(a, b))))
    }

    #[inline(always)]
    fn has_full_byte(self) -> bool {
        registers!(vmaxvq_u8(self.bytes())) == u8::MAX
    }

    #[inline(always)]
    fn zip_bytes(self, other: Self) -> [Self; 2] {
        let (a, b) = (self.bytes(), other.bytes());
        [Self::from_bytes(registers!(vzip1q_u8(a, b))), Self::from_bytes(registers!(vzip2q_u8(a, b)))]
    }

    #[inline(always)]
    fn zip_blocks(self, other: Self) -> [Self; 2] {
        [self, other]
    }
}
