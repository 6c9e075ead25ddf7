// What the C SDK uses of SIMD128, in SSE2. See bench/native.go.

#include <emmintrin.h>

#define __wasm32__ 1
#define v128_t __m128i
#define wasm_i8x16_add _mm_add_epi8
#define wasm_i8x16_bitmask _mm_movemask_epi8
#define wasm_i8x16_eq _mm_cmpeq_epi8
#define wasm_i8x16_gt _mm_cmpgt_epi8
#define wasm_i8x16_splat _mm_set1_epi8
#define wasm_v128_or _mm_or_si128
