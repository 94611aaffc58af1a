// Passing between a tensor that has a long axis and its pieces. No slice or `concat` may run along
// that axis, so the tensor is staged in a form of rank 4 and is cut or joined along the channels.
#pragma once

#include "rewrite/limits/partition.h"
#include "rewrite/rewriter.h"

typedef enum {
    MIL_STAGING_NONE,
    // The axis becomes the channels. A `transpose` is on record to take far longer axes than other
    // ops do, whether it reads an input or gives an output.
    MIL_STAGING_TRANSPOSED,
    // The axis is reshaped into rows, which are the channels. No record says that a chip does this
    // at such a length.
    MIL_STAGING_ROWS,
} mil_staging;

// The first of those whose form the target takes.
mil_staging mil_choose_staging(const mil_target *target, const mil_type *whole, uint32_t axis,
                               const mil_partition_of_axis *parts);

// These two need a staging.
mil_operand *mil_cut_into_pieces(mil_rewriter *r, mil_operand whole, uint32_t axis,
                                 const mil_partition_of_axis *parts);
mil_operand mil_join_pieces(mil_rewriter *r, const mil_operand *pieces, const mil_type *whole,
                            uint32_t axis, const mil_partition_of_axis *parts);
