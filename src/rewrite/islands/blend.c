// `select`, since the product of a mask with an infinity in the cache would be NaN.
#include "rewrite/islands/blend.h"

#include "ops/query.h"
#include "rewrite/make.h"
#include "rewrite/splice.h"

typedef struct mil_mask_set {
    const mil_access *access;
    mil_operand *of_rows;   // if they are selected one by one; each broadcasts to the data
    mil_operand one_hot;    // otherwise fp16 [places, rows]
    mil_operand is_covered; // and for a write, bool [places, 1]
} mask_set;

// Positions

static mil_digits shaped(mil_rewriter *r, mil_digits p, const int64_t *dims, uint32_t rank) {
    p.low = mil_make_reshape(r, p.low, dims, rank);
    if (p.high.variable)
        p.high = mil_make_reshape(r, p.high, dims, rank);
    return p;
}

static mil_digits sliced(mil_rewriter *r, mil_digits p, uint32_t axis, int64_t index) {
    p.low = mil_make_slice(r, p.low, axis, index, 1);
    if (p.high.variable)
        p.high = mil_make_slice(r, p.high, axis, index, 1);
    return p;
}

static mil_operand add_where(mil_rewriter *r, mil_operand condition, mil_operand x, int64_t term) {
    if (!term)
        return x;
    return mil_make_select(r, condition, mil_make_with_number(r, MIL_OP_add, x, (double)term), x);
}

// The low digit need not carry: fp16 counts to twice the base.
static mil_digits counted_from_front(mil_rewriter *r, mil_digits p, int64_t length) {
    if (!p.may_be_negative)
        return p;
    mil_operand is_negative =
        mil_make_with_number(r, MIL_OP_less, p.high.variable ? p.high : p.low, 0);
    if (!p.high.variable)
        return (mil_digits){add_where(r, is_negative, p.low, length)};
    mil_operand low = add_where(r, is_negative, p.low, length % MIL_POSITION_BASE);
    return (mil_digits){low, add_where(r, is_negative, p.high, length / MIL_POSITION_BASE)};
}

// One digit of each index of a long axis. `counts` has rank 2, and is repeated to fill the grid.
static mil_operand digits_of_axis(mil_rewriter *r, mil_operand counts, const int64_t reps[2],
                                  int64_t length, uint32_t inner_rank) {
    mil_operand grid = MIL_MAKE(r, tile, {MIL_ARG_x, counts},
                                {MIL_ARG_reps, mil_graph_ints(r->site.graph, reps, 2)});
    mil_shape column = {1, {mil_type_elements(mil_value_type(grid))}};
    while (column.rank <= inner_rank)
        mil_shape_push(&column, 1);
    return mil_make_slice(r, mil_make_reshape(r, grid, column.dims, column.rank), 0, 0, length);
}

// The indices of an axis, as digits if the position has two.
static mil_digits indices_of_axis(mil_rewriter *r, mil_digits p, int64_t length,
                                  uint32_t inner_rank) {
    if (!p.high.variable)
        return (mil_digits){mil_make_ramp(r, length, inner_rank)};
    int64_t base = MIL_POSITION_BASE, blocks = mil_dim_divide_up(length, base);
    mil_operand row = mil_make_reshape(r, mil_make_ramp(r, base, 0), (int64_t[]){1, base}, 2);
    mil_operand lows = digits_of_axis(r, row, (int64_t[]){blocks, 1}, length, inner_rank);
    return (mil_digits){lows, digits_of_axis(r, mil_make_ramp(r, blocks, 1), (int64_t[]){1, base},
                                             length, inner_rank)};
}

mil_operand mil_make_from_digits(mil_rewriter *r, mil_digits p) {
    if (!p.high.variable)
        return p.low;
    mil_operand high = mil_make_with_number(r, MIL_OP_mul, p.high, MIL_POSITION_BASE);
    return mil_make_binary(r, MIL_OP_add, high, p.low);
}

// Each index of an axis less the position. It is exact up to 2048, and only grows beyond that.
static mil_operand offsets(mil_rewriter *r, const mil_access *a, mil_digits p, int64_t length,
                           uint32_t inner_rank) {
    mil_digits from = counted_from_front(r, p, length);
    mil_digits indices = indices_of_axis(r, p, length, inner_rank);
    mil_digits difference = {mil_make_binary(r, MIL_OP_sub, indices.low, from.low)};
    if (p.high.variable)
        difference.high = mil_make_binary(r, MIL_OP_sub, indices.high, from.high);
    mil_operand offset = mil_make_from_digits(r, difference);
    // A slice that would begin before its axis begins at 0.
    if (a->form == MIL_ACCESS_RUN && p.may_be_negative)
        return mil_make_binary(r, MIL_OP_minimum, offset, mil_make_from_digits(r, indices));
    return offset;
}

// Zero where every coordinate matches. With several, `p` is [depth, …].
static mil_operand distances(mil_rewriter *r, const mil_access *a, mil_digits p,
                             uint32_t inner_rank) {
    const int64_t *lengths = mil_operand_type(a->data)->dims + a->axis;
    if (a->depth == 1)
        return offsets(r, a, p, lengths[0], inner_rank);
    mil_operand sum = {0};
    for (uint32_t i = 0; i < a->depth; i++) {
        mil_operand offset =
            offsets(r, a, sliced(r, p, 0, i), lengths[i], inner_rank + a->depth - 1 - i);
        offset = mil_make_unary(r, MIL_OP_abs, offset);
        sum = i ? mil_make_binary(r, MIL_OP_add, sum, offset) : offset;
    }
    return sum;
}

// [1] for a run; for rows [rows], or [depth, rows].
static mil_digits arranged(mil_rewriter *r, const mil_access *a, mil_digits p) {
    int64_t count = mil_type_elements(mil_value_type(p.low));
    if (a->form == MIL_ACCESS_ELEMENTS)
        return p;
    if (a->depth > 1) {
        p = shaped(r, p, (int64_t[]){a->rows, a->depth}, 2);
        p.low = mil_make_swapped(r, p.low);
        p.high = p.high.variable ? mil_make_swapped(r, p.high) : p.high;
        return p;
    }
    p = shaped(r, p, &count, 1);
    return a->form == MIL_ACCESS_RUN ? sliced(r, p, 0, a->item) : p;
}

// Masks

static uint32_t inner_rank_of(const mil_access *a) {
    return mil_operand_type(a->data)->rank - a->axis - a->depth;
}

static void make_row_masks(mil_rewriter *r, mask_set *masks, mil_digits p) {
    const mil_access *a = masks->access;
    bool is_run = a->form == MIL_ACCESS_RUN;
    uint32_t axis_of_rows = a->form == MIL_ACCESS_ELEMENTS ? a->axis : a->depth > 1;
    masks->of_rows = MIL_NEW(r->arena, mil_operand, (size_t)a->rows);
    mil_operand distance = is_run ? distances(r, a, p, inner_rank_of(a)) : (mil_operand){0};
    for (int64_t row = 0; row < a->rows; row++) {
        if (!is_run)
            distance = distances(r, a, sliced(r, p, axis_of_rows, row), inner_rank_of(a));
        masks->of_rows[row] =
            mil_make_with_number(r, MIL_OP_equal, distance, is_run ? (double)row : 0);
    }
}

static int64_t places_of(const mil_access *a) {
    return mil_dims_product(mil_operand_type(a->data)->dims + a->axis, a->depth);
}

// Of the rows that are written to one place, the last counts.
static void make_one_hot(mil_rewriter *r, mask_set *masks, mil_digits p) {
    const mil_access *a = masks->access;
    mil_operand distance = distances(r, a, p, 1), rows = mil_make_ramp(r, a->rows, 0);
    mil_operand is_hit = a->form == MIL_ACCESS_RUN
                             ? mil_make_binary(r, MIL_OP_equal, distance, rows)
                             : mil_make_with_number(r, MIL_OP_equal, distance, 0);
    is_hit = mil_make_reshape(r, is_hit, (int64_t[]){places_of(a), a->rows}, 2);
    if (a->updates) {
        mil_operand hits = mil_make_select(r, is_hit, rows, mil_make_number(r, rows, -1));
        mil_operand last = mil_make_reduction(r, MIL_OP_reduce_max, hits, &(mil_ints){1, {1}});
        masks->is_covered = mil_make_with_number(r, MIL_OP_greater_equal, last, 0);
        is_hit = mil_make_binary(r, MIL_OP_equal, rows, last);
    }
    masks->one_hot = mil_make_cast(r, is_hit, MIL_FP16);
}

static bool have_same_masks(const mil_access *a, const mil_access *b) {
    const int64_t *lengths = mil_operand_type(a->data)->dims + a->axis;
    bool needs_product = mil_access_needs_product(a);
    return a->position->variable == b->position->variable && a->item == b->item &&
           a->form == b->form && a->rows == b->rows && a->depth == b->depth &&
           inner_rank_of(a) == inner_rank_of(b) && needs_product == mil_access_needs_product(b) &&
           (!needs_product || !a->updates == !b->updates) &&
           !memcmp(lengths, mil_operand_type(b->data)->dims + b->axis, a->depth * sizeof *lengths);
}

static const mask_set *masks_for(mil_rewriter *r, const mil_access *a, mil_digits p,
                                 mil_mask_sets *made) {
    enum { MOST_COMPARED = 16 };
    for (size_t back = 1; back <= made->count && back <= MOST_COMPARED; back++)
        if (have_same_masks(a, made->items[made->count - back]->access))
            return made->items[made->count - back];
    mask_set *masks = MIL_NEW(r->arena, mask_set, 1);
    masks->access = a;
    mil_inserter at = r->at;
    r->at.stem =
        mil_text_of(mil_arena_printf(r->arena, "%s_mask", a->position->variable->name->text));
    (mil_access_needs_product(a) ? make_one_hot : make_row_masks)(r, masks, arranged(r, a, p));
    r->at = at;
    MIL_PUSH(r->arena, *made, masks);
    return masks;
}

// Blends

// The data's shape, with the rows in place of the axes that are indexed.
static mil_shape shape_of_rows(const mil_access *a, mil_operand data) {
    mil_shape shape;
    mil_shape_of(&shape, mil_value_type(data));
    for (uint32_t i = 0; i < a->depth; i++)
        shape.dims[a->axis + i] = i ? 1 : a->rows;
    return shape;
}

static mil_operand select_rows(mil_rewriter *r, const mil_access *a, const mask_set *masks,
                               mil_operand data) {
    mil_ints axes = {a->depth};
    for (uint32_t i = 0; i < a->depth; i++)
        axes.items[i] = a->axis + i;
    mil_splice rows = {r, a->axis};
    for (int64_t row = 0; row < a->rows; row++) {
        mil_operand alone =
            mil_make_select(r, masks->of_rows[row], data, mil_make_number(r, data, 0));
        mil_splice_add(&rows, mil_make_reduction(r, MIL_OP_reduce_sum, alone, &axes), 0, 1);
    }
    return mil_splice_join(&rows);
}

static mil_operand place_rows(mil_rewriter *r, const mil_access *a, const mask_set *masks,
                              mil_operand data) {
    mil_shape shape = shape_of_rows(a, data);
    mil_operand updates =
        mil_make_reshape(r, mil_shared_operand(r, a->updates), shape.dims, shape.rank);
    for (int64_t i = 0; i < a->rows; i++) {
        mil_operand row = mil_make_slice(r, updates, a->axis, i, 1);
        if (a->combination)
            row = mil_make_binary(r, a->combination, data, row);
        data = mil_make_select(r, masks->of_rows[i], row, data);
    }
    return data;
}

// As matrices of `rows` rows. A product of rank 5 is in doubt, so at most two axes come before.
static mil_operand as_matrices(mil_rewriter *r, const mil_access *a, mil_operand x,
                               const mil_type *data, int64_t rows) {
    mil_shape shape = {1, {mil_dims_product(data->dims, a->axis)}};
    if (a->axis <= 2)
        mil_shape_start(&shape, data, a->axis);
    mil_shape_push(&shape, rows);
    mil_shape_push(&shape, mil_dims_product(data->dims + a->axis + a->depth, inner_rank_of(a)));
    return mil_make_reshape(r, x, shape.dims, shape.rank);
}

static mil_operand multiply_rows(mil_rewriter *r, const mil_access *a, const mask_set *masks,
                                 mil_operand data) {
    const mil_type *type = mil_value_type(data);
    data = as_matrices(r, a, data, type, places_of(a));
    if (!a->updates)
        return mil_make_matmul(r, masks->one_hot, true, data, false);
    mil_operand updates = as_matrices(r, a, mil_shared_operand(r, a->updates), type, a->rows);
    mil_operand placed = mil_make_matmul(r, masks->one_hot, false, updates, false);
    data = mil_make_select(r, masks->is_covered, placed, data);
    return mil_make_reshape(r, data, type->dims, type->rank);
}

// The whole of the moving axis, within the constant bounds of the others.
static mil_operand region_of(mil_rewriter *r, const mil_access *a, mil_operand data) {
    for (uint32_t i = 0; a->region && i < a->region->count; i++)
        if (i != a->axis)
            data = mil_make_slice(r, data, i, a->region->axes[i].first, a->region->axes[i].count);
    return data;
}

// With constant bounds, which have a rewrite of their own unless a state needs this very op.
static mil_operand put_back(mil_rewriter *r, const mil_access *a, mil_operand data,
                            mil_operand region) {
    const mil_type *type = mil_value_type(region);
    int64_t begin[MIL_MAX_RANK], end[MIL_MAX_RANK];
    for (uint32_t i = 0; i < type->rank; i++) {
        begin[i] = i == a->axis ? 0 : a->region->axes[i].first;
        end[i] = begin[i] + type->dims[i];
    }
    return MIL_MAKE(r, slice_update, {MIL_ARG_x, data}, {MIL_ARG_update, region},
                    {MIL_ARG_begin, mil_graph_ints(r->site.graph, begin, type->rank)},
                    {MIL_ARG_end, mil_graph_ints(r->site.graph, end, type->rank)});
}

// The op's declared type may leave the number of rows open.
static mil_operand as_result(mil_rewriter *r, const mil_access *a, mil_operand rows) {
    mil_shape shape = {0};
    if (!a->region)
        mil_shape_of(&shape, a->result);
    for (uint32_t i = 0; a->region && i < a->region->count; i++)
        if (!a->region->axes[i].is_squeezed)
            mil_shape_push(&shape, i == a->axis ? a->rows : a->region->axes[i].count);
    return mil_make_reshape(r, rows, shape.dims, shape.rank);
}

mil_operand mil_make_blend(mil_rewriter *r, const mil_access *access, mil_digits position,
                           mil_mask_sets *made) {
    const mask_set *masks = masks_for(r, access, position, made);
    mil_operand data = mil_shared_operand(r, access->data), region = region_of(r, access, data);
    mil_operand result = mil_access_needs_product(access) ? multiply_rows(r, access, masks, region)
                         : access->updates                ? place_rows(r, access, masks, region)
                                                          : select_rows(r, access, masks, region);
    if (!access->updates)
        return as_result(r, access, result);
    return region.variable == data.variable ? result : put_back(r, access, data, result);
}
