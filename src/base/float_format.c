#include "base/float_format.h"

#include <math.h>
#include <string.h>

double mil_round_float(const mil_float_format *format, double number) {
    if (!isfinite(number) || number == 0)
        return number;
    int exponent = ilogb(number);
    if (exponent < format->smallest_exponent)
        exponent = format->smallest_exponent;
    int last_place = exponent - format->precision + 1;
    double rounded = ldexp(nearbyint(ldexp(number, -last_place)), last_place);
    return fabs(rounded) > format->largest ? copysign(INFINITY, number) : rounded;
}

float mil_fp16_to_float(uint16_t bits) {
    uint32_t exponent = bits >> 10 & 0x1FU, fraction = bits & 0x3FFU;
    float magnitude = (float)fraction * 0x1p-24F;
    if (exponent) {
        uint32_t wide = (exponent == 0x1F ? 0xFF : exponent + 112) << 23 | fraction << 13;
        memcpy(&magnitude, &wide, sizeof magnitude);
    }
    return bits & 0x8000U ? -magnitude : magnitude;
}

uint16_t mil_fp16_from_float(float number) {
    uint32_t bits;
    memcpy(&bits, &number, sizeof bits);
    uint32_t sign = bits >> 16 & 0x8000U, magnitude = bits & 0x7FFFFFFFU;
    if (isnan(number))
        return (uint16_t)(sign | 0x7E00U | (magnitude >> 13 & 0x3FFU));
    if (fabsf(number) >= 65520.0F)
        return (uint16_t)(sign | 0x7C00U);
    if (fabsf(number) < 0x1p-14F)
        return (uint16_t)(sign | (uint32_t)nearbyintf(fabsf(number) * 0x1p24F));
    uint32_t rounded = magnitude + 0xFFFU + (magnitude >> 13 & 1U);
    return (uint16_t)(sign | ((rounded >> 13) - (112U << 10)));
}
