// Making an op of a region for each piece of its axis.
#pragma once

#include "rewrite/limits/region.h"

// What a sum of pieces assumes. On the ANE, a product overflows at half of fp16's range.
#define MIL_PARTIAL_SUMS_FIT "no partial sum passes ±32752, or is much larger than its result"

// Whether the constant's other readers will read its pieces too.
bool mil_shares_pieces(mil_rewriter *r, const mil_axis_flow *flow,
                       const mil_flow_operand *constant);

// Its long operands have their pieces, or stay whole. A long result is given its pieces, and the op
// stays for now; any other result is replaced.
void mil_split_op(mil_rewriter *r, const mil_region *region, const mil_region_op *op);
