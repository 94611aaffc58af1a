// Parts and rearrangements of a constant, which stay constants. A compressed one stays compressed,
// and gives the same numbers.
#pragma once

#include "rewrite/limits/compression.h"

// The place of an element that is to be zero.
enum { MIL_ZERO_PLACE = -1 };

bool mil_can_slice_constant(const mil_operand *constant);
mil_operand mil_slice_constant(mil_rewriter *r, mil_operand constant, uint32_t axis, int64_t first,
                               int64_t count);

// A row is all that has one index on the first axis. Each row of the constant is rearranged alike:
// `places` says, for each element of a new row, where it was in the old one, or is NULL to keep the
// order. The new rows are then read under `shape`, whose first size is a multiple of the old one.
bool mil_can_rearrange_rows(const mil_operand *constant);
mil_operand mil_rearrange_rows(mil_rewriter *r, mil_operand constant, const int64_t *places,
                               const mil_shape *shape);
