#include "rewrite/limits/kernel_fold.h"

#include "check/target/flow.h"
#include "rewrite/limits/constants.h"
#include "rewrite/limits/sizes.h"
#include "rewrite/splice.h"

bool mil_start_kernel_fold(mil_rewriter *r, mil_kernel_fold *fold) {
    const mil_operand *weight = mil_op_operand(r->site.op, MIL_ARG_weight);
    bool is_constant = mil_operand_is_constant(weight);
    *fold = (mil_kernel_fold){.x = mil_type_of(r->call, MIL_ARG_x),
                              .weight = mil_type_of(r->call, MIL_ARG_weight),
                              .phases = 1,
                              .copies = 1,
                              .takes_zeros = !is_constant || mil_is_plain_constant(weight)};
    return fold->x && fold->x->dims[1] > 0 && mil_type_elements(fold->weight) > 0 &&
           mil_int_of(r->call, MIL_ARG_groups, &fold->groups) &&
           mil_known_window(r, &fold->window) && (!is_constant || mil_can_rearrange_rows(weight));
}

int64_t mil_most_taps(const mil_rewriter *r, const mil_window *window, uint32_t i) {
    const mil_target *target = &r->site.target;
    int64_t most = mil_safe_size(target, MIL_LIMIT_kernel_height);
    if (i + 1 == window->count)
        most = mil_smaller(most, mil_safe_size(target, MIL_LIMIT_kernel_width));
    if (mil_op_kind_of(r->site.op) == MIL_OP_conv &&
        window->axes[i].dilation > mil_safe_size(target, MIL_LIMIT_dilation))
        most = mil_smaller(most, MIL_ANE_LONG_KERNEL - 1);
    return mil_larger(most, 1);
}

void mil_plan_axis_fold(mil_kernel_fold *fold, uint32_t i, int64_t phases, int64_t spacing,
                        int64_t most) {
    int64_t taps = mil_dim_divide_up((fold->window.axes[i].kernel - 1) * spacing + 1, phases);
    int64_t copies =
        fold->takes_zeros ? mil_dim_divide_up(taps, most) : taps / mil_largest_divisor(taps, most);
    fold->axes[i] = (mil_axis_fold){phases, copies, mil_dim_divide_up(taps, copies), spacing};
    fold->phases = mil_dim_multiply(fold->phases, phases);
    fold->copies = mil_dim_multiply(fold->copies, copies);
}

static int64_t take_digit(int64_t *number, int64_t base) {
    int64_t digit = *number % base;
    *number /= base;
    return digit;
}

// The place in an old row of the weight of what is at `place` in a new one.
static int64_t old_place(const mil_kernel_fold *fold, int64_t place) {
    const mil_axis_fold *axes = fold->axes;
    uint32_t count = fold->window.count;
    int64_t taps[MIL_MAX_SPATIAL_AXES];
    for (uint32_t i = count; i--;)
        taps[i] = take_digit(&place, axes[i].taps) * axes[i].phases;
    for (uint32_t i = count; i--;)
        taps[i] += take_digit(&place, axes[i].phases);
    int64_t old = take_digit(&place, fold->weight->dims[1]);
    for (uint32_t i = 0; i < count; i++) {
        int64_t tap = taps[i] + take_digit(&place, axes[i].copies) * axes[i].taps * axes[i].phases;
        int64_t size = fold->window.axes[i].kernel;
        if (tap % axes[i].spacing || tap / axes[i].spacing >= size)
            return MIL_ZERO_PLACE;
        old = old * size + tap / axes[i].spacing;
    }
    return old;
}

mil_operand mil_folded_constant(mil_rewriter *r, const mil_kernel_fold *fold, int64_t rows,
                                int64_t columns, uint32_t dropped) {
    mil_shape shape = {2, {rows, columns}};
    for (uint32_t i = dropped; i < fold->window.count; i++)
        mil_shape_push(&shape, fold->axes[i].taps);
    int64_t count = mil_dims_product(shape.dims, shape.rank) / fold->weight->dims[0];
    int64_t *places = MIL_NEW(r->arena, int64_t, (size_t)count);
    for (int64_t place = 0; place < count; place++)
        places[place] = old_place(fold, place);
    return mil_rearrange_rows(r, mil_parameter_of(r->site.op, MIL_ARG_weight), places, &shape);
}

bool mil_fold_fits(const mil_rewriter *r, const mil_kernel_fold *fold, int64_t channels,
                   int64_t batch) {
    enum { MOST_GROWTH = 16 };
    int64_t longest = mil_longest_axis(&r->site.target), taps = 1, old_taps = 1;
    for (uint32_t i = 0; i < fold->window.count; i++) {
        taps *= fold->axes[i].taps;
        old_taps *= fold->window.axes[i].kernel;
    }
    return fold->copies <= MIL_MOST_SEGMENTS && channels <= longest && batch <= longest &&
           mil_dim_multiply(fold->phases, fold->copies * taps) <= MOST_GROWTH * old_taps;
}

bool mil_axis_may_grow(const mil_rewriter *r, int64_t from, int64_t to) {
    int64_t longest = mil_longest_axis(&r->site.target);
    return to < INT32_MAX && (to <= longest || from > longest);
}
