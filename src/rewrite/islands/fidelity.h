// How well fp16 would carry the values of another type: an integer, or fp32.
#pragma once

#include "rewrite/rewriter.h"

// What is known of a value's copy in fp16. Each implies those before it.
typedef enum {
    MIL_UNFIT,       // nothing; the op has to keep its type
    MIL_APPROXIMATE, // it is in range, and has been rounded at each step
    MIL_ROUNDED,     // it is what a `cast` of the value gives, which may be infinite
    MIL_EXACT,
} mil_fidelity;

typedef struct {
    mil_fidelity fidelity;
    double low, high; // of the value itself
    bool is_whole;
    bool is_factor; // a constant, of which fp16 holds every element to full precision
} mil_narrowed;

// An op that can work on fp16 instead, with what decides how well.
typedef struct {
    const mil_op *op;
    int64_t terms;     // of a sum; for `one_hot`, its size
    uint32_t axis;     // of `one_hot`
    bool may_saturate; // it is a slice that some chip gets wrong for large numbers
} mil_narrowing;

// Whether it is a tensor of numbers in neither of the types that the ANE computes with.
bool mil_is_off_type(const mil_type *type);
// For the op that is bound. False if it has no form in fp16, or reads and gives no such number.
bool mil_read_narrowing(mil_rewriter *r, mil_narrowing *narrowing);
// Whether such an op computes on this argument, which then changes type with it.
bool mil_is_data_argument(const mil_argument *argument);

// Whether a `cast` makes an int32 of an fp16, whose whole part is an fp16 too.
bool mil_cuts_fraction(const mil_op *cast);

// Of a value that is cast.
mil_narrowed mil_narrow_type(const mil_type *type);
mil_narrowed mil_narrow_constant(mil_rewriter *r, const mil_operand *constant);
// Of the op's result, from those of its data: `second` is its `y`, or else all but its first.
mil_narrowed mil_narrow_result(const mil_narrowing *narrowing, mil_narrowed first,
                               mil_narrowed second);
// Of a value that has the elements of both.
mil_narrowed mil_narrow_either(mil_narrowed a, mil_narrowed b);
