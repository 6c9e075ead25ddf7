// What the Rust SDK uses of SIMD128, in SSE2. See bench/native.go.

use std::arch::x86_64::*;

pub fn i8x16_add(a: __m128i, b: __m128i) -> __m128i {
    unsafe { _mm_add_epi8(a, b) }
}

pub fn i8x16_gt(a: __m128i, b: __m128i) -> __m128i {
    unsafe { _mm_cmpgt_epi8(a, b) }
}

pub fn u8x16_bitmask(a: __m128i) -> u16 {
    unsafe { _mm_movemask_epi8(a) as u16 }
}

pub fn u8x16_eq(a: __m128i, b: __m128i) -> __m128i {
    unsafe { _mm_cmpeq_epi8(a, b) }
}

pub fn u8x16_splat(byte: u8) -> __m128i {
    unsafe { _mm_set1_epi8(byte as i8) }
}

pub fn v128_or(a: __m128i, b: __m128i) -> __m128i {
    unsafe { _mm_or_si128(a, b) }
}
