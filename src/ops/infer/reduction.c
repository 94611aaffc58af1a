// Ops that reduce, rank or filter along axes.
#include "ops/infer/functions.h"

static void yield_reduced(mil_call *call, mil_dtype dtype, uint64_t axes) {
    const mil_type *x = mil_type_of(call, MIL_ARG_x);
    bool keep_dims;
    if (!mil_flag_of(call, MIL_ARG_keep_dims, &keep_dims))
        return;
    mil_shape shape;
    shape.rank = 0;
    for (uint32_t i = 0; i < x->rank; i++)
        if (!(axes >> i & 1))
            mil_shape_push(&shape, x->dims[i]);
        else if (keep_dims)
            mil_shape_push(&shape, 1);
    mil_yield(call, dtype, &shape);
}

void mil_infer_reduce(mil_call *call) {
    const mil_type *x = mil_type_of(call, MIL_ARG_x);
    mil_ints axes;
    uint64_t set = UINT64_MAX;
    if (!mil_given(call, MIL_ARG_axes) || mil_axes_of(call, MIL_ARG_axes, x->rank, &axes, &set))
        yield_reduced(call, x->dtype, set);
}

static bool index_dtype(mil_call *call, mil_parameter_name name, mil_dtype *dtype) {
    *dtype = MIL_INT32;
    return !mil_given(call, name) || mil_dtype_named_by(call, name, dtype);
}

void mil_infer_reduce_arg(mil_call *call) {
    uint32_t axis;
    mil_dtype dtype;
    if (mil_axis_of(call, MIL_ARG_axis, mil_type_of(call, MIL_ARG_x)->rank, &axis) &&
        index_dtype(call, MIL_ARG_output_dtype, &dtype))
        yield_reduced(call, dtype, UINT64_C(1) << axis);
}

void mil_infer_argsort(mil_call *call) {
    const mil_type *x = mil_type_of(call, MIL_ARG_x);
    uint32_t axis;
    mil_axis_of(call, MIL_ARG_axis, x->rank, &axis);
    mil_yield_like(call, MIL_INT32, x);
}

void mil_infer_topk(mil_call *call) {
    const mil_type *x = mil_type_of(call, MIL_ARG_x);
    int64_t k = mil_size_of(call, MIL_ARG_k);
    uint32_t axis;
    mil_dtype dtype;
    bool has_indices = true;
    if (!mil_axis_of(call, MIL_ARG_axis, x->rank, &axis) ||
        !index_dtype(call, MIL_ARG_output_indices_dtype, &dtype) ||
        (mil_given(call, MIL_ARG_return_indices) &&
         !mil_flag_of(call, MIL_ARG_return_indices, &has_indices)))
        return;
    if (x->dims[axis] >= 0 && k > x->dims[axis])
        mil_reject(call, MIL_FAULT_VALUE, MIL_ARG_k,
                   "`k` is %" PRId64 ", but axis %u of `x` has only %" PRId64, k, axis,
                   x->dims[axis]);
    mil_shape shape;
    mil_shape_of(&shape, x);
    shape.dims[axis] = k;
    mil_yield(call, x->dtype, &shape);
    if (has_indices)
        mil_yield(call, dtype, &shape);
}

// ios17 moved the axis of boxes from the middle to the end, and dropped the count of those kept.
void mil_infer_suppression(mil_call *call) {
    const mil_type *scores = mil_type_of(call, MIL_ARG_scores);
    bool is_old = call->definition->since < MIL_IOS17;
    uint32_t box_axis = is_old ? 1 : 2, other_axis = 3 - box_axis;
    mil_shape shape;
    mil_shape_of(&shape, scores);
    shape.dims[other_axis] = 4;
    if (!mil_expect_shape(call, MIL_ARG_boxes, shape.dims, 3,
                          "four coordinates for each box in `scores`"))
        return;
    int64_t kept = shape.dims[box_axis] = mil_size_of(call, MIL_ARG_max_boxes);
    mil_yield(call, scores->dtype, &shape);
    shape.dims[other_axis] = scores->dims[other_axis];
    mil_yield(call, scores->dtype, &shape);
    mil_yield(call, MIL_INT32, &(mil_shape){2, {scores->dims[0], kept}});
    if (is_old)
        mil_yield(call, MIL_INT32, &(mil_shape){1, {scores->dims[0]}});
}

void mil_infer_non_zero(mil_call *call) {
    mil_yield(call, MIL_INT32,
              &(mil_shape){2, {MIL_DIM_UNKNOWN, mil_type_of(call, MIL_ARG_x)->rank}});
}
