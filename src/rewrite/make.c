#include "rewrite/make.h"

#include "evidence/record.h"

mil_operand mil_make_number(mil_rewriter *r, mil_operand like, double number) {
    return mil_graph_scalar(r->site.graph, mil_value_type(like)->dtype, number);
}

mil_operand mil_make_flag(mil_rewriter *r, bool flag) {
    return mil_graph_scalar(r->site.graph, MIL_BOOL, flag);
}

mil_operand mil_make_unary(mil_rewriter *r, mil_op_kind kind, mil_operand x) {
    return mil_insert(&r->at, kind, &(mil_named_operand){MIL_ARG_x, x}, 1);
}

mil_operand mil_make_binary(mil_rewriter *r, mil_op_kind kind, mil_operand x, mil_operand y) {
    return mil_insert(&r->at, kind, (mil_named_operand[]){{MIL_ARG_x, x}, {MIL_ARG_y, y}}, 2);
}

mil_operand mil_make_with_number(mil_rewriter *r, mil_op_kind kind, mil_operand x, double y) {
    return mil_make_binary(r, kind, x, mil_make_number(r, x, y));
}

mil_operand mil_make_log(mil_rewriter *r, mil_operand x) {
    return MIL_MAKE(r, log, {MIL_ARG_x, x}, {MIL_ARG_epsilon, mil_make_number(r, x, 0)});
}

// What the sum rounds away is added after the logarithm, whose slope there is about 1.
mil_operand mil_make_softplus_tail(mil_rewriter *r, mil_operand x) {
    mil_operand falling = mil_make_with_number(r, MIL_OP_mul, mil_make_unary(r, MIL_OP_abs, x), -1);
    mil_operand small = mil_make_unary(r, MIL_OP_exp, falling);
    mil_operand sum = mil_make_with_number(r, MIL_OP_add, small, 1);
    mil_operand kept = mil_make_with_number(r, MIL_OP_sub, sum, 1);
    mil_operand lost = mil_make_binary(r, MIL_OP_sub, small, kept);
    return mil_make_binary(r, MIL_OP_add, mil_make_log(r, sum), lost);
}

mil_operand mil_make_cast(mil_rewriter *r, mil_operand x, mil_dtype dtype) {
    return MIL_MAKE(r, cast, {MIL_ARG_x, x},
                    {MIL_ARG_dtype, mil_graph_string(r->site.graph, mil_dtype_name(dtype))});
}

mil_operand mil_make_select(mil_rewriter *r, mil_operand condition, mil_operand a, mil_operand b) {
    return MIL_MAKE(r, select, {MIL_ARG_cond, condition}, {MIL_ARG_a, a}, {MIL_ARG_b, b});
}

mil_operand mil_make_matmul(mil_rewriter *r, mil_operand x, bool transpose_x, mil_operand y,
                            bool transpose_y) {
    return MIL_MAKE(r, matmul, {MIL_ARG_x, x}, {MIL_ARG_y, y},
                    {MIL_ARG_transpose_x, mil_make_flag(r, transpose_x)},
                    {MIL_ARG_transpose_y, mil_make_flag(r, transpose_y)});
}

mil_operand mil_make_reduction(mil_rewriter *r, mil_op_kind kind, mil_operand x,
                               const mil_ints *axes) {
    mil_named_operand operands[] = {
        {MIL_ARG_x, x},
        {MIL_ARG_axes, mil_graph_ints(r->site.graph, axes->items, axes->count)},
        {MIL_ARG_keep_dims, mil_make_flag(r, true)},
    };
    return mil_insert(&r->at, kind, operands, MIL_COUNT(operands));
}

// The size of an unknown axis is written -1, which takes all of it.
static mil_operand plain_slice(mil_rewriter *r, mil_operand x, uint32_t axis, int64_t first,
                               int64_t count) {
    mil_shape size;
    mil_shape_of(&size, mil_value_type(x));
    int64_t begin[MIL_MAX_RANK] = {0};
    begin[axis] = first;
    size.dims[axis] = count;
    return MIL_MAKE(r, slice_by_size, {MIL_ARG_x, x},
                    {MIL_ARG_begin, mil_graph_ints(r->site.graph, begin, size.rank)},
                    {MIL_ARG_size, mil_graph_ints(r->site.graph, size.dims, size.rank)});
}

mil_operand mil_make_swapped(mil_rewriter *r, mil_operand x) {
    uint32_t rank = mil_value_type(x)->rank;
    int64_t perm[MIL_MAX_RANK];
    for (uint32_t axis = 0; axis < rank; axis++)
        perm[axis] = axis + 2 < rank ? axis : 2 * rank - 3 - axis;
    return MIL_MAKE(r, transpose, {MIL_ARG_x, x},
                    {MIL_ARG_perm, mil_graph_ints(r->site.graph, perm, rank)});
}

// A vector becomes a column.
static mil_operand transposed(mil_rewriter *r, mil_operand x) {
    for (size_t i = 0; i < r->transpositions.count; i++)
        if (x.variable && r->transpositions.items[i].value == x.variable)
            return r->transpositions.items[i].transposed;
    const mil_type *type = mil_value_type(x);
    mil_operand made = type->rank > 1 ? mil_make_swapped(r, x)
                                      : mil_make_reshape(r, x, (int64_t[]){type->dims[0], 1}, 2);
    MIL_PUSH(r->arena, r->transpositions, (mil_transposition){x.variable, made});
    return made;
}

bool mil_slice_may_saturate(const mil_rewriter *r, const mil_type *x, uint32_t axis,
                            int64_t first) {
    if (!first || axis + 1 < x->rank || x->dtype != MIL_FP16)
        return false;
    mil_record record = mil_record_at(&r->site.target, MIL_LIMIT_sliced_value, MIL_FP16_LARGEST);
    return record.stated[MIL_SUPPORT_WRONG] & mil_target_chips(&r->site.target);
}

mil_operand mil_make_slice(mil_rewriter *r, mil_operand x, uint32_t axis, int64_t first,
                           int64_t count) {
    const mil_type *type = mil_value_type(x);
    if (count == type->dims[axis])
        return x;
    if (!mil_slice_may_saturate(r, type, axis, first))
        return plain_slice(r, x, axis, first, count);
    mil_operand rows = plain_slice(r, transposed(r, x), axis ? axis - 1 : 0, first, count);
    return axis ? mil_make_swapped(r, rows) : mil_make_reshape(r, rows, &count, 1);
}

bool mil_has_dims(const mil_type *type, const int64_t *dims, uint32_t rank) {
    return mil_type_has_rank(type) &&
           mil_type_equal(type, &(mil_type){.dtype = type->dtype, .rank = rank, .dims = dims});
}

mil_operand mil_make_reshape(mil_rewriter *r, mil_operand x, const int64_t *dims, uint32_t rank) {
    if (mil_has_dims(mil_value_type(x), dims, rank))
        return x;
    if (!rank)
        return mil_make_unary(r, MIL_OP_squeeze, x);
    return MIL_MAKE(r, reshape, {MIL_ARG_x, x},
                    {MIL_ARG_shape, mil_graph_ints(r->site.graph, dims, rank)});
}

bool mil_can_reshape(const mil_type *type, const int64_t *dims, uint32_t rank) {
    uint32_t unknown = 0;
    for (uint32_t axis = 0; axis < rank; axis++)
        unknown += dims[axis] < 0;
    return unknown <= 1 || mil_has_dims(type, dims, rank);
}

bool mil_reduced_axes(mil_rewriter *r, mil_ints *axes) {
    uint32_t rank = mil_type_of(r->call, MIL_ARG_x)->rank;
    uint64_t set;
    if (mil_given(r->call, MIL_ARG_axes))
        return mil_axes_of(r->call, MIL_ARG_axes, rank, axes, &set) && axes->count;
    for (axes->count = 0; axes->count < rank; axes->count++)
        axes->items[axes->count] = axes->count;
    return axes->count;
}

int64_t mil_reduced_count(const mil_type *x, const mil_ints *axes) {
    int64_t count = 1;
    for (uint32_t i = 0; i < axes->count; i++)
        count = mil_dim_multiply(count, x->dims[axes->items[i]]);
    return count;
}

void mil_replace_reduction(mil_rewriter *r, mil_operand value, const mil_ints *axes) {
    if (r->result->rank < mil_value_type(value)->rank)
        value = MIL_MAKE(r, squeeze, {MIL_ARG_x, value},
                         {MIL_ARG_axes, mil_graph_ints(r->site.graph, axes->items, axes->count)});
    mil_replace(r, value);
}

enum { LONGEST_WRITTEN_RAMP = 64 };

// 0, `step`, 2 `step` and so on, along the first axis.
static mil_operand multiples(mil_rewriter *r, int64_t step, const int64_t *dims, uint32_t rank) {
    int64_t numbers[LONGEST_WRITTEN_RAMP];
    for (int64_t i = 0; i < dims[0]; i++)
        numbers[i] = i * step;
    const mil_type *type = mil_tensor_type(mil_graph_types(r->site.graph), MIL_FP16, rank, dims);
    return mil_graph_int_tensor(r->site.graph, type, numbers);
}

// Since h13 lacks `range_1d`, a long one is the outer sum of two short ones.
mil_operand mil_make_ramp(mil_rewriter *r, int64_t length, uint32_t inner_rank) {
    mil_shape shape = {1, {length}};
    while (shape.rank <= inner_rank)
        mil_shape_push(&shape, 1);
    if (length <= LONGEST_WRITTEN_RAMP)
        return multiples(r, 1, shape.dims, shape.rank);
    int64_t width = LONGEST_WRITTEN_RAMP, height = mil_dim_divide_up(length, width);
    mil_operand grid = mil_make_binary(
        r, MIL_OP_add, multiples(r, width, (int64_t[]){height, 1}, 2), multiples(r, 1, &width, 1));
    shape.dims[0] = height * width;
    return mil_make_slice(r, mil_make_reshape(r, grid, shape.dims, shape.rank), 0, 0, length);
}

// `select`, since a product with the mask would turn an infinity outside the band into NaN.
mil_operand mil_make_banded(mil_rewriter *r, mil_operand x, const mil_band *band) {
    bool cuts_below = band->lowest > 1 - band->rows, cuts_above = band->highest < band->columns - 1;
    if (!cuts_below && !cuts_above)
        return x;
    mil_operand rows = mil_make_ramp(r, band->rows, band->inner_rank + 1),
                zero = mil_make_number(r, x, 0);
    mil_operand offset =
        mil_make_binary(r, MIL_OP_sub, mil_make_ramp(r, band->columns, band->inner_rank), rows);
    if (cuts_below)
        x = mil_make_select(
            r, mil_make_with_number(r, MIL_OP_greater_equal, offset, (double)band->lowest), x,
            zero);
    if (cuts_above)
        x = mil_make_select(
            r, mil_make_with_number(r, MIL_OP_less_equal, offset, (double)band->highest), x, zero);
    return x;
}
