#include "rewrite/limits/window.h"

#include "ops/query.h"
#include "rewrite/limits/sizes.h"
#include "rewrite/make.h"

static void override_window(mil_rewriter *r, mil_overrides *overrides, const mil_op *op,
                            const mil_window *window) {
    mil_graph *graph = r->site.graph;
    size_t count = window->count;
    int64_t kernel[MIL_MAX_SPATIAL_AXES], strides[MIL_MAX_SPATIAL_AXES];
    int64_t dilations[MIL_MAX_SPATIAL_AXES], pad[2 * MIL_MAX_SPATIAL_AXES];
    for (size_t i = 0; i < count; i++) {
        const mil_window_axis *axis = &window->axes[i];
        kernel[i] = axis->kernel;
        strides[i] = axis->stride;
        dilations[i] = axis->kernel > 1 ? axis->dilation : 1;
        pad[2 * i] = axis->pad_before;
        pad[2 * i + 1] = axis->pad_after;
    }
    mil_override(r, overrides, MIL_ARG_strides, mil_graph_ints(graph, strides, count));
    mil_override(r, overrides, MIL_ARG_pad_type, mil_graph_string(graph, "custom"));
    mil_override(r, overrides, MIL_ARG_pad, mil_graph_ints(graph, pad, 2 * count));
    if (mil_op_argument(op, MIL_ARG_kernel_sizes)) {
        mil_override(r, overrides, MIL_ARG_kernel_sizes, mil_graph_ints(graph, kernel, count));
        mil_override(r, overrides, MIL_ARG_ceil_mode, mil_make_flag(r, false));
    } else {
        mil_override(r, overrides, MIL_ARG_dilations, mil_graph_ints(graph, dilations, count));
        mil_override(r, overrides, MIL_ARG_output_shape, (mil_operand){0});
    }
}

mil_operand mil_make_windowed(mil_rewriter *r, const mil_op *op, mil_overrides *overrides,
                              const mil_window *window) {
    mil_window used = *window;
    if (mil_op_kind_of(op) == MIL_OP_conv_transpose)
        for (mil_window_axis *axis = used.axes; axis < used.axes + used.count; axis++)
            axis->pad_before = axis->pad_after = mil_smaller(axis->pad_before, axis->pad_after);
    override_window(r, overrides, op, &used);
    mil_operand y = mil_make_variant(r, op, overrides);
    for (uint32_t i = 0; i < used.count; i++) {
        int64_t before = window->axes[i].pad_before - used.axes[i].pad_before;
        int64_t after = window->axes[i].pad_after - used.axes[i].pad_after;
        y = mil_make_slice(r, y, 2 + i, before, mil_value_type(y)->dims[2 + i] - before - after);
    }
    return y;
}

bool mil_known_window(mil_rewriter *r, mil_window *window) {
    const mil_type *x = mil_type_of(r->call, MIL_ARG_x);
    if (!mil_window_of(r->call, window))
        return false;
    for (uint32_t i = 0; i < window->count; i++) {
        mil_window_axis *axis = &window->axes[i];
        int64_t size = x->dims[2 + i];
        if (size < 1 || axis->kernel < 1 || axis->output < 1 || axis->pad_before < 0 ||
            axis->pad_after < 0 || mil_dim_multiply(axis->kernel, axis->dilation) > INT32_MAX)
            return false;
        if (mil_op_kind_of(r->call->op) == MIL_OP_conv_transpose)
            axis->pad_after = mil_window_reach(axis, size) - axis->pad_before - axis->output;
        else
            axis->pad_after = mil_larger(axis->pad_after, mil_window_reach(axis, axis->output) -
                                                              axis->pad_before - size);
    }
    return true;
}
