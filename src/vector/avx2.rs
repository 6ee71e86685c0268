//! AVX2: eight lanes.

use std::arch::x86_64::*;

use super::{Simd, Vector};

#[derive(Clone, Copy)]
pub(super) struct Avx2(());

#[derive(Clone, Copy)]
pub(super) struct Lanes(__m256i);

impl Avx2 {
    pub fn detect() -> Option<Self> {
        (is_x86_feature_detected!("avx2")
            && is_x86_feature_detected!("bmi1")
            && is_x86_feature_detected!("bmi2")
            && is_x86_feature_detected!("lzcnt")
            && is_x86_feature_detected!("popcnt"))
        .then_some(Self(()))
    }
}

impl Simd for Avx2 {
    const LANES: usize = 8;
    type Vector = Lanes;

    #[inline(always)]
    fn enter<R>(self, body: impl FnOnce() -> R) -> R {
        #[target_feature(enable = "avx2,bmi1,bmi2,lzcnt,popcnt")]
        #[inline(never)]
        fn enabled<R>(body: impl FnOnce() -> R) -> R {
            body()
        }
        // SAFETY: `detect` saw these features before it made the token.
        unsafe { enabled(body) }
    }

    #[inline(always)]
    fn splat(self, value: u32) -> Lanes {
        Lanes(registers!(_mm256_set1_epi32(value as i32)))
    }

    #[inline(always)]
    fn load(self, words: &[u32]) -> Lanes {
        let words = &words[..8];
        // SAFETY: the slice is as long as the vector, and the token proves the instruction.
        Lanes(unsafe { _mm256_loadu_si256(words.as_ptr().cast()) })
    }
}

operators! { Lanes:
    BitAnd bitand |a, b| registers!(_mm256_and_si256(a, b));
    BitOr bitor |a, b| registers!(_mm256_or_si256(a, b));
    BitXor bitxor |a, b| registers!(_mm256_xor_si256(a, b));
    Add add |a, b| registers!(_mm256_add_epi32(a, b));
    Sub sub |a, b| registers!(_mm256_sub_epi32(a, b));
    ---
    Shl shl |a, count| registers!(_mm256_sllv_epi32(a, _mm256_set1_epi32(count as i32)));
    Shr shr |a, count| registers!(_mm256_srlv_epi32(a, _mm256_set1_epi32(count as i32)));
}

#[repr(align(32))]
struct Orders([[u32; 8]; 256]);

/// For each set of lanes, its members in ascending order.
static ORDERS: Orders = {
    let mut orders = [[0; 8]; 256];
    let mut lanes = 0;
    while lanes < 256 {
        let (mut rest, mut kept) = (lanes as u32, 0);
        while rest != 0 {
            orders[lanes][kept] = rest.trailing_zeros();
            (rest, kept) = (rest & (rest - 1), kept + 1);
        }
        lanes += 1;
    }
    Orders(orders)
};

impl Vector for Lanes {
    #[inline(always)]
    fn store(self, words: &mut [u32]) {
        let words = &mut words[..8];
        // SAFETY: the slice is as long as the vector, and the vector proves the instruction.
        unsafe { _mm256_storeu_si256(words.as_mut_ptr().cast(), self.0) }
    }

    #[inline(always)]
    fn and_not(self, other: Self) -> Self {
        Self(registers!(_mm256_andnot_si256(other.0, self.0)))
    }

    #[inline(always)]
    fn zero_lanes(self) -> u32 {
        let zero = registers!(_mm256_cmpeq_epi32(self.0, _mm256_setzero_si256()));
        registers!(_mm256_movemask_ps(_mm256_castsi256_ps(zero))) as u32
    }

    #[inline(always)]
    fn nonzero_lanes(self) -> u32 {
        self.zero_lanes() ^ 0xff
    }

    #[inline(always)]
    fn compress(self, lanes: u32) -> Self {
        let order = Avx2(()).load(&ORDERS.0[lanes as usize & 0xff]);
        Self(registers!(_mm256_permutevar8x32_epi32(self.0, order.0)))
    }

    #[inline(always)]
    fn bit_index(self) -> Self {
        // It is the exponent of the lane as a float.
        (Self(registers!(_mm256_castps_si256(_mm256_cvtepi32_ps(self.0)))) >> 23) - Avx2(()).splat(127)
    }

    #[inline(always)]
    fn lookup8(self, table: &[u32; 8]) -> Self {
        let table = Avx2(()).load(table);
        Self(registers!(_mm256_permutevar8x32_epi32(table.0, self.0)))
    }

    #[inline(always)]
    fn lookup16(self, table: &[u32; 16]) -> Self {
        let halves = table.as_chunks().0;
        let (lower, upper, choice) = (self.lookup8(&halves[0]), self.lookup8(&halves[1]), self << 28);
        Self(registers!(_mm256_castps_si256(_mm256_blendv_ps(
            _mm256_castsi256_ps(lower.0),
            _mm256_castsi256_ps(upper.0),
            _mm256_castsi256_ps(choice.0)
        ))))
    }

    #[inline(always)]
    fn count_byte_ones(self) -> Self {
        let ones = Avx2(())
            .load(&[
                0x0201_0100,
                0x0302_0201,
                0x0302_0201,
                0x0403_0302,
                0x0201_0100,
                0x0302_0201,
                0x0302_0201,
                0x0403_0302,
            ])
            .0;
        let nibble = Avx2(()).splat(0x0f0f_0f0f);
        let (low, high) = (self & nibble, self >> 4 & nibble);
        Self(registers!(_mm256_add_epi8(_mm256_shuffle_epi8(ones, low.0), _mm256_shuffle_epi8(ones, high.0))))
    }

    #[inline(always)]
    fn saturating_add_bytes(self, other: Self) -> Self {
        Self(registers!(_mm256_adds_epu8(self.0, other.0)))
    }

    #[inline(always)]
    fn saturating_add_halves(self, other: Self) -> Self {
        Self(registers!(_mm256_adds_epu16(self.0, other.0)))
    }

    #[inline(always)]
    fn multiply_halves(self, other: Self) -> Self {
        Self(registers!(_mm256_mullo_epi16(self.0, other.0)))
    }

    #[inline(always)]
    fn has_full_byte(self) -> bool {
        registers!(_mm256_movemask_epi8(_mm256_cmpeq_epi8(self.0, _mm256_set1_epi8(-1)))) != 0
    }

    #[inline(always)]
    fn zip_bytes(self, other: Self) -> [Self; 2] {
        [
            Self(registers!(_mm256_unpacklo_epi8(self.0, other.0))),
            Self(registers!(_mm256_unpackhi_epi8(self.0, other.0))),
        ]
    }

    #[inline(always)]
    fn zip_blocks(self, other: Self) -> [Self; 2] {
        [
            Self(registers!(_mm256_permute2x128_si256::<0x20>(self.0, other.0))),
            Self(registers!(_mm256_permute2x128_si256::<0x31>(self.0, other.0))),
        ]
    }
}
