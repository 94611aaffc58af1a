#include "rewrite/limits/tied_table.h"

#include "check/target/flow.h"
#include "rewrite/limits/constants.h"
#include "rewrite/limits/variant.h"
#include "rewrite/make.h"

static bool looks_up_rows(mil_rewriter *r, const mil_operand_use *use) {
    const mil_op *op = use->user;
    uint32_t axis;
    int64_t batch_dims;
    bool validates = false;
    if (mil_op_kind_of(op) != MIL_OP_gather || use->operand != mil_op_operand(op, MIL_ARG_x) ||
        op->extras || op->result_count != 1 || !mil_bind_op(r, op))
        return false;
    mil_call *call = r->call;
    return mil_dtype_of(call, MIL_ARG_indices) == MIL_INT32 &&
           mil_axis_of(call, MIL_ARG_axis, mil_type_of(call, MIL_ARG_x)->rank, &axis) && !axis &&
           (!mil_given(call, MIL_ARG_batch_dims) ||
            (mil_int_of(call, MIL_ARG_batch_dims, &batch_dims) && !batch_dims)) &&
           (!mil_given(call, MIL_ARG_validate_indices) ||
            (mil_flag_of(call, MIL_ARG_validate_indices, &validates) && !validates));
}

// On the direct route each lookup is an error, and none may be added.
bool mil_is_tied_table(mil_rewriter *r, const mil_flow_operand *weight) {
    const mil_variable *table = weight->operand->variable;
    if (r->site.target.is_direct || weight->axis || !table ||
        !mil_operand_is_constant(weight->operand) || table->type->dtype != MIL_FP16)
        return false;
    bool is_shared = false;
    for (const mil_operand_use *use = mil_graph_uses(r->site.graph, table); use; use = use->next) {
        if (use->operand == weight->operand)
            continue;
        if (!looks_up_rows(r, use))
            return false;
        is_shared = true;
    }
    return is_shared;
}

// Row `index - first` of the table, or the nearest that it has.
static mil_operand nearest_row(mil_rewriter *r, const mil_op *lookup, mil_operand table,
                               mil_operand index, int64_t first) {
    if (first)
        index = mil_make_with_number(r, MIL_OP_maximum,
                                     mil_make_with_number(r, MIL_OP_sub, index, (double)first), 0);
    double last = (double)(mil_value_type(table)->dims[0] - 1);
    mil_overrides changes = {0};
    mil_override(r, &changes, MIL_ARG_x, table);
    mil_override(r, &changes, MIL_ARG_indices,
                 mil_make_with_number(r, MIL_OP_minimum, index, last));
    mil_override(r, &changes, MIL_ARG_axis, mil_graph_scalar(r->site.graph, MIL_INT32, 0));
    return mil_make_variant(r, lookup, &changes);
}

// The rows 0 and 1, of a shape that broadcasts to those of the table.
static mil_operand step_table(mil_rewriter *r, const mil_type *table) {
    mil_shape shape = {1, {2}};
    while (shape.rank < table->rank)
        mil_shape_push(&shape, 1);
    const mil_type *type =
        mil_tensor_type(mil_graph_types(r->site.graph), MIL_FP16, shape.rank, shape.dims);
    mil_operand steps = mil_graph_tensor(r->site.graph, type, (double[]){0, 1});
    return mil_shared_operand(r, &steps);
}

// Whether an index has reached a piece is looked up too. The integers then serve only as indices,
// which the CPU deals with at the model's entry, before any work of the ANE.
static void split_lookup(mil_rewriter *r, const mil_op *lookup, const mil_operand *pieces,
                         const mil_partition_of_axis *parts) {
    r->at = mil_insert_before(r->site.graph, lookup);
    const mil_type *table = mil_op_type(lookup, MIL_ARG_x);
    mil_operand index = mil_shared_operand(r, mil_op_operand(lookup, MIL_ARG_indices));
    mil_operand is_forward = mil_make_with_number(r, MIL_OP_greater_equal, index, 0);
    mil_operand from_end = mil_make_with_number(r, MIL_OP_add, index, (double)table->dims[0]);
    index = mil_make_select(r, is_forward, index, from_end);

    mil_operand steps = step_table(r, table);
    mil_operand *rows = MIL_NEW(r->arena, mil_operand, (size_t)parts->count);
    mil_operand *reached = MIL_NEW(r->arena, mil_operand, (size_t)parts->count);
    for (int64_t i = 0; i < parts->count; i++) {
        int64_t first = mil_piece_start(parts, i);
        rows[i] = nearest_row(r, lookup, pieces[i], index, first);
        if (i)
            reached[i] = nearest_row(r, lookup, steps, index, first - 1);
    }
    mil_operand found = rows[0];
    for (int64_t i = 1; i < parts->count; i++)
        found = mil_make_select(r, mil_make_with_number(r, MIL_OP_greater, reached[i], 0), rows[i],
                                found);
    mil_replace_op(r->site.graph, lookup, found);
}

const mil_operand *mil_split_tied_table(mil_rewriter *r, const mil_flow_operand *weight,
                                        const mil_partition_of_axis *parts) {
    const mil_variable *table = weight->operand->variable;
    mil_inserter outer = r->at;
    r->at = mil_insert_before(r->site.graph, table->op);
    mil_operand *pieces = MIL_NEW(r->arena, mil_operand, (size_t)parts->count);
    for (int64_t i = 0; i < parts->count; i++) {
        mil_operand piece = mil_slice_constant(r, *weight->operand, 0, mil_piece_start(parts, i),
                                               mil_piece_length(parts, i));
        pieces[i] = mil_shared_operand(r, &piece);
    }
    MIL_VECTOR(const mil_op *) lookups = {0};
    for (const mil_operand_use *use = mil_graph_uses(r->site.graph, table); use; use = use->next)
        if (use->operand != weight->operand)
            MIL_PUSH(r->arena, lookups, use->user);
    for (size_t i = 0; i < lookups.count; i++)
        split_lookup(r, lookups.items[i], pieces, parts);
    r->at = outer;
    return pieces;
}
