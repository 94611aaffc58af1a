// An op that reads or writes part of a tensor, at a position that is known only at run time.
#pragma once

#include "ops/geometry.h"
#include "rewrite/rewriter.h"

typedef enum {
    MIL_ACCESS_RUN,      // adjacent rows, from one position on: the slices
    MIL_ACCESS_ROWS,     // a position for each row: `gather`, `scatter`, and their `_nd` forms
    MIL_ACCESS_ELEMENTS, // a position for each element: the `_along_axis` forms
} mil_access_form;

typedef struct {
    mil_access_form form;
    const mil_operand *data;
    const mil_operand *updates; // NULL if it reads
    mil_op_kind combination;    // of data and update; MIL_OP_UNKNOWN if the update replaces
    const mil_type *result;

    const mil_operand *position; // the earliest value that holds it
    int64_t item;                // of a run: which element of that
    uint32_t axis, depth;        // the first of the axes that it indexes, and how many
    int64_t rows;
    mil_slice *region; // of a run: the constant bounds on the other axes
    bool may_be_cut;   // the op would give fewer rows at the end of the axis
} mil_access;

// For the op that is bound. False if it is no such op, or none that a blend can stand for.
bool mil_read_access(mil_rewriter *r, mil_arena *arena, mil_access *access);

// Whether fp16 cannot count to the end of an axis that it indexes.
bool mil_access_is_long(const mil_access *access);
// Whether it has too many rows to select them one by one.
bool mil_access_needs_product(const mil_access *access);
