// Every implementation of rounding to fp16 agrees with rounding in double precision.
#include "support/support.h"

#include <math.h>

#include "model/safetensors/narrow.h"

enum { BF16_COUNT = 1 << 16 };

// Returns whether the number overflows.
static bool assert_rounded(uint32_t bits, uint16_t half) {
    float number;
    memcpy(&number, &bits, sizeof number);
    double expected = mil_round_float(mil_dtype_format(MIL_FP16), number);
    double found = mil_fp16_to_float(half);
    if (isnan(number) ? !isnan(found) : found != expected || !signbit(found) != !signbit(number))
        fail_msg("0x%08x became 0x%04x", bits, half);
    return isfinite(number) && isinf(expected);
}

// Runs of every length reach both the vector loop and its tail, at every alignment.
static size_t narrow_in_runs(mil_narrow *narrow, const void *in, size_t width, uint16_t *out) {
    size_t overflows = 0;
    for (size_t at = 0, run = 0; at < BF16_COUNT; at += run) {
        run = run + 1 < BF16_COUNT - at ? run + 1 : BF16_COUNT - at;
        overflows += narrow((const char *)in + at * width, (char *)(out + at), run);
    }
    return overflows;
}

// Tries each fp32 with these low bits; for 0, each bf16 too.
static void check_with_low_bits(mil_arena *arena, uint16_t low) {
    uint16_t *highs = MIL_NEW(arena, uint16_t, BF16_COUNT);
    uint32_t *singles = MIL_NEW(arena, uint32_t, BF16_COUNT);
    uint16_t *first = MIL_NEW(arena, uint16_t, BF16_COUNT);
    for (uint32_t i = 0; i < BF16_COUNT; i++) {
        highs[i] = (uint16_t)i;
        singles[i] = i << 16 | low;
    }
    size_t counted = narrow_in_runs(mil_scalar_narrower.from_fp32, singles, 4, first),
           overflows = 0;
    for (size_t i = 0; i < BF16_COUNT; i++)
        overflows += assert_rounded(singles[i], first[i]);
    assert_int_equal(counted, overflows);

    const mil_narrower *fastest = mil_fastest_narrower();
    mil_narrow *others[] = {fastest->from_fp32, fastest->from_bf16, mil_scalar_narrower.from_bf16};
    for (size_t i = 0; i < (low ? 1 : MIL_COUNT(others)); i++) {
        uint16_t *halves = MIL_NEW(arena, uint16_t, BF16_COUNT);
        const void *in = i ? (void *)highs : singles;
        assert_int_equal(narrow_in_runs(others[i], in, i ? 2 : 4, halves), overflows);
        assert_memory_equal(halves, first, BF16_COUNT * sizeof *halves);
    }
}

static void every_bf16_is_rounded_exactly(void **state) {
    check_with_low_bits(*state, 0);
}

static void fp32_is_rounded_exactly_at_and_beside_each_tie(void **state) {
    for (uint32_t tie = 0x1000; tie <= 0x10000; tie += 0x1000)
        for (uint32_t low = tie - 1; low <= tie + 1; low++)
            check_with_low_bits(*state, (uint16_t)low);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        ARENA_TEST(every_bf16_is_rounded_exactly),
        ARENA_TEST(fp32_is_rounded_exactly_at_and_beside_each_tie),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
