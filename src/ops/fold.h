// Follows small tensors through the ops that models compute shapes with.
#pragma once

#include "ops/call.h"

// The call is inferred, and its op has results. Records their elements where they can be known.
void mil_fold(mil_call *call);
// What an op of two operands gives for these elements, before rounding; NaN if that is not known.
double mil_fold_pair(mil_op_kind kind, double x, double y);
