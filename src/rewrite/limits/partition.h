// Dividing a long axis into pieces, and passing between the pieces and the whole tensor.
//
// The ANE takes an axis of any length if it is only reshaped. So the whole is read as rows of a
// length that divides it, with the rows as the channels, and is cut or joined there.
#pragma once

#include "rewrite/rewriter.h"

typedef struct {
    int64_t rows, row_length; // every piece is whole rows
    int64_t count;
} mil_partition_of_axis;

// Into pieces of much the same length, which is at most `most`.
mil_partition_of_axis mil_partition_axis(int64_t length, int64_t most);

// Piece `count` starts at the end.
static inline int64_t mil_piece_start(const mil_partition_of_axis *parts, int64_t piece) {
    return parts->rows * piece / parts->count * parts->row_length;
}

static inline int64_t mil_piece_length(const mil_partition_of_axis *parts, int64_t piece) {
    return mil_piece_start(parts, piece + 1) - mil_piece_start(parts, piece);
}

// Whether the target takes the tensor as such rows, as the next two need.
bool mil_fits_as_rows(const mil_target *target, const mil_type *whole, uint32_t axis,
                      const mil_partition_of_axis *parts);
mil_operand *mil_cut_into_pieces(mil_rewriter *r, mil_operand whole, uint32_t axis,
                                 const mil_partition_of_axis *parts);
mil_operand mil_join_pieces(mil_rewriter *r, const mil_operand *pieces, const mil_type *whole,
                            uint32_t axis, const mil_partition_of_axis *parts);
