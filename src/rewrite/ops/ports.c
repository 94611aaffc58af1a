// The forms in which some chips need their ports.
#include "graph/edit.h"
#include "graph/names.h"
#include "ops/query.h"
#include "rewrite/make.h"
#include "rewrite/rewrites.h"

// A state is written only by way of a `slice_update` of what it held, which may cover all of it.
void mil_rewrite_state_write(mil_rewriter *r) {
    const mil_op *write = r->site.op;
    const mil_operand *data = mil_op_operand(write, MIL_ARG_data);
    if (!mil_has_graph(r) || !mil_bind_op(r, write) || !data->variable)
        return;
    mil_graph *graph = r->site.graph;
    const mil_type *type = mil_operand_type(data);
    int64_t elements = mil_type_elements(type), zeros[MIL_MAX_RANK] = {0};
    if (type->dtype != MIL_FP16 || !type->rank || elements <= 0 || elements >= INT32_MAX ||
        !mil_offer(r, "updates the whole state with a `slice_update`", NULL))
        return;
    const mil_operand *state = mil_op_operand(write, MIL_ARG_input);
    r->at.stem = mil_symbol_text(state->variable->name);
    mil_operand held = MIL_MAKE(r, read_state, {MIL_ARG_input, *state});
    mil_operand updated = MIL_MAKE(r, slice_update, {MIL_ARG_x, held}, {MIL_ARG_update, *data},
                                   {MIL_ARG_begin, mil_graph_ints(graph, zeros, type->rank)},
                                   {MIL_ARG_end, mil_graph_ints(graph, type->dims, type->rank)});
    const mil_operand_use *use = mil_graph_uses(graph, data->variable);
    while (use->operand != data)
        use = use->next;
    mil_graph_redirect(graph, use, updated.variable);
}

static bool is_cast(const mil_op *op, mil_dtype from, mil_dtype to) {
    const mil_type *x = mil_op_type(op, MIL_ARG_x);
    return mil_op_kind_of(op) == MIL_OP_cast && !op->broken && op->result_count == 1 &&
           mil_type_is_tensor(x) && x->dtype == from && mil_type_is_tensor(op->results->type) &&
           op->results->type->dtype == to;
}

static bool is_only_narrowed(const mil_graph *graph, const mil_variable *input) {
    const mil_operand_use *first = mil_graph_uses(graph, input), *use = first;
    while (use && is_cast(use->user, MIL_FP32, MIL_FP16))
        use = use->next;
    return first && !use;
}

static bool is_only_widened(const mil_graph *graph, const mil_variable *output) {
    return is_cast(output->op, MIL_FP16, MIL_FP32) && !mil_graph_uses(graph, output)->next;
}

static void narrow_input(mil_graph *graph, const mil_variable *input) {
    const mil_type *type = input->type;
    mil_graph_retype_input(
        graph, input, mil_tensor_type(mil_graph_types(graph), MIL_FP16, type->rank, type->dims));
    // A new use goes to the front of the list, behind this walk.
    for (const mil_operand_use *use = mil_graph_uses(graph, input), *next; use; use = next) {
        next = use->next;
        mil_replace_op(graph, use->user, (mil_operand){input});
    }
}

static void narrow_output(mil_graph *graph, const mil_operand_use *output) {
    const mil_variable *wide = output->operand->variable;
    mil_inserter at = mil_insert_before(graph, wide->op);
    mil_operand narrow =
        MIL_INSERT(&at, identity, {MIL_ARG_x, *mil_op_operand(wide->op, MIL_ARG_x)});
    mil_graph_replace_output(graph, output, narrow.variable);
    mil_graph_erase(graph, wide->op);
    mil_graph_rename(graph, narrow.variable, wide->name);
}

// A function has one finding, however many such ports.
void mil_rewrite_fp32_ports(mil_rewriter *r) {
    if (!mil_has_graph(r) || mil_graph_function(r->site.graph)->body_count != 1)
        return;
    mil_graph *graph = r->site.graph;
    const mil_op *op = r->site.op;
    bool can_narrow = is_cast(op, MIL_FP32, MIL_FP16)
                          ? is_only_narrowed(graph, mil_op_operand(op, MIL_ARG_x)->variable)
                          : is_only_widened(graph, op->results);
    if (!can_narrow || !mil_offer(r, "makes such ports fp16",
                                  "the caller passes and reads them as fp16, under the same names"))
        return;
    for (size_t i = 0; i < mil_graph_input_count(graph); i++)
        if (is_only_narrowed(graph, mil_graph_input(graph, i)))
            narrow_input(graph, mil_graph_input(graph, i));
    for (size_t i = 0; i < mil_graph_output_count(graph); i++)
        if (is_only_widened(graph, mil_graph_output(graph, i)->operand->variable))
            narrow_output(graph, mil_graph_output(graph, i));
}
