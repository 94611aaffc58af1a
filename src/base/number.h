// Numbers as MIL writes them, whatever the locale.
#pragma once

#include "base/buffer.h"

// Wide enough for int64 and uint64 alike.
typedef struct {
    uint64_t magnitude;
    bool negative;
} mil_integer;

// The text is an integer token, decimal or hexadecimal. False if it needs more than 64 bits.
bool mil_parse_integer(mil_text text, mil_integer *integer);
// Saturates at the ends of the range.
int64_t mil_parse_int64(mil_text text);
// The text is an integer or float token, `inf` or `nan`. Correctly rounded.
double mil_parse_float(mil_text text);

// As Apple prints floats: 0x1.8p-3, 0x0p+0, inf, nan.
void mil_put_hex_float(mil_buffer *out, double number);
// As people read them, with up to `digits` significant digits: 0.1875, 3.4e+38.
void mil_put_decimal(mil_buffer *out, double number, int digits);
