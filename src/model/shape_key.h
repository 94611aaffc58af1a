// The key of one combination in EnumeratedShapes, as Apple's compiler computes it.
#pragma once

#include "base/buffer.h"

// Adds an input to the combination's signature. Inputs go in the byte order of their names.
void mil_shape_key_add(mil_buffer *signature, mil_text input, const int64_t *sizes, size_t rank);
// The key is this number in 8 lower-case hexadecimal digits.
uint32_t mil_shape_key(mil_text signature);
