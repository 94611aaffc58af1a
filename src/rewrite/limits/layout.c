#include "rewrite/limits/layout.h"

#include "rewrite/limits/sizes.h"
#include "rewrite/make.h"

mil_operand mil_make_swap(mil_rewriter *r, mil_operand x, uint32_t axis, uint32_t other) {
    if (axis == other)
        return x;
    uint32_t rank = mil_value_type(x)->rank;
    int64_t perm[MIL_MAX_RANK];
    for (uint32_t i = 0; i < rank; i++)
        perm[i] = i == axis ? other : i == other ? axis : i;
    return MIL_MAKE(r, transpose, {MIL_ARG_x, x},
                    {MIL_ARG_perm, mil_graph_ints(r->site.graph, perm, rank)});
}

mil_operand mil_make_concat(mil_rewriter *r, const mil_operand *values, size_t count,
                            uint32_t axis) {
    if (count == 1)
        return values[0];
    mil_named_operand *operands = MIL_NEW(r->arena, mil_named_operand, count + 1);
    for (size_t i = 0; i < count; i++)
        operands[i] = (mil_named_operand){MIL_ARG_values, values[i]};
    operands[count] =
        (mil_named_operand){MIL_ARG_axis, mil_graph_scalar(r->site.graph, MIL_INT32, axis)};
    return mil_insert(&r->at, MIL_OP_concat, operands, count + 1);
}

mil_operand mil_make_padded(mil_rewriter *r, mil_operand x, uint32_t axis, int64_t before,
                            int64_t length) {
    const mil_type *type = mil_value_type(x);
    int64_t kept = mil_smaller(type->dims[axis], length - before), pad[2 * MIL_MAX_RANK] = {0};
    x = mil_make_slice(r, x, axis, 0, kept);
    if (kept == length)
        return x;
    pad[2 * (size_t)axis] = before;
    pad[2 * axis + 1] = length - before - kept;
    return MIL_MAKE(r, pad, {MIL_ARG_x, x}, {MIL_ARG_constant_val, mil_make_number(r, x, 0)},
                    {MIL_ARG_pad, mil_graph_ints(r->site.graph, pad, 2 * (size_t)type->rank)});
}

mil_operand mil_make_exchange(mil_rewriter *r, mil_operand x, const int64_t sizes[static 4]) {
    if (sizes[1] == 1 || sizes[2] == 1)
        return x;
    return mil_make_swap(r, mil_make_reshape(r, x, sizes, sizes[3] > 1 ? 4 : 3), 1, 2);
}

mil_operand mil_make_space_to_depth(mil_rewriter *r, mil_operand x, uint32_t axis, int64_t phases) {
    mil_shape shape = {0};
    mil_shape_of(&shape, mil_value_type(x));
    shape.dims[axis] /= phases;
    int64_t sizes[] = {mil_dims_product(shape.dims, 2), mil_dims_product(shape.dims + 2, axis - 1),
                       phases, mil_dims_product(shape.dims + axis + 1, shape.rank - axis - 1)};
    shape.dims[1] *= phases;
    return mil_make_reshape(r, mil_make_exchange(r, x, sizes), shape.dims, shape.rank);
}

mil_operand mil_make_depth_to_space(mil_rewriter *r, mil_operand x, uint32_t axis, int64_t phases) {
    mil_shape shape = {0};
    mil_shape_of(&shape, mil_value_type(x));
    shape.dims[1] /= phases;
    int64_t sizes[] = {mil_dims_product(shape.dims, 2), phases,
                       mil_dims_product(shape.dims + 2, axis - 1),
                       mil_dims_product(shape.dims + axis + 1, shape.rank - axis - 1)};
    shape.dims[axis] *= phases;
    return mil_make_reshape(r, mil_make_exchange(r, x, sizes), shape.dims, shape.rank);
}

// Each group is an item of the batch meanwhile, so that a plain `concat` will do.
mil_operand mil_make_shifted_copies(mil_rewriter *r, mil_operand x, const mil_shifts *shifts) {
    if (shifts->count == 1)
        return x;
    mil_shape shape = {0};
    mil_shape_of(&shape, mil_value_type(x));
    mil_shape grouped = shape;
    grouped.dims[0] = mil_dim_multiply(shape.dims[0], shifts->groups);
    grouped.dims[1] /= shifts->groups;
    x = mil_make_reshape(r, x, grouped.dims, grouped.rank);
    mil_operand *copies = MIL_NEW(r->arena, mil_operand, (size_t)shifts->count);
    for (int64_t i = 0; i < shifts->count; i++)
        copies[i] =
            mil_make_slice(r, x, shifts->axis, shifts->first + i * shifts->step, shifts->length);
    shape.dims[1] *= shifts->count;
    shape.dims[shifts->axis] = shifts->length;
    return mil_make_reshape(r, mil_make_concat(r, copies, (size_t)shifts->count, 1), shape.dims,
                            shape.rank);
}
