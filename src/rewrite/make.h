// Shorthands for the ops that many rewrites make. Each goes before the op that is being rewritten.
#pragma once

#include "graph/constant.h"
#include "rewrite/rewriter.h"

#define MIL_MAKE(r, op, ...) MIL_INSERT(&(r)->at, op, __VA_ARGS__)

static inline const mil_type *mil_value_type(mil_operand x) {
    return mil_operand_type(&x);
}

// A scalar of the element type of `like`.
mil_operand mil_make_number(mil_rewriter *r, mil_operand like, double number);
mil_operand mil_make_flag(mil_rewriter *r, bool flag);

mil_operand mil_make_unary(mil_rewriter *r, mil_op_kind kind, mil_operand x);
mil_operand mil_make_binary(mil_rewriter *r, mil_op_kind kind, mil_operand x, mil_operand y);
mil_operand mil_make_with_number(mil_rewriter *r, mil_op_kind kind, mil_operand x, double y);
// With no epsilon.
mil_operand mil_make_log(mil_rewriter *r, mil_operand x);
// log(1 + exp(-abs(x))), which keeps its precision however small it is.
mil_operand mil_make_softplus_tail(mil_rewriter *r, mil_operand x);
mil_operand mil_make_cast(mil_rewriter *r, mil_operand x, mil_dtype dtype);
mil_operand mil_make_select(mil_rewriter *r, mil_operand condition, mil_operand a, mil_operand b);
mil_operand mil_make_matmul(mil_rewriter *r, mil_operand x, bool transpose_x, mil_operand y,
                            bool transpose_y);
// The axes stay, with a size of 1.
mil_operand mil_make_reduction(mil_rewriter *r, mil_op_kind kind, mil_operand x,
                               const mil_ints *axes);

// With its last two axes in each other's place.
mil_operand mil_make_swapped(mil_rewriter *r, mil_operand x);

// On some chips, a slice that starts inside the last axis makes large magnitudes infinite.
bool mil_slice_may_saturate(const mil_rewriter *r, const mil_type *x, uint32_t axis, int64_t first);
// These two make nothing where nothing would change.
mil_operand mil_make_slice(mil_rewriter *r, mil_operand x, uint32_t axis, int64_t first,
                           int64_t count);
mil_operand mil_make_reshape(mil_rewriter *r, mil_operand x, const int64_t *dims, uint32_t rank);
bool mil_has_dims(const mil_type *type, const int64_t *dims, uint32_t rank);
// `reshape` can work out one size, but no more.
bool mil_can_reshape(const mil_type *type, const int64_t *dims, uint32_t rank);

// The `axes` of the op, which is a reduction. False if they are not known, or are none.
bool mil_reduced_axes(mil_rewriter *r, mil_ints *axes);
// How many elements each result is made from, or MIL_DIM_UNKNOWN.
int64_t mil_reduced_count(const mil_type *x, const mil_ints *axes);
// Replaces that op by a value that still has those axes.
void mil_replace_reduction(mil_rewriter *r, mil_operand value, const mil_ints *axes);

// fp16 counts exactly this far.
#define MIL_FP16_COUNTS_TO 2048

// From 0 up, with `inner_rank` axes of size 1 after its own.
mil_operand mil_make_ramp(mil_rewriter *r, int64_t length, uint32_t inner_rank);

// The elements of a matrix whose column less their row is from `lowest` to `highest`.
typedef struct {
    int64_t rows, columns, lowest, highest;
    uint32_t inner_rank; // how many axes follow the matrix's
} mil_band;

// Zero outside the band. `x` broadcasts to the matrix.
mil_operand mil_make_banded(mil_rewriter *r, mil_operand x, const mil_band *band);
