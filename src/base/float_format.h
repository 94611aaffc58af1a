// The floating-point formats narrower than a double.
#pragma once

#include <stdint.h>

typedef struct {
    int precision;         // bits of the significand, the leading one included
    int smallest_exponent; // of a normal number
    double largest;
} mil_float_format;

// The nearest number of the format, ties to even; infinite beyond its range.
double mil_round_float(const mil_float_format *format, double number);

float mil_fp16_to_float(uint16_t bits);
// Rounds to nearest, ties to even. A NaN stays a NaN.
uint16_t mil_fp16_from_float(float number);
