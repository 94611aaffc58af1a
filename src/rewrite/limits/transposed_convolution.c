// A `conv_transpose` whose kernel is too large; see kernel_fold.h. Here the phases are output
// channels, which are interleaved afterwards, so that what is left has a stride of 1.
#include <stdlib.h>

#include "check/target/flow.h"
#include "rewrite/limits/constants.h"
#include "rewrite/limits/kernel_fold.h"
#include "rewrite/limits/layout.h"
#include "rewrite/limits/sizes.h"
#include "rewrite/make.h"
#include "rewrite/rewrites.h"

// What is done on an axis before and after the op that is left.
typedef struct {
    mil_window_axis window;
    int64_t shift;   // from one copy to the next
    int64_t length;  // of each copy
    int64_t skipped; // at the start of the result, once the phases are interleaved
} axis_steps;

static axis_steps steps_on(const mil_kernel_fold *fold, uint32_t i) {
    const mil_axis_fold *axis = &fold->axes[i];
    mil_window_axis old = fold->window.axes[i];
    axis_steps steps = {old, .length = fold->x->dims[2 + i]};
    mil_window_axis *window = &steps.window;
    if (mil_is_folded(axis)) {
        steps.skipped = old.pad_before % axis->phases;
        *window = (mil_window_axis){
            .kernel = axis->taps,
            .stride = 1,
            .dilation = old.dilation / axis->spacing,
            .pad_before = old.pad_before / axis->phases,
            .output = mil_dim_divide_up(steps.skipped + old.output, axis->phases),
        };
        steps.shift = axis->taps * window->dilation;
        steps.length += (axis->copies - 1) * steps.shift;
    }
    // Where `output_shape` asks for more than the input reaches, zeros make it reach.
    int64_t end = window->pad_before + window->output;
    int64_t missing = mil_larger(end - mil_window_reach(window, steps.length), 0);
    steps.length += mil_dim_divide_up(missing, window->stride);
    window->pad_after = mil_window_reach(window, steps.length) - end;
    return steps;
}

static int64_t padded_length(const mil_kernel_fold *fold, uint32_t i) {
    axis_steps steps = steps_on(fold, i);
    return steps.length + (fold->axes[i].copies - 1) * steps.shift;
}

// Of the result, with what slices cut from its ends.
static int64_t uncut_length(const axis_steps *steps) {
    const mil_window_axis *window = &steps->window;
    return window->output + llabs(window->pad_before - window->pad_after);
}

static bool plan(const mil_rewriter *r, mil_kernel_fold *fold) {
    for (uint32_t i = 0; i < fold->window.count; i++) {
        const mil_window_axis *axis = &fold->window.axes[i];
        int64_t most = mil_most_taps(r, &fold->window, i);
        int64_t phases = axis->kernel > most ? axis->stride : 1;
        int64_t spacing = phases > 1 ? axis->dilation : 1;
        if (!fold->takes_zeros && (spacing > 1 || axis->kernel % phases))
            return false;
        mil_plan_axis_fold(fold, i, phases, spacing, most);
        axis_steps steps = steps_on(fold, i);
        if (!mil_axis_may_grow(r, fold->x->dims[2 + i], padded_length(fold, i)) ||
            !mil_axis_may_grow(r, axis->output, uncut_length(&steps) * phases))
            return false;
    }
    int64_t inputs = mil_dim_multiply(fold->x->dims[1], fold->copies);
    int64_t outputs = mil_dim_multiply(r->result->dims[1], fold->phases);
    return (fold->phases > 1 || fold->copies > 1) &&
           mil_fold_fits(r, fold, mil_larger(inputs, outputs),
                         mil_dim_multiply(fold->x->dims[0], fold->copies > 1 ? inputs : 1));
}

// Each copy is delayed by the taps of those before it. The copies of a channel lie next to each
// other, as the rows of the weight do.
static mil_operand delayed_copies(mil_rewriter *r, const mil_kernel_fold *fold, mil_operand x) {
    for (uint32_t i = fold->window.count; i--;) {
        axis_steps steps = steps_on(fold, i);
        int64_t copies = fold->axes[i].copies, delay = (copies - 1) * steps.shift;
        x = mil_make_padded(r, x, 2 + i, delay, padded_length(fold, i));
        x = mil_make_shifted_copies(r, x,
                                    &(mil_shifts){2 + i, copies, delay, -steps.shift, steps.length,
                                                  mil_value_type(x)->dims[1]});
    }
    return x;
}

static mil_operand bias_for_phases(mil_rewriter *r, mil_operand bias, int64_t phases) {
    mil_shape shape = {1, {mil_value_type(bias)->dims[0] * phases}};
    return mil_rearrange_rows(r, bias, MIL_NEW(r->arena, int64_t, (size_t)phases), &shape);
}

void mil_rewrite_large_transposed_kernel(mil_rewriter *r) {
    const mil_op *op = r->site.op;
    const mil_operand *bias = mil_op_operand(op, MIL_ARG_bias);
    mil_kernel_fold fold;
    if (!mil_operand_is_constant(mil_op_operand(op, MIL_ARG_weight)) ||
        (bias && !mil_can_rearrange_rows(bias)) || !mil_start_kernel_fold(r, &fold) ||
        !plan(r, &fold) || !mil_offer(r, "moves taps of the kernel into the channels", NULL))
        return;
    mil_window window = fold.window;
    for (uint32_t i = 0; i < window.count; i++)
        window.axes[i] = steps_on(&fold, i).window;
    const int64_t *dims = fold.weight->dims;
    mil_overrides changes = {0};
    mil_override(r, &changes, MIL_ARG_x, delayed_copies(r, &fold, mil_argument_of(r, MIL_ARG_x)));
    mil_override(r, &changes, MIL_ARG_weight,
                 mil_folded_constant(r, &fold, dims[0] * fold.copies, dims[1] * fold.phases, 0));
    if (bias && fold.phases > 1)
        mil_override(r, &changes, MIL_ARG_bias, bias_for_phases(r, *bias, fold.phases));
    mil_operand y = mil_make_windowed(r, op, &changes, &window);
    for (uint32_t i = window.count; i--;)
        y = mil_make_slice(r, mil_make_depth_to_space(r, y, 2 + i, fold.axes[i].phases), 2 + i,
                           steps_on(&fold, i).skipped, fold.window.axes[i].output);
    mil_replace(r, y);
}
