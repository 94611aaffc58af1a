#include "rewrite/limits/partition.h"

#include "rewrite/limits/layout.h"
#include "rewrite/limits/sizes.h"
#include "rewrite/make.h"

mil_partition_of_axis mil_partition_axis(int64_t length, int64_t most) {
    int64_t row_length = mil_largest_divisor(length, most), rows = length / row_length;
    return (mil_partition_of_axis){rows, row_length, mil_dim_divide_up(rows, most / row_length)};
}

static mil_shape as_rows(const mil_type *type, uint32_t axis, int64_t row_length) {
    int64_t outer = mil_dims_product(type->dims, axis), rows = type->dims[axis] / row_length;
    int64_t inner = mil_dims_product(type->dims + axis + 1, type->rank - axis - 1);
    return inner == 1 ? (mil_shape){4, {outer, rows, 1, row_length}}
                      : (mil_shape){4, {outer, rows, row_length, inner}};
}

static mil_operand make_rows(mil_rewriter *r, mil_operand x, uint32_t axis, int64_t row_length) {
    mil_shape shape = as_rows(mil_value_type(x), axis, row_length);
    return mil_make_reshape(r, x, shape.dims, shape.rank);
}

static uint32_t unknown_sizes(const mil_type *type) {
    uint32_t count = 0;
    for (uint32_t axis = 0; axis < type->rank; axis++)
        count += type->dims[axis] < 0;
    return count;
}

// `reshape` can work out one size.
bool mil_fits_as_rows(const mil_target *target, const mil_type *whole, uint32_t axis,
                      const mil_partition_of_axis *parts) {
    static const mil_construct limits[] = {MIL_LIMIT_batch, MIL_LIMIT_channels, MIL_LIMIT_height,
                                           MIL_LIMIT_width};
    mil_shape shape = as_rows(whole, axis, parts->row_length);
    for (size_t i = 0; i < MIL_COUNT(limits); i++)
        if (shape.dims[i] > mil_largest_size(target, limits[i]))
            return false;
    return whole->dtype != MIL_FP32 && whole->dtype != MIL_INT32 && unknown_sizes(whole) <= 1;
}

mil_operand *mil_cut_into_pieces(mil_rewriter *r, mil_operand whole, uint32_t axis,
                                 const mil_partition_of_axis *parts) {
    mil_operand rows = make_rows(r, whole, axis, parts->row_length);
    mil_operand *pieces = MIL_NEW(r->arena, mil_operand, (size_t)parts->count);
    mil_shape shape;
    mil_shape_of(&shape, mil_value_type(whole));
    for (int64_t i = 0; i < parts->count; i++) {
        shape.dims[axis] = mil_piece_length(parts, i);
        mil_operand some = mil_make_slice(r, rows, 1, mil_piece_start(parts, i) / parts->row_length,
                                          shape.dims[axis] / parts->row_length);
        pieces[i] = mil_make_reshape(r, some, shape.dims, shape.rank);
    }
    return pieces;
}

mil_operand mil_join_pieces(mil_rewriter *r, const mil_operand *pieces, const mil_type *whole,
                            uint32_t axis, const mil_partition_of_axis *parts) {
    mil_operand *rows = MIL_NEW(r->arena, mil_operand, (size_t)parts->count);
    for (int64_t i = 0; i < parts->count; i++)
        rows[i] = make_rows(r, pieces[i], axis, parts->row_length);
    return mil_make_reshape(r, mil_make_concat(r, rows, (size_t)parts->count, 1), whole->dims,
                            whole->rank);
}
