//! AVX-512 with its byte instructions: sixteen lanes.

use std::arch::x86_64::*;

use super::{Simd, Vector};

#[derive(Clone, Copy)]
pub(super) struct Avx512(());

#[derive(Clone, Copy)]
pub(super) struct Lanes(__m512i);

impl Avx512 {
    pub fn detect() -> Option<Self> {
        (super::avx2::Avx2::detect().is_some()
            && is_x86_feature_detected!("avx512f")
            && is_x86_feature_detected!("avx512bw")
            && is_x86_feature_detected!("avx512dq")
            && is_x86_feature_detected!("avx512vl")
            && is_x86_feature_detected!("avx512bitalg")
            && is_x86_feature_detected!("fma")
            && is_x86_feature_detected!("f16c"))
        .then_some(Self(()))
    }
}

impl Simd for Avx512 {
    const LANES: usize = 16;
    type Vector = Lanes;

    #[inline(always)]
    fn enter<R>(self, body: impl FnOnce() -> R) -> R {
        #[target_feature(enable = "avx512f,avx512bw,avx512dq,avx512vl,avx512bitalg,bmi1,bmi2,lzcnt,popcnt")]
        #[inline(never)]
        fn enabled<R>(body: impl FnOnce() -> R) -> R {
            body()
        }
        // SAFETY: `detect` saw these features before it made the token.
        unsafe { enabled(body) }
    }

    #[inline(always)]
    fn splat(self, value: u32) -> Lanes {
        Lanes(registers!(_mm512_set1_epi32(value as i32)))
    }

    #[inline(always)]
    fn load(self, words: &[u32]) -> Lanes {
        let words = &words[..16];
        // SAFETY: the slice is as long as the vector, and the token proves the instruction.
        Lanes(unsafe { _mm512_loadu_si512(words.as_ptr().cast()) })
    }
}

operators! { Lanes:
    BitAnd bitand |a, b| registers!(_mm512_and_si512(a, b));
    BitOr bitor |a, b| registers!(_mm512_or_si512(a, b));
    BitXor bitxor |a, b| registers!(_mm512_xor_si512(a, b));
    Add add |a, b| registers!(_mm512_add_epi32(a, b));
    Sub sub |a, b| registers!(_mm512_sub_epi32(a, b));
    ---
    Shl shl |a, count| registers!(_mm512_sllv_epi32(a, _mm512_set1_epi32(count as i32)));
    Shr shr |a, count| registers!(_mm512_srlv_epi32(a, _mm512_set1_epi32(count as i32)));
}

impl Vector for Lanes {
    #[inline(always)]
    fn store(self, words: &mut [u32]) {
        let words = &mut words[..16];
        // SAFETY: the slice is as long as the vector, and the vector proves the instruction.
        unsafe { _mm512_storeu_si512(words.as_mut_ptr().cast(), self.0) }
    }

    #[inline(always)]
    fn and_not(self, other: Self) -> Self {
        Self(registers!(_mm512_andnot_si512(other.0, self.0)))
    }

    #[inline(always)]
    fn zero_lanes(self) -> u32 {
        registers!(_mm512_testn_epi32_mask(self.0, self.0)).into()
    }

    #[inline(always)]
    fn nonzero_lanes(self) -> u32 {
        registers!(_mm512_test_epi32_mask(self.0, self.0)).into()
    }

    #[inline(always)]
    fn compress(self, lanes: u32) -> Self {
        // In a register: compressing straight to memory is very slow on Zen 4.
        Self(registers!(_mm512_mask_compress_epi32(self.0, lanes as u16, self.0)))
    }

    #[inline(always)]
    fn bit_index(self) -> Self {
        // It is the exponent of the lane as a float.
        (Self(registers!(_mm512_castps_si512(_mm512_cvtepi32_ps(self.0)))) >> 23) - Avx512(()).splat(127)
    }

    #[inline(always)]
    fn lookup8(self, table: &[u32; 8]) -> Self {
        // SAFETY: the table is as long as the half vector, and the vector proves the instruction.
        let table = unsafe { _mm256_loadu_si256(table.as_ptr().cast()) };
        Self(registers!(_mm512_permutexvar_epi32(self.0, _mm512_broadcast_i32x8(table))))
    }

    #[inline(always)]
    fn lookup16(self, table: &[u32; 16]) -> Self {
        let table = Avx512(()).load(table);
        Self(registers!(_mm512_permutexvar_epi32(self.0, table.0)))
    }

    #[inline(always)]
    fn count_byte_ones(self) -> Self {
        Self(registers!(_mm512_popcnt_epi8(self.0)))
    }

    #[inline(always)]
    fn saturating_add_bytes(self, other: Self) -> Self {
        Self(registers!(_mm512_adds_epu8(self.0, other.0)))
    }

    #[inline(always)]
    fn saturating_add_halves(self, other: Self) -> Self {
        Self(registers!(_mm512_adds_epu16(self.0, other.0)))
    }

    #[inline(always)]
    fn multiply_halves(self, other: Self) -> Self {
        Self(registers!(_mm512_mullo_epi16(self.0, other.0)))
    }

    #[inline(always)]
    fn has_full_byte(self) -> bool {
        registers!(_mm512_cmpeq_epi8_mask(self.0, _mm512_set1_epi8(-1))) != 0
    }

    #[inline(always)]
    fn zip_bytes(self, other: Self) -> [Self; 2] {
        [
            Self(registers!(_mm512_unpacklo_epi8(self.0, other.0))),
            Self(registers!(_mm512_unpackhi_epi8(self.0, other.0))),
        ]
    }

    #[inline(always)]
    fn zip_blocks(self, other: Self) -> [Self; 2] {
        let lower = registers!(_mm512_setr_epi64(0, 1, 8, 9, 2, 3, 10, 11));
        let upper = registers!(_mm512_setr_epi64(4, 5, 12, 13, 6, 7, 14, 15));
        [
            Self(registers!(_mm512_permutex2var_epi64(self.0, lower, other.0))),
            Self(registers!(_mm512_permutex2var_epi64(self.0, upper, other.0))),
        ]
    }
}
