// Ops that keep the shape of their operand, or broadcast several.
#include "ops/infer/functions.h"

void mil_infer_same(mil_call *call) {
    mil_yield_type(call, mil_type_of(call, MIL_ARG_x));
}

void mil_infer_clip(mil_call *call) {
    double low, high;
    if (call->op->opset >= MIL_IOS17 && mil_float_of(call, MIL_ARG_alpha, &low) &&
        mil_float_of(call, MIL_ARG_beta, &high) && low >= high)
        mil_doubt(call, MIL_FAULT_VALUE, MIL_ARG_alpha,
                  "the lower bound `alpha` is not below the upper bound `beta`");
    mil_infer_same(call);
}

void mil_infer_cast(mil_call *call) {
    mil_dtype dtype;
    if (mil_dtype_named_by(call, MIL_ARG_dtype, &dtype))
        mil_yield_like(call, dtype, mil_type_of(call, MIL_ARG_x));
}

// Widens the shape, which is that of the arguments that `others` names, to hold one more.
static bool broadcast(mil_call *call, mil_shape *shape, const char *others,
                      mil_parameter_name name) {
    const mil_type *type = mil_type_of(call, name);
    int64_t clash[2];
    if (mil_shape_broadcast(shape, type->dims, type->rank, clash))
        return true;
    mil_reject(call, MIL_FAULT_SHAPE, name,
               "`%s` of shape %s does not broadcast with %s: %" PRId64 " meets %" PRId64,
               mil_parameter_text(name), mil_shape_text(call, type), others, clash[1], clash[0]);
    mil_advise(call, "counting from the last axis, sizes must be equal or 1");
    return false;
}

static void binary(mil_call *call, mil_dtype dtype) {
    const mil_type *x = mil_type_of(call, MIL_ARG_x);
    mil_shape shape;
    mil_shape_of(&shape, x);
    if (broadcast(call, &shape, "`x`", MIL_ARG_y))
        mil_yield(call, dtype, &shape);
}

void mil_infer_arithmetic(mil_call *call) {
    binary(call, mil_dtype_of(call, MIL_ARG_x));
}

void mil_infer_comparison(mil_call *call) {
    binary(call, MIL_BOOL);
}

void mil_infer_select(mil_call *call) {
    const mil_type *a = mil_type_of(call, MIL_ARG_a);
    mil_shape branches;
    mil_shape_of(&branches, a);
    if (!broadcast(call, &branches, "`a`", MIL_ARG_b))
        return;
    mil_shape shape = branches;
    if (!broadcast(call, &shape, "`a` and `b`", MIL_ARG_cond))
        return;
    mil_yield(call, a->dtype, &shape);
    mil_also_accept(call, a->dtype, &branches); // coremltools overlooks the shape of `cond`
}

void mil_infer_along_axes(mil_call *call) {
    const mil_type *x = mil_type_of(call, MIL_ARG_x);
    uint32_t axis, rank = x->rank ? x->rank : 1;
    mil_ints axes;
    uint64_t set;
    mil_axis_of(call, MIL_ARG_axis, rank, &axis);
    mil_axes_of(call, MIL_ARG_axes, rank, &axes, &set);
    mil_yield_type(call, x);
}

// Every parameter but `x` and the scalars has a value for each channel.
void mil_infer_per_channel(mil_call *call) {
    const mil_type *x = mil_type_of(call, MIL_ARG_x);
    for (uint32_t i = 1; i < call->definition->parameter_count; i++)
        if (!call->definition->parameters[i].is_scalar)
            mil_expect_vector(call, mil_name_at(call, i), x->dims[1],
                              "one value for each channel of `x`");
    mil_yield_type(call, x);
}

void mil_infer_layer_norm(mil_call *call) {
    const mil_type *x = mil_type_of(call, MIL_ARG_x);
    mil_ints axes;
    uint64_t set = UINT64_MAX;
    if (!mil_given(call, MIL_ARG_axes) || mil_axes_of(call, MIL_ARG_axes, x->rank, &axes, &set)) {
        mil_shape normalised;
        normalised.rank = 0;
        for (uint32_t i = 0; i < x->rank; i++)
            if (set >> i & 1)
                mil_shape_push(&normalised, x->dims[i]);
        const char *why = "that of the axes of `x` that are normalised";
        mil_expect_shape(call, MIL_ARG_gamma, normalised.dims, normalised.rank, why);
        mil_expect_shape(call, MIL_ARG_beta, normalised.dims, normalised.rank, why);
    }
    mil_yield_type(call, x);
}

void mil_infer_response_norm(mil_call *call) {
    mil_size_of(call, MIL_ARG_size); // reading it checks its sign
    mil_infer_same(call);
}
