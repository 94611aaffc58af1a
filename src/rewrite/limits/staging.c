#include "rewrite/limits/staging.h"

#include "ops/query.h"
#include "rewrite/limits/layout.h"
#include "rewrite/limits/sizes.h"
#include "rewrite/make.h"

enum { CHANNELS = 1, HEIGHT, WIDTH };

// A tensor is staged by a reshape, after which axis `swapped` changes places with the channels.
typedef struct {
    mil_shape shape;
    uint32_t swapped;
    int64_t unit; // how much of the long axis one channel holds
} staged_form;

static staged_form form_of(mil_staging staging, const mil_shape *shape, uint32_t axis,
                           const mil_partition_of_axis *parts) {
    int64_t outer = mil_dims_product(shape->dims, axis), length = shape->dims[axis];
    int64_t inner = mil_dims_product(shape->dims + axis + 1, shape->rank - axis - 1);
    int64_t row = parts->row_length;
    if (staging == MIL_STAGING_TRANSPOSED)
        return inner == 1 ? (staged_form){{4, {1, outer, 1, length}}, WIDTH, 1}
                          : (staged_form){{4, {1, outer, length, inner}}, HEIGHT, 1};
    return inner == 1 ? (staged_form){{4, {outer, length / row, 1, row}}, CHANNELS, row}
                      : (staged_form){{4, {outer, length / row, row, inner}}, CHANNELS, row};
}

static mil_shape shape_of(const mil_type *type) {
    mil_shape shape = {0};
    mil_shape_of(&shape, type);
    return shape;
}

static bool fits(const mil_target *target, staged_form form) {
    static const mil_construct limits[] = {MIL_LIMIT_batch, MIL_LIMIT_channels, MIL_LIMIT_height,
                                           MIL_LIMIT_width};
    for (uint32_t i = 0; i < MIL_COUNT(limits); i++) {
        uint32_t from = i == CHANNELS ? form.swapped : i == form.swapped ? CHANNELS : i;
        if (form.shape.dims[from] > mil_largest_size(target, limits[i]))
            return false;
    }
    return true;
}

// `reshape` can work out one.
static uint32_t unknown_sizes(const mil_type *type) {
    uint32_t count = 0;
    for (uint32_t axis = 0; axis < type->rank; axis++)
        count += type->dims[axis] < 0;
    return count;
}

mil_staging mil_choose_staging(const mil_target *target, const mil_type *whole, uint32_t axis,
                               const mil_partition_of_axis *parts) {
    mil_shape shape = shape_of(whole);
    if (whole->dtype == MIL_FP32 || whole->dtype == MIL_INT32 || unknown_sizes(whole) > 1)
        return MIL_STAGING_NONE;
    if (fits(target, form_of(MIL_STAGING_TRANSPOSED, &shape, axis, parts)))
        return MIL_STAGING_TRANSPOSED;
    return fits(target, form_of(MIL_STAGING_ROWS, &shape, axis, parts)) ? MIL_STAGING_ROWS
                                                                        : MIL_STAGING_NONE;
}

static mil_operand staged(mil_rewriter *r, mil_operand x, staged_form form) {
    x = mil_make_reshape(r, x, form.shape.dims, form.shape.rank);
    return mil_make_swap(r, x, CHANNELS, form.swapped);
}

static mil_operand unstaged(mil_rewriter *r, mil_operand x, staged_form form,
                            const mil_shape *shape) {
    return mil_make_reshape(r, mil_make_swap(r, x, CHANNELS, form.swapped), shape->dims,
                            shape->rank);
}

mil_operand *mil_cut_into_pieces(mil_rewriter *r, mil_operand whole, uint32_t axis,
                                 const mil_partition_of_axis *parts) {
    const mil_target *target = &r->site.target;
    const mil_op *producer = mil_operand_producer(&whole);
    mil_shape shape = shape_of(mil_value_type(whole));
    mil_staging staging = mil_choose_staging(target, mil_value_type(whole), axis, parts);
    // An axis that a reshape makes need not be made at all.
    if (mil_op_kind_of(producer) == MIL_OP_reshape &&
        fits(target, form_of(MIL_STAGING_ROWS, &shape, axis, parts))) {
        whole = *mil_op_operand(producer, MIL_ARG_x);
        staging = MIL_STAGING_ROWS;
    }
    staged_form form = form_of(staging, &shape, axis, parts);
    mil_operand all = staged(r, whole, form);
    mil_operand *pieces = MIL_NEW(r->arena, mil_operand, (size_t)parts->count);
    for (int64_t i = 0; i < parts->count; i++) {
        shape.dims[axis] = mil_piece_length(parts, i);
        mil_operand some = mil_make_slice(r, all, CHANNELS, mil_piece_start(parts, i) / form.unit,
                                          shape.dims[axis] / form.unit);
        pieces[i] = unstaged(r, some, form, &shape);
    }
    return pieces;
}

mil_operand mil_join_pieces(mil_rewriter *r, const mil_operand *pieces, const mil_type *whole,
                            uint32_t axis, const mil_partition_of_axis *parts) {
    mil_staging staging = mil_choose_staging(&r->site.target, whole, axis, parts);
    mil_operand *channels = MIL_NEW(r->arena, mil_operand, (size_t)parts->count);
    for (int64_t i = 0; i < parts->count; i++) {
        mil_shape piece = shape_of(mil_value_type(pieces[i]));
        channels[i] = staged(r, pieces[i], form_of(staging, &piece, axis, parts));
    }
    mil_shape shape = shape_of(whole);
    return unstaged(r, mil_make_concat(r, channels, (size_t)parts->count, CHANNELS),
                    form_of(staging, &shape, axis, parts), &shape);
}
