// Dividing a long axis into pieces.
#pragma once

#include <stdint.h>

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
