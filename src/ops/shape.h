// Shapes under construction, and arithmetic on sizes that may be unknown or absurdly large.
#pragma once

#include "ast/type.h"
#include "base/limits.h"

typedef struct {
    uint32_t rank;
    // With room to spare, so that joining two shapes needs no check; mil_yield has one.
    int64_t dims[2 * MIL_MAX_RANK];
} mil_shape;

static inline void mil_shape_push(mil_shape *shape, int64_t size) {
    shape->dims[shape->rank++] = size;
}

// Appends the type's dimensions from `first` up to `end`.
static inline void mil_shape_append(mil_shape *shape, const mil_type *type, uint32_t first,
                                    uint32_t end) {
    for (uint32_t i = first; i < end; i++)
        mil_shape_push(shape, type->dims[i]);
}

// Starts a shape with the type's first `count` dimensions.
static inline void mil_shape_start(mil_shape *shape, const mil_type *type, uint32_t count) {
    shape->rank = 0;
    mil_shape_append(shape, type, 0, count);
}

static inline void mil_shape_of(mil_shape *shape, const mil_type *type) {
    mil_shape_start(shape, type, type->rank);
}

// `back` is 1 for the last dimension.
static inline int64_t mil_dim_from_end(const mil_type *type, uint32_t back) {
    return type->dims[type->rank - back];
}

static inline bool mil_dims_agree(int64_t a, int64_t b) {
    return a == b || a < 0 || b < 0;
}

// The better known of two that agree.
static inline int64_t mil_dim_merge(int64_t a, int64_t b) {
    return a < 0 ? b : a;
}

// These give MIL_DIM_UNKNOWN if either side is negative, and saturate at INT64_MAX.
static inline int64_t mil_dim_add(int64_t a, int64_t b) {
    return a < 0 || b < 0 ? MIL_DIM_UNKNOWN : a > INT64_MAX - b ? INT64_MAX : a + b;
}

static inline int64_t mil_dim_multiply(int64_t a, int64_t b) {
    int64_t product;
    if (a < 0 || b < 0)
        return MIL_DIM_UNKNOWN;
    return __builtin_mul_overflow(a, b, &product) ? INT64_MAX : product;
}

// `b` is positive.
static inline int64_t mil_dim_divide(int64_t a, int64_t b) {
    return a < 0 ? MIL_DIM_UNKNOWN : a / b;
}

static inline int64_t mil_dim_divide_up(int64_t a, int64_t b) {
    return a < 0 ? MIL_DIM_UNKNOWN : a / b + (a % b != 0);
}

int64_t mil_dims_product(const int64_t *dims, uint32_t count);
// Widens the shape to hold `dims` too, aligning last axes. If two sizes clash, gives them and
// false.
bool mil_shape_broadcast(mil_shape *shape, const int64_t *dims, uint32_t rank,
                         int64_t clash[static 2]);
