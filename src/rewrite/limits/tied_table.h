// A weight that is an embedding table too. If its lookups went on reading the whole of it, the
// model would hold it twice; so they read the pieces.
#pragma once

#include "rewrite/limits/axis_flow.h"
#include "rewrite/limits/partition.h"

// Whether the operand is a constant that other ops read, and all of those can read its pieces.
bool mil_is_tied_table(mil_rewriter *r, const mil_flow_operand *weight);
// Gives the pieces, and leaves the operand as the only use of the whole.
const mil_operand *mil_split_tied_table(mil_rewriter *r, const mil_flow_operand *weight,
                                        const mil_partition_of_axis *parts);
