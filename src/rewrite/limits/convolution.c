// A `conv` whose kernel is too large, too widely dilated or 3-D. See kernel_fold.h.
#include "check/target/flow.h"
#include "rewrite/limits/kernel_fold.h"
#include "rewrite/limits/layout.h"
#include "rewrite/limits/sizes.h"
#include "rewrite/make.h"
#include "rewrite/rewrites.h"

// What is left of the window on an axis. Where that is folded, the input is padded beforehand.
static mil_window_axis folded_window(const mil_kernel_fold *fold, uint32_t i) {
    const mil_axis_fold *axis = &fold->axes[i];
    mil_window_axis old = fold->window.axes[i];
    if (!mil_is_folded(axis))
        return old;
    return (mil_window_axis){axis->taps, old.stride / axis->phases, old.dilation,
                             .output = old.output};
}

static int64_t padded_length(const mil_kernel_fold *fold, uint32_t i) {
    mil_window_axis window = folded_window(fold, i);
    window.kernel *= fold->axes[i].copies;
    return mil_window_reach(&window, window.output) * fold->axes[i].phases;
}

static bool plan_conv(const mil_rewriter *r, mil_kernel_fold *fold, bool flattens,
                      bool uses_phases) {
    fold->phases = fold->copies = 1;
    for (uint32_t i = 0; i < fold->window.count; i++) {
        const mil_window_axis *axis = &fold->window.axes[i];
        int64_t most = flattens && !i ? 1 : mil_most_taps(r, &fold->window, i), phases = 1;
        if (uses_phases && axis->dilation == 1 &&
            (axis->kernel > most || (axis->kernel == axis->stride && !flattens)))
            phases = fold->takes_zeros && axis->stride <= axis->kernel
                         ? axis->stride
                         : mil_gcd(axis->stride, axis->kernel);
        mil_plan_axis_fold(fold, i, phases, 1, most);
        if (mil_is_folded(&fold->axes[i]) &&
            (padded_length(fold, i) <= axis->pad_before ||
             !mil_axis_may_grow(r, fold->x->dims[2 + i], padded_length(fold, i))))
            return false;
    }
    int64_t growth = mil_dim_multiply(fold->phases, fold->copies);
    int64_t depth = mil_dim_multiply(fold->weight->dims[1], growth);
    int64_t items =
        mil_larger(fold->copies > 1 ? fold->groups : 1, flattens ? fold->window.axes[0].output : 1);
    return (growth > 1 || flattens) &&
           depth <= mil_safe_size(&r->site.target, MIL_LIMIT_conv_channels) &&
           mil_fold_fits(r, fold, depth * fold->groups, mil_dim_multiply(fold->x->dims[0], items));
}

static mil_operand phases_to_channels(mil_rewriter *r, const mil_kernel_fold *fold, mil_operand x) {
    int64_t phases = fold->axes[0].phases;
    if (fold->window.count == 2 && phases > 1 && phases == fold->axes[1].phases &&
        r->site.op->opset >= MIL_IOS16)
        return MIL_MAKE(r, pixel_unshuffle, {MIL_ARG_x, x},
                        {MIL_ARG_downscale_factor,
                         mil_graph_scalar(r->site.graph, MIL_UINT32, (double)phases)});
    for (uint32_t i = 0; i < fold->window.count; i++)
        x = mil_make_space_to_depth(r, x, 2 + i, fold->axes[i].phases);
    return x;
}

static mil_operand folded_input(mil_rewriter *r, const mil_kernel_fold *fold, mil_operand x) {
    for (uint32_t i = 0; i < fold->window.count; i++)
        if (mil_is_folded(&fold->axes[i]))
            x = mil_make_padded(r, x, 2 + i, fold->window.axes[i].pad_before,
                                padded_length(fold, i));
    x = phases_to_channels(r, fold, x);
    for (uint32_t i = 0; i < fold->window.count; i++) {
        mil_window_axis window = folded_window(fold, i);
        x = mil_make_shifted_copies(
            r, x,
            &(mil_shifts){2 + i, fold->axes[i].copies, 0, window.kernel * window.dilation,
                          mil_window_reach(&window, window.output), fold->groups});
    }
    return x;
}

// A run-time weight is folded as an input would be under which the kernel fits just once.
static mil_operand folded_weight(mil_rewriter *r, const mil_kernel_fold *fold, bool flattens) {
    const int64_t *dims = fold->weight->dims;
    if (mil_operand_is_constant(mil_op_operand(r->site.op, MIL_ARG_weight)))
        return mil_folded_constant(r, fold, dims[0], dims[1] * fold->phases * fold->copies,
                                   flattens);
    mil_kernel_fold once = *fold;
    once.groups = 1;
    for (uint32_t i = 0; i < once.window.count; i++)
        once.window.axes[i] = (mil_window_axis){fold->window.axes[i].kernel, 1, 1, .output = 1};
    return folded_input(r, &once, mil_argument_of(r, MIL_ARG_weight));
}

// Takes the first spatial axis, on which the kernel is 1, out of the window and into the batch.
static mil_operand planes_to_batch(mil_rewriter *r, mil_operand x, mil_window *window) {
    const mil_window_axis depth = window->axes[0];
    x = mil_make_padded(r, x, 2, depth.pad_before, depth.output * depth.stride);
    const int64_t *dims = mil_value_type(x)->dims;
    if (depth.stride > 1) {
        x = MIL_RESHAPE(r, x, dims[0], dims[1], depth.output, depth.stride * dims[3], dims[4]);
        x = mil_make_slice(r, x, 3, 0, dims[3]);
    }
    *window = (mil_window){2, {window->axes[1], window->axes[2]}};
    return MIL_RESHAPE(r, mil_make_swap(r, x, 1, 2), mil_dim_multiply(dims[0], depth.output),
                       dims[1], dims[3], dims[4]);
}

static mil_operand planes_from_batch(mil_rewriter *r, mil_operand y) {
    const int64_t *dims = r->result->dims;
    return mil_make_swap(r, MIL_RESHAPE(r, y, dims[0], dims[2], dims[1], dims[3], dims[4]), 1, 2);
}

static bool must_flatten(const mil_rewriter *r, const mil_kernel_fold *fold) {
    const mil_target *target = &r->site.target;
    mil_record record = mil_record_of(target, MIL_FORM_3d_conv);
    return fold->window.count == 3 && mil_is_contested(target, MIL_FORM_3d_conv) &&
           mil_record_severity(target, &record) != MIL_NOTE;
}

// A weight that is not constant needs a batch of 1.
static bool can_flatten(const mil_rewriter *r, const mil_kernel_fold *fold) {
    const mil_window_axis *depth = &fold->window.axes[0];
    return mil_operand_is_constant(mil_op_operand(r->site.op, MIL_ARG_weight)) &&
           depth->pad_before < depth->output * depth->stride;
}

void mil_rewrite_large_kernel(mil_rewriter *r) {
    mil_kernel_fold fold;
    if (!mil_start_kernel_fold(r, &fold))
        return;
    bool flattens = must_flatten(r, &fold);
    if ((flattens && !can_flatten(r, &fold)) ||
        (!plan_conv(r, &fold, flattens, true) && !plan_conv(r, &fold, flattens, false)) ||
        !mil_offer(r,
                   flattens ? "writes it as one 2-D `conv`, with the planes as its batch"
                            : "moves taps of the kernel into the channels",
                   NULL))
        return;
    mil_window window = fold.window;
    for (uint32_t i = 0; i < window.count; i++)
        window.axes[i] = folded_window(&fold, i);
    mil_operand x = folded_input(r, &fold, mil_argument_of(r, MIL_ARG_x));
    mil_overrides changes = {0};
    mil_override(r, &changes, MIL_ARG_x, flattens ? planes_to_batch(r, x, &window) : x);
    mil_override(r, &changes, MIL_ARG_weight, folded_weight(r, &fold, flattens));
    mil_operand y = mil_make_windowed(r, r->site.op, &changes, &window);
    mil_replace(r, flattens ? planes_from_batch(r, y) : y);
}
