#include "rewrite/islands/access.h"

#include "ops/query.h"
#include "rewrite/make.h"
#include "rewrite/ops/scatter_mode.h"

enum {
    MOST_RANK = 5,
    LONGEST_AXIS = 65536,
    FEW_ROWS = 8,
    MOST_SELECTED_ROWS = 64,
    MOST_TABLE_ELEMENTS = 1 << 22, // a blend reads all of a table, for the sake of a few rows
    DEEPEST_PRODUCT = 16384,
    MOST_TRACED_OPS = 16,
};

// One element of a value, or with an `item` of -1, all of them in their order.
typedef struct {
    const mil_operand *operand;
    int64_t item;
} element;

static bool trace_join(mil_rewriter *r, element *at) {
    bool interleaves = false;
    if (r->call->results.items[0]->rank != 1 ||
        (mil_given(r->call, MIL_ARG_interleave) &&
         (!mil_flag_of(r->call, MIL_ARG_interleave, &interleaves) || interleaves)))
        return false;
    const mil_argument *values = mil_op_argument(r->call->op, MIL_ARG_values);
    int64_t item = at->item;
    for (const mil_operand *part = values->operands;
         part < values->operands + values->operand_count; part++) {
        int64_t count = mil_type_elements(mil_operand_type(part));
        if (item < count)
            *at = (element){part, item};
        if (count < 0 || item < count)
            return count >= 0;
        item -= count;
    }
    return false;
}

static bool trace_slice(mil_rewriter *r, element *at) {
    mil_slice slice;
    if (!mil_slice_of(r->call, &slice) || slice.count != 1 || slice.axes[0].first == MIL_NO_VALUE ||
        slice.axes[0].stride != 1)
        return false;
    *at = (element){mil_op_operand(r->call->op, MIL_ARG_x), slice.axes[0].first + at->item};
    return true;
}

static bool trace_step(mil_rewriter *r, element *at) {
    const mil_op *op = mil_operand_producer(at->operand);
    if (!op || !mil_bind_op(r, op))
        return false;
    switch (mil_op_kind_of(op)) {
    case MIL_OP_concat:
    case MIL_OP_stack: return at->item >= 0 && trace_join(r, at);
    case MIL_OP_slice_by_index:
    case MIL_OP_slice_by_size: return at->item >= 0 && trace_slice(r, at);
    case MIL_OP_expand_dims:
    case MIL_OP_identity:
    case MIL_OP_reshape:
    case MIL_OP_squeeze: at->operand = mil_op_operand(op, MIL_ARG_x); return true;
    default: return false;
    }
}

// Back through the ops that only put it in its place. Each layer of a model builds its own bounds
// around the one position, and so they come to share a mask.
static element trace(mil_rewriter *r, element at) {
    element earlier = at;
    for (unsigned steps = 0; steps < MOST_TRACED_OPS && trace_step(r, &earlier) &&
                             mil_type_elements(mil_operand_type(earlier.operand)) > 0;
         steps++)
        at = earlier;
    return at;
}

// The n of a slice from p to p + n; else 0.
static int64_t distance_between(mil_rewriter *r, element begin, element end) {
    const mil_op *sum = mil_operand_producer(end.operand);
    int64_t distance;
    if (mil_op_kind_of(sum) != MIL_OP_add || !mil_bind_op(r, sum) ||
        !mil_value_int(mil_op_constant(sum, MIL_ARG_y), &distance))
        return 0;
    element start = trace(r, (element){mil_op_operand(sum, MIL_ARG_x), end.item});
    return start.operand->variable == begin.operand->variable && start.item == begin.item ? distance
                                                                                          : 0;
}

// Fills in the sizes of the part that is read or written. An axis that it spans can only begin at
// 0.
static void complete_region(const mil_access *a, mil_slice *region) {
    const mil_type *data = mil_operand_type(a->data);
    const mil_type *part = a->updates ? mil_operand_type(a->updates) : a->result;
    for (uint32_t i = 0, next = 0; i < region->count; i++) {
        mil_slice_axis *axis = &region->axes[i];
        if (!axis->is_squeezed && next < part->rank)
            axis->count = mil_dim_merge(axis->count, part->dims[next++]);
        if (axis->count == data->dims[i])
            axis->first = 0;
    }
}

// The one axis whose first index is not known.
static bool find_moving_axis(mil_rewriter *r, const mil_slice *region, mil_access *a) {
    uint32_t moving = 0;
    for (uint32_t i = 0; i < region->count; i++) {
        const mil_slice_axis *axis = &region->axes[i];
        if (axis->stride != 1 || (axis->first != MIL_NO_VALUE && axis->count <= 0))
            return false;
        if (axis->first == MIL_NO_VALUE && !moving++)
            a->axis = i;
    }
    mil_ints begin, is_open = {0};
    mil_ints_of(r->call, MIL_ARG_begin_mask, &is_open);
    return moving == 1 && !is_open.items[a->axis] &&
           (!mil_ints_of(r->call, MIL_ARG_begin, &begin) || begin.items[a->axis] == MIL_NO_VALUE);
}

static bool read_run(mil_rewriter *r, mil_arena *arena, mil_access *a) {
    const mil_op *op = r->call->op;
    mil_slice region;
    if (!mil_slice_of(r->call, &region))
        return false;
    complete_region(a, &region);
    if (!find_moving_axis(r, &region, a))
        return false;
    a->region = mil_arena_copy(arena, &region, 1, sizeof region);
    mil_ints is_open = {0};
    mil_ints_of(r->call, MIL_ARG_end_mask, &is_open);
    element begin = trace(r, (element){mil_op_operand(op, MIL_ARG_begin), a->axis});
    const mil_operand *end = mil_op_operand(op, MIL_ARG_end);
    a->position = begin.operand;
    a->item = begin.item;
    a->rows = region.axes[a->axis].count;
    a->may_be_cut = a->rows < 0 && !a->updates && end && !is_open.items[a->axis];
    if (a->may_be_cut)
        a->rows = distance_between(r, begin, trace(r, (element){end, a->axis}));
    return true;
}

static bool read_indices(mil_rewriter *r, mil_access *a) {
    const mil_type *data = mil_operand_type(a->data);
    const mil_type *indices = mil_type_of(r->call, MIL_ARG_indices);
    bool has_axis = mil_given(r->call, MIL_ARG_axis);
    int64_t batch = 0, count = mil_type_elements(indices);
    if (count <= 0 || (has_axis && !mil_axis_of(r->call, MIL_ARG_axis, data->rank, &a->axis)) ||
        (mil_given(r->call, MIL_ARG_batch_dims) &&
         (!mil_int_of(r->call, MIL_ARG_batch_dims, &batch) || batch)) ||
        (a->updates && !mil_read_scatter_mode(r->call, &a->combination)))
        return false;
    mil_op_kind kind = mil_op_kind_of(r->call->op);
    if (kind == MIL_OP_gather_nd || kind == MIL_OP_scatter_nd)
        a->depth = (uint32_t)mil_dim_from_end(indices, 1);
    a->position = mil_op_operand(r->call->op, MIL_ARG_indices);
    if (a->form == MIL_ACCESS_ELEMENTS) {
        a->rows = indices->dims[a->axis];
        return count / a->rows == mil_type_elements(data) / data->dims[a->axis];
    }
    a->rows = count / a->depth;
    a->position = trace(r, (element){a->position, -1}).operand;
    return true;
}

static int64_t longest_axis(const mil_access *a) {
    int64_t longest = 0;
    for (uint32_t i = 0; i < a->depth; i++)
        if (mil_operand_type(a->data)->dims[a->axis + i] > longest)
            longest = mil_operand_type(a->data)->dims[a->axis + i];
    return longest;
}

bool mil_access_is_long(const mil_access *access) {
    return longest_axis(access) > MIL_FP16_COUNTS_TO;
}

bool mil_access_needs_product(const mil_access *access) {
    return access->rows > FEW_ROWS && access->form != MIL_ACCESS_ELEMENTS && !access->combination;
}

static bool is_worth_blending(const mil_access *a) {
    const mil_type *data = mil_operand_type(a->data);
    if (a->rows <= 0 || longest_axis(a) > LONGEST_AXIS ||
        (!a->updates && mil_type_elements(data) > MOST_TABLE_ELEMENTS))
        return false;
    if (!mil_access_needs_product(a))
        return a->rows <= MOST_SELECTED_ROWS;
    int64_t places = mil_dims_product(data->dims + a->axis, a->depth);
    return a->depth < MOST_RANK && a->rows <= MIL_FP16_COUNTS_TO && places <= DEEPEST_PRODUCT;
}

static bool read_form(mil_op_kind kind, mil_access_form *form) {
    switch (kind) {
    case MIL_OP_slice_by_index:
    case MIL_OP_slice_by_size:
    case MIL_OP_slice_update: *form = MIL_ACCESS_RUN; return true;
    case MIL_OP_gather:
    case MIL_OP_gather_nd:
    case MIL_OP_scatter:
    case MIL_OP_scatter_nd: *form = MIL_ACCESS_ROWS; return true;
    case MIL_OP_gather_along_axis:
    case MIL_OP_scatter_along_axis: *form = MIL_ACCESS_ELEMENTS; return true;
    default: return false;
    }
}

static const mil_operand *either(const mil_op *op, mil_parameter_name a, mil_parameter_name b) {
    return mil_op_operand(op, a) ? mil_op_operand(op, a) : mil_op_operand(op, b);
}

bool mil_read_access(mil_rewriter *r, mil_arena *arena, mil_access *access) {
    const mil_op *op = r->call->op;
    *access = (mil_access){.data = either(op, MIL_ARG_data, MIL_ARG_x),
                           .updates = either(op, MIL_ARG_updates, MIL_ARG_update),
                           .result = op->results->type,
                           .depth = 1};
    if (!read_form(mil_op_kind_of(op), &access->form))
        return false;
    const mil_type *data = mil_operand_type(access->data);
    int64_t elements = mil_type_elements(data);
    if (data->dtype != MIL_FP16 || elements <= 0 || elements >= INT32_MAX || !data->rank ||
        data->rank > MOST_RANK || access->result->rank > MOST_RANK)
        return false;
    bool is_read =
        access->form == MIL_ACCESS_RUN ? read_run(r, arena, access) : read_indices(r, access);
    return is_read && !mil_operand_constant(access->position) && is_worth_blending(access);
}
