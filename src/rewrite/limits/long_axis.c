// An axis that is too long is split, through all the ops of its region.
#include "base/hash.h"
#include "check/target/flow.h"
#include "check/target/tensors.h"
#include "graph/analysis.h"
#include "graph/edit.h"
#include "graph/names.h"
#include "rewrite/limits/compression.h"
#include "rewrite/limits/pieces.h"
#include "rewrite/make.h"
#include "rewrite/rewrites.h"

// The offer

static bool is_product(const mil_op *op) {
    mil_op_kind kind = mil_op_kind_of(op);
    return kind == MIL_OP_linear || kind == MIL_OP_matmul || kind == MIL_OP_conv ||
           kind == MIL_OP_conv_transpose;
}

// Where long work is left, only a product gains enough to pay for the pieces.
static bool is_worthwhile(const mil_region *region) {
    for (size_t i = 0; i < region->ops.count; i++) {
        const mil_op *op = region->ops.items[i]->flow.op;
        if (region->leaves_long_work ? is_product(op) : !mil_op_is_layout(op))
            return true;
    }
    return false;
}

// An output is joined only in the way that is on record.
static bool becomes_outputs(const mil_long_value *value) {
    return value->is_returned && !mil_must_be_whole(value) &&
           value->staging != MIL_STAGING_TRANSPOSED;
}

// Through Core ML, the CPU would take such a reshape over, before the ANE starts.
static bool rests_on_reshape(const mil_rewriter *r, const mil_long_value *value) {
    return r->site.target.is_direct && !value->variable->op && value->staging == MIL_STAGING_ROWS;
}

static const char *output_name(mil_rewriter *r, const mil_long_value *value, int64_t piece) {
    return mil_arena_printf(r->arena, "%s_%lld", value->variable->name->text, (long long)piece);
}

// Found once for a graph, since many of its outputs may be split.
typedef struct {
    mil_table taken; // the symbols of its values
    bool has_one_body;
} function_names;

static void add_names(mil_arena *arena, mil_table *names, const mil_variable *variables,
                      uint32_t count) {
    for (uint32_t i = 0; i < count; i++)
        mil_table_add(arena, names, mil_hash_pointer(variables[i].name), variables[i].name);
}

static void *find_names(mil_arena *arena, void *graph) {
    const mil_function *function = mil_graph_function(graph);
    function_names names = {.has_one_body = function->body_count == 1};
    add_names(arena, &names.taken, function->inputs, function->input_count);
    for (uint32_t i = 0; i < function->op_count; i++)
        add_names(arena, &names.taken, function->ops[i]->results, function->ops[i]->result_count);
    return mil_arena_copy(arena, &names, 1, sizeof names);
}

static bool is_taken(const function_names *names, const mil_symbol *name) {
    uint32_t hash = mil_hash_pointer(name);
    const mil_symbol *entry;
    for (size_t at = hash; (entry = mil_table_next(&names->taken, hash, &at));)
        if (entry == name)
            return true;
    return false;
}

static bool has_free_names(mil_rewriter *r, const mil_long_value *value) {
    mil_graph *graph = r->site.graph;
    const function_names *names = mil_graph_analyse(graph, find_names, graph);
    for (int64_t piece = 0; piece < value->parts.count; piece++)
        if (is_taken(names, mil_graph_symbol(graph, mil_text_of(output_name(r, value, piece)))))
            return false;
    return names->has_one_body;
}

static void assume(mil_buffer *assumptions, const char *clause) {
    mil_putf(assumptions, "%s%s", assumptions->length ? ", and that " : "", clause);
}

static bool rounds_partial_sums(const mil_axis_flow *flow) {
    mil_op_kind kind = mil_op_kind_of(flow->op);
    return mil_ends_axis(flow) && kind != MIL_OP_reduce_max && kind != MIL_OP_reduce_min;
}

// False if the outputs cannot be split.
static bool list_assumptions(mil_rewriter *r, const mil_region *region, mil_buffer *out) {
    bool sums = false, normalises = false;
    for (size_t i = 0; i < region->values.count; i++) {
        const mil_long_value *value = region->values.items[i];
        if (rests_on_reshape(r, value))
            assume(out, mil_arena_printf(r->arena,
                                         "the chip reshapes `%s` though it is so long, which no "
                                         "record shows",
                                         value->variable->name->text));
        if (!becomes_outputs(value))
            continue;
        if (!has_free_names(r, value))
            return false;
        assume(out,
               mil_arena_printf(r->arena,
                                "the caller reads `%s` %s `%s` in place of `%s`, and joins "
                                "them in that order along axis %u",
                                output_name(r, value, 0), value->parts.count > 2 ? "to" : "and",
                                output_name(r, value, value->parts.count - 1),
                                value->variable->name->text, value->axis));
    }
    for (size_t i = 0; i < region->ops.count; i++) {
        sums |= rounds_partial_sums(&region->ops.items[i]->flow);
        normalises |= region->ops.items[i]->flow.kind == MIL_FLOW_NORMALISES;
    }
    if (sums)
        assume(out, MIL_PARTIAL_SUMS_FIT);
    if (normalises)
        assume(out, "an error of 1% in each probability will do");
    return true;
}

// Of the constants that are cut, and that other ops go on reading whole.
static int64_t repeated_bytes(mil_rewriter *r, const mil_region *region) {
    int64_t bytes = 0;
    for (size_t i = 0; i < region->ops.count; i++) {
        const mil_axis_flow *flow = &region->ops.items[i]->flow;
        for (size_t j = 0; j < flow->operands.count; j++) {
            const mil_flow_operand *it = &flow->operands.items[j];
            if (mil_operand_is_constant(it->operand) && it->operand->variable &&
                mil_graph_uses(r->site.graph, it->operand->variable)->next &&
                !mil_shares_pieces(r, flow, it))
                bytes = mil_dim_add(bytes, mil_constant_bytes(it->operand));
        }
    }
    return bytes;
}

static bool offer_split(mil_rewriter *r, const mil_region *region) {
    mil_buffer summary = {.arena = r->arena}, assumptions = {.arena = r->arena};
    if (!is_worthwhile(region) || !list_assumptions(r, region, &assumptions))
        return false;
    mil_putf(&summary, "splits the axis into %lld pieces",
             (long long)region->values.items[0]->parts.count);
    if (region->ops.count > 1)
        mil_putf(&summary, " through %zu ops", region->ops.count);
    int64_t bytes = repeated_bytes(r, region);
    if (bytes)
        mil_putf(&summary, ", which stores %s of shared weights twice",
                 mil_bytes_text(r->arena, bytes));
    return mil_offer(r, mil_buffer_string(&summary),
                     assumptions.length ? mil_buffer_string(&assumptions) : NULL);
}

// Splitting

// The names `out_0`, `out_1` and so on are kept for outputs.
static void move_to(mil_rewriter *r, const mil_op *op) {
    r->at = mil_insert_before(r->site.graph, op);
    r->at.stem = mil_text_of(mil_arena_printf(r->arena, "%s_part", op->results->name->text));
}

// A piece may be one of another value too, so each output is an op of its own.
static void return_pieces(mil_rewriter *r, const mil_long_value *value) {
    mil_graph *graph = r->site.graph;
    for (int64_t i = 0; i < value->parts.count; i++) {
        const mil_variable *piece = value->pieces[i].variable;
        if (!piece || mil_op_kind_of(piece->op) != MIL_OP_cast || mil_graph_uses(graph, piece))
            piece = mil_make_unary(r, MIL_OP_identity, value->pieces[i]).variable;
        mil_graph_rename(graph, piece,
                         mil_graph_symbol(graph, mil_text_of(output_name(r, value, i))));
        if (i)
            mil_graph_add_output(graph, piece);
        else
            mil_graph_replace_output(graph, mil_graph_uses(graph, value->variable), piece);
    }
}

// Once its readers in the region are gone. What is left of the long axis gets a new name unless it
// is returned, so that a finding about it is not taken for the one that was mended.
static void retire(mil_rewriter *r, const mil_long_value *value) {
    mil_graph *graph = r->site.graph;
    const mil_variable *old = value->variable;
    move_to(r, old->op);
    if (becomes_outputs(value)) {
        return_pieces(r, value);
    } else if (mil_graph_uses(graph, old)) {
        mil_operand whole =
            mil_join_pieces(r, value->pieces, old->type, value->axis, &value->parts);
        if (value->is_returned) {
            mil_replace_op(graph, old->op, whole);
            return;
        }
        mil_graph_replace_uses(graph, old, whole.variable);
    }
    mil_graph_erase(graph, old->op);
}

static bool is_convolved(const mil_graph *graph, const mil_variable *value) {
    for (const mil_operand_use *use = mil_graph_uses(graph, value); use; use = use->next) {
        mil_op_kind kind = mil_op_kind_of(use->user);
        if ((kind == MIL_OP_conv || kind == MIL_OP_conv_transpose) &&
            use->operand == mil_op_operand(use->user, MIL_ARG_x))
            return true;
    }
    return false;
}

void mil_rewrite_long_axis(mil_rewriter *r) {
    const mil_variable *start = r->site.op ? r->site.op->results : r->site.input;
    uint32_t axis;
    mil_region region;
    if (!start || !mil_type_is_tensor(start->type) || !mil_type_has_rank(start->type) ||
        !mil_has_graph(r) ||
        !mil_find_long_axis(&r->site.target, start, is_convolved(r->site.graph, start), &axis) ||
        !mil_find_region(r, start, axis, &region) || !offer_split(r, &region))
        return;
    for (size_t i = 0; i < region.ops.count; i++) {
        move_to(r, region.ops.items[i]->flow.op);
        mil_split_op(r, &region, region.ops.items[i]);
    }
    for (size_t i = region.ops.count; i--;)
        if (region.ops.items[i]->result)
            retire(r, region.ops.items[i]->result);
}
