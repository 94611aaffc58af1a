// The values that coremltools gives absent arguments.
#pragma once

#include "ops/call.h"

// `literal` is what goes between the parentheses of `type(literal)`.
typedef struct {
    const mil_type *type;
    const char *literal;
} mil_default;

// The call is bound. False if the parameter has no default, if that depends on a size that is not
// known, or if it has more elements than `most`.
bool mil_default_for(mil_call *call, const mil_parameter *parameter, int64_t most,
                     mil_default *value);
