// What a rewrite asks of the limits on shapes.
#pragma once

#include "ast/tree.h"
#include "evidence/target.h"

// The axis of a tensor that `ane/extent` would name; false if none is past a limit. A tensor is
// convolved if it is the `x` of a convolution.
bool mil_find_long_axis(const mil_target *target, const mil_variable *variable, bool is_convolved,
                        uint32_t *axis);
