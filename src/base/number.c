#include "base/number.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

// A double's rounding depends on at most 768 digits, and on whether any later one is not zero.
enum { SIGNIFICANT_DIGITS = 800, LARGEST_EXPONENT = 1000000 };

typedef struct {
    const char *at, *end;
    bool negative;
    unsigned base;
} numeral;

static numeral open_numeral(mil_text text) {
    numeral n = {text.data, text.data + text.length, text.length && text.data[0] == '-', 10};
    n.at += n.negative;
    if (n.end - n.at > 2 && n.at[0] == '0' && mil_lower(n.at[1]) == 'x') {
        n.at += 2;
        n.base = 16;
    }
    return n;
}

static unsigned digit_value(char c) {
    return (unsigned)(mil_is_digit(c) ? c - '0' : (c | 0x20) - 'a' + 10);
}

bool mil_parse_integer(mil_text text, mil_integer *integer) {
    numeral n = open_numeral(text);
    uint64_t magnitude = 0;
    bool fits = true;
    for (; n.at < n.end && fits; n.at++)
        fits = !__builtin_mul_overflow(magnitude, (uint64_t)n.base, &magnitude) &&
               !__builtin_add_overflow(magnitude, (uint64_t)digit_value(*n.at), &magnitude);
    *integer = (mil_integer){fits ? magnitude : UINT64_MAX, n.negative && (magnitude || !fits)};
    return fits;
}

int64_t mil_parse_int64(mil_text text) {
    mil_integer integer;
    mil_parse_integer(text, &integer);
    if (integer.magnitude > INT64_MAX)
        return integer.negative ? INT64_MIN : INT64_MAX;
    return integer.negative ? -(int64_t)integer.magnitude : (int64_t)integer.magnitude;
}

// `at` points at the letter that opens the exponent, or at the end.
static long read_exponent(const char *at, const char *end) {
    if (at == end)
        return 0;
    bool negative = *++at == '-';
    long exponent = 0;
    for (at += !mil_is_digit(*at); at < end && exponent < LARGEST_EXPONENT; at++)
        exponent = exponent * 10 + (*at - '0');
    return negative ? -exponent : exponent;
}

// The digits go to strtod without their point, the one thing that a locale changes.
static double read_magnitude(numeral n) {
    char digits[SIGNIFICANT_DIGITS + 32] = "0x0";
    const size_t first = 3;
    size_t length = first;
    uint64_t mantissa = 0;
    long scale = 0;
    bool after_point = false, dropped_nonzero = false;
    for (; n.at < n.end && (*n.at == '.' || digit_value(*n.at) < n.base); n.at++) {
        if (*n.at == '.') {
            after_point = true;
            continue;
        }
        scale -= after_point;
        if (length == SIGNIFICANT_DIGITS) {
            scale++;
            dropped_nonzero |= *n.at != '0';
        } else if (length > first || *n.at != '0') {
            digits[length++] = *n.at;
            mantissa = mantissa * n.base + digit_value(*n.at);
        }
    }
    if (dropped_nonzero) {
        digits[length++] = '1';
        scale--;
    }
    long exponent = read_exponent(n.at, n.end) + scale * (n.base == 16 ? 4 : 1);
    if (n.base == 16 && length - first <= 13 && labs(exponent) < 900)
        return ldexp((double)mantissa, (int)exponent);
    snprintf(digits + length, sizeof digits - length, n.base == 16 ? "p%ld" : "e%ld", exponent);
    return strtod(n.base == 16 ? digits : digits + 2, NULL);
}

double mil_parse_float(mil_text text) {
    numeral n = open_numeral(text);
    double magnitude = *n.at == 'i' ? INFINITY : *n.at == 'n' ? NAN : read_magnitude(n);
    return n.negative ? -magnitude : magnitude;
}

void mil_put_hex_float(mil_buffer *out, double number) {
    if (signbit(number))
        mil_put_char(out, '-');
    if (!isfinite(number) || number == 0) {
        mil_put(out, isnan(number) ? "nan" : isinf(number) ? "inf" : "0x0p+0");
        return;
    }
    int exponent;
    double fraction = frexp(fabs(number), &exponent) * 2 - 1;
    mil_put(out, fraction > 0 ? "0x1." : "0x1");
    while (fraction > 0) {
        int digit = (int)(fraction * 16);
        mil_put_char(out, "0123456789abcdef"[digit]);
        fraction = fraction * 16 - digit;
    }
    mil_put(out, exponent > 0 ? "p+" : "p");
    mil_put_int(out, exponent - 1);
}

void mil_put_decimal(mil_buffer *out, double number, int digits) {
    size_t start = out->length;
    mil_putf(out, "%.*g", digits, number);
    for (size_t i = start; i < out->length; i++)
        if (out->data[i] == ',')
            out->data[i] = '.';
}
