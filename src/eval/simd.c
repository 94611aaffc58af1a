#include "eval/simd.h"

#include <stdbool.h>
#include <string.h>

#include "base/float_format.h"

#define INLINED inline __attribute__((always_inline))
#define UNROLLED _Pragma("GCC unroll 4")

enum { TILE_VECTORS = 2 };

typedef float lanes __attribute__((vector_size(MIL_LANES * sizeof(float))));

static void portable_load_fp16(const uint16_t *in, lanes *out) {
    for (int i = 0; i < MIL_LANES; i++)
        (*out)[i] = mil_fp16_to_float(in[i]);
}

#define NAMED(name) portable_##name
#define TARGET
#include "eval/simd.inc"

mil_simd mil_portable_simd(void) {
    return (mil_simd){portable_widen, mil_scalar_narrower.from_fp32, portable_fp16_dots,
                      portable_fp32_dots};
}

#if defined(__x86_64__) || defined(__aarch64__)

#if defined(__x86_64__)
#include <immintrin.h>
#define TARGET __attribute__((target("avx,f16c")))

TARGET static INLINED void native_load_fp16(const uint16_t *in, lanes *out) {
    *out = _mm256_cvtph_ps(_mm_loadu_si128((const __m128i *)in));
}
#else
#include <arm_neon.h>
#define TARGET

static INLINED void native_load_fp16(const uint16_t *in, lanes *out) {
    float16x8_t narrow = vreinterpretq_f16_u16(vld1q_u16(in));
    float32x4_t halves[] = {vcvt_f32_f16(vget_low_f16(narrow)), vcvt_high_f32_f16(narrow)};
    memcpy(out, halves, sizeof halves);
}
#endif

#define NAMED(name) native_##name
#include "eval/simd.inc" // NOLINT(readability-duplicate-include)

// A processor that can narrow to fp16 can widen too.
mil_simd mil_fastest_simd(void) {
    const mil_narrower *narrower = mil_fastest_narrower();
    if (narrower == &mil_scalar_narrower)
        return mil_portable_simd();
    return (mil_simd){native_widen, narrower->from_fp32, native_fp16_dots, native_fp32_dots};
}

#else

mil_simd mil_fastest_simd(void) {
    return mil_portable_simd();
}

#endif
