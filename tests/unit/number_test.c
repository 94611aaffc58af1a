#include "support/support.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

static double parsed(const char *text) {
    return mil_parse_float(mil_text_of(text));
}

static void assert_same_bits(double a, double b) {
    assert_memory_equal(&a, &b, sizeof a);
}

static void floats_parse_as_strtod_parses_them(void **state) {
    (void)state;
    static const char *const cases[] = {"0",
                                        "-0.0",
                                        "1.",
                                        "0.00001",
                                        "1e-6",
                                        "1.5E+3",
                                        "0x1p-24",
                                        "-0x1.ad8p-5",
                                        "0x10",
                                        "0x1.fffffffffffff8p+0",
                                        "0x1p-1074",
                                        "1e999",
                                        "1e-999",
                                        "1e99999999999999999999",
                                        "inf",
                                        "-inf",
                                        "9007199254740993",
                                        "00012.5"};
    for (size_t i = 0; i < MIL_COUNT(cases); i++)
        assert_same_bits(parsed(cases[i]), strtod(cases[i], NULL));
    uint64_t seed = 1;
    for (int i = 0; i < 20000; i++) {
        uint64_t bits = next_random(&seed);
        double number;
        memcpy(&number, &bits, sizeof number);
        char text[64];
        snprintf(text, sizeof text, i % 2 ? "%.17g" : "%a", number);
        if (isfinite(number))
            assert_same_bits(parsed(text), number);
    }
}

static void a_far_digit_still_breaks_a_tie(void **state) {
    mil_buffer text = {.arena = *state};
    mil_put(&text, "9007199254740993.");
    mil_put_repeated(&text, '0', 2000);
    assert_same_bits(parsed(mil_buffer_string(&text)), 9007199254740992.0);
    mil_put(&text, "1");
    assert_same_bits(parsed(mil_buffer_string(&text)), 9007199254740994.0);
}

static void integers_know_their_range(void **state) {
    (void)state;
    mil_integer n;
    assert_true(mil_parse_integer(mil_text_of("18446744073709551615"), &n));
    assert_true(mil_dtype_holds(MIL_UINT64, n) && !mil_dtype_holds(MIL_INT64, n));
    assert_false(mil_parse_integer(mil_text_of("18446744073709551616"), &n));
    assert_true(mil_parse_integer(mil_text_of("-0x8"), &n));
    assert_true(mil_dtype_holds(MIL_INT4, n) && !mil_dtype_holds(MIL_UINT8, n));
    assert_true(mil_parse_int64(mil_text_of("-9223372036854775808")) == INT64_MIN);
}

static void floats_print_as_apple_prints_them(void **state) {
    static const char *const cases[][2] = {
        {"0", "0x0p+0"},          {"-0.0", "-0x0p+0"},   {"0.5", "0x1p-1"},
        {"1", "0x1p+0"},          {"0.1", "0x1.998p-4"}, {"6e-8", "0x1p-24"},
        {"65519", "0x1.ffcp+15"}, {"65520", "inf"},      {"nan", "nan"}};
    for (size_t i = 0; i < MIL_COUNT(cases); i++) {
        mil_buffer out = {.arena = *state};
        mil_put_hex_float(&out, mil_element_float(mil_text_of(cases[i][0]), MIL_FP16));
        assert_string_equal(mil_buffer_string(&out), cases[i][1]);
    }
}

static void fp16_rounds_every_midpoint_to_even(void **state) {
    (void)state;
    for (uint16_t bits = 0; bits < 0x7BFF; bits++) {
        float low = mil_fp16_to_float(bits), high = mil_fp16_to_float(bits + 1),
              middle = (low + high) / 2;
        uint16_t even = (uint16_t)(bits + bits % 2);
        assert_int_equal(mil_fp16_from_float(-low), bits | 0x8000);
        assert_int_equal(mil_fp16_from_float(middle), even);
        assert_int_equal(mil_fp16_from_float(nextafterf(middle, 0)), bits);
        assert_int_equal(mil_fp16_from_float(nextafterf(middle, high)), bits + 1);
        assert_same_bits(mil_round_float(mil_dtype_format(MIL_FP16), middle),
                         mil_fp16_to_float(even));
    }
    assert_true(isnan(mil_fp16_to_float(mil_fp16_from_float(NAN))));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(floats_parse_as_strtod_parses_them),
        ARENA_TEST(a_far_digit_still_breaks_a_tie),
        cmocka_unit_test(integers_know_their_range),
        ARENA_TEST(floats_print_as_apple_prints_them),
        cmocka_unit_test(fp16_rounds_every_midpoint_to_even),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
