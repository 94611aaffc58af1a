#include "ast/flexible.h"
#include "ast/sorted.h"
#include "graph/edit.h"
#include "graph/names.h"
#include "model/shape_key.h"
#include "ops/query.h"
#include "rewrite/rewrites.h"

static const mil_function *function_of(mil_rewriter *r) {
    return r->site.graph ? mil_graph_function(r->site.graph) : r->function;
}

static const char *output_name_for(mil_rewriter *r, const mil_variable *input) {
    mil_text name = mil_text_of(mil_arena_printf(r->arena, "%s_out", input->name->text));
    if (r->site.graph)
        return mil_graph_free_name(r->site.graph, name)->text;
    r->needs_graph |= mil_symbol_find(&r->program->symbols, name) != NULL;
    return name.data;
}

void mil_rewrite_returned_input(mil_rewriter *r) {
    const mil_variable *input = r->site.input;
    if (!input || !mil_type_is_tensor(input->type) || !mil_type_has_rank(input->type))
        return;
    const char *spelling = output_name_for(r, input);
    if (!mil_offer(r, "does so",
                   mil_arena_printf(r->arena, "the caller reads the output under the name `%s`",
                                    spelling)))
        return;
    mil_graph *graph = r->site.graph;
    const mil_operand_use *output = mil_graph_uses(graph, input);
    while (output && output->user)
        output = output->next;
    if (!output)
        mil_graph_refuse(graph, "`%s` is not returned", input->name->text);
    const mil_symbol *name = mil_graph_symbol(graph, mil_text_of(spelling));
    mil_inserter at = {graph, .stem = mil_symbol_text(name)};
    const mil_variable *copy = MIL_INSERT(&at, identity, {MIL_ARG_x, {input}}).variable;
    mil_graph_rename(graph, copy, name);
    mil_graph_redirect(graph, output, copy);
}

typedef struct {
    const char *output;         // NULL if it is never written
    const mil_variable *latest; // what a read yields
} state_port;

static bool is_state(const mil_variable *variable) {
    return variable && variable->type && variable->type->kind == MIL_TYPE_STATE;
}

// The input that the op reads or writes as a state, or NULL.
static const mil_variable *accessed_state(const mil_op *op) {
    mil_op_kind kind = mil_op_kind_of(op);
    const mil_operand *input = mil_op_operand(op, MIL_ARG_input);
    bool is_access = kind == MIL_OP_read_state || kind == MIL_OP_write_state;
    return is_access && input && input->variable && !input->variable->op ? input->variable : NULL;
}

static bool is_valid_access(mil_rewriter *r, const mil_op *op, const mil_variable *state) {
    if (!mil_bind_op(r, op))
        return false;
    if (mil_op_kind_of(op) == MIL_OP_write_state)
        return !op->result_count;
    return op->result_count == 1 && op->results[0].type &&
           mil_type_agrees(op->results[0].type, state->type->members[0]);
}

static size_t count_states(const mil_operand *operands, uint32_t count) {
    size_t states = 0;
    for (uint32_t i = 0; i < count; i++)
        states += is_state(operands[i].variable);
    return states;
}

static size_t count_state_uses(const mil_function *function) {
    const mil_block *block = mil_function_block(function);
    size_t uses = count_states(block->outputs, block->output_count);
    for (uint32_t i = 0; i < function->op_count; i++) {
        const mil_op *op = function->ops[i];
        for (uint32_t a = 0; a < op->argument_count; a++)
            uses += count_states(op->arguments[a].operands, op->arguments[a].operand_count);
        for (uint32_t b = 0; b < mil_op_block_count(op); b++)
            uses += count_states(op->extras->blocks[b].outputs, op->extras->blocks[b].output_count);
    }
    return uses;
}

// False if a state has a use other than a valid access in the outermost block. What a nested block
// writes would have to be threaded out of it.
static bool name_state_outputs(mil_rewriter *r, const mil_function *function, state_port *ports) {
    const mil_block *block = mil_function_block(function);
    size_t accesses = 0;
    for (uint32_t i = 0; i < block->op_count; i++) {
        const mil_op *op = block->ops[i];
        const mil_variable *state = accessed_state(op);
        if (!is_state(state) || !is_valid_access(r, op, state))
            continue;
        accesses++;
        if (mil_op_kind_of(op) == MIL_OP_write_state && !ports[state->index].output)
            ports[state->index].output = output_name_for(r, state);
    }
    return accesses == count_state_uses(function) && function->body_count == 1;
}

static const char *duty_of_caller(mil_rewriter *r, const mil_function *function,
                                  const state_port *ports) {
    enum { MOST_SHOWN = 3 };
    mil_buffer out = {.arena = r->arena};
    mil_put(&out, "the caller passes zeros for them at first");
    size_t written = 0;
    for (uint32_t i = 0; i < function->input_count; i++) {
        const mil_variable *input = &function->inputs[i];
        const char *output = ports[input->index].output;
        if (output && written++ < MOST_SHOWN)
            mil_putf(&out, ", %s`%s` as `%s`", written == 1 ? "and then the last " : "", output,
                     input->name->text);
    }
    mil_put(&out, written > MOST_SHOWN ? ", and so on" : "");
    return mil_buffer_string(&out);
}

static void replace_access(mil_graph *graph, const mil_op *op, state_port *port) {
    if (mil_op_kind_of(op) == MIL_OP_read_state) {
        mil_inserter at = mil_insert_before(graph, op);
        mil_replace_op(graph, op, MIL_INSERT(&at, identity, {MIL_ARG_x, {port->latest}}));
        return;
    }
    mil_inserter at = mil_insert_before(graph, op);
    at.stem = mil_text_of(port->output);
    port->latest =
        MIL_INSERT(&at, identity, {MIL_ARG_x, *mil_op_operand(op, MIL_ARG_data)}).variable;
    mil_graph_erase(graph, op);
}

void mil_rewrite_states(mil_rewriter *r) {
    mil_graph *graph = r->site.graph;
    const mil_function *function = function_of(r);
    state_port *ports = MIL_NEW(r->arena, state_port, function->variable_count);
    if (!name_state_outputs(r, function, ports) ||
        !mil_offer(r, "makes the states ordinary inputs", duty_of_caller(r, function, ports)))
        return;
    for (size_t i = 0; i < mil_graph_input_count(graph); i++) {
        const mil_variable *input = mil_graph_input(graph, i);
        if (is_state(input)) {
            mil_graph_retype_input(graph, input, input->type->members[0]);
            ports[input->index].latest = input;
        }
    }
    for (const mil_op *op = mil_graph_first_op(graph), *next; op; op = next) {
        next = mil_op_next(op);
        const mil_variable *state = accessed_state(op);
        if (state && ports[state->index].latest)
            replace_access(graph, op, &ports[state->index]);
    }
    for (size_t i = 0; i < mil_graph_input_count(graph); i++) {
        const state_port *port = &ports[mil_graph_input(graph, i)->index];
        if (port->output) {
            mil_graph_rename(graph, port->latest,
                             mil_graph_symbol(graph, mil_text_of(port->output)));
            mil_graph_add_output(graph, port->latest);
        }
    }
}

// Whether each ranged input has a default, and no other input has one.
static bool has_matching_defaults(mil_arena *arena, const mil_flexible_shapes *flexible) {
    uint32_t count = flexible->defaults.count;
    if (!count || count != flexible->ranges.count)
        return false;
    const void **defaults = MIL_SORT_BY_NAME(arena, flexible->defaults.items, count);
    const void **ranges = MIL_SORT_BY_NAME(arena, flexible->ranges.items, count);
    for (uint32_t i = 0; i < count; i++) {
        const mil_input_shape *usual = defaults[i], *range = ranges[i];
        if (usual->input != range->input || usual->rank != range->rank)
            return false;
    }
    return true;
}

// With the key that Apple's compiler gives the combination.
static mil_input_shapes keyed(mil_arena *arena, mil_input_shapes shapes) {
    const void **sorted = MIL_SORT_BY_NAME(arena, shapes.items, shapes.count);
    mil_buffer signature = {.arena = arena};
    for (uint32_t i = 0; i < shapes.count; i++) {
        const mil_input_shape *shape = sorted[i];
        mil_shape_key_add(&signature, mil_symbol_text(shape->input), shape->sizes, shape->rank);
    }
    shapes.key =
        mil_text_of(mil_arena_printf(arena, "%08x", mil_shape_key(mil_buffer_text(&signature))));
    return shapes;
}

void mil_rewrite_ranges(mil_rewriter *r) {
    if (!mil_has_graph(r)) // each shape is tried on one
        return;
    const mil_flexible_shapes *flexible = function_of(r)->flexible;
    if (!flexible || flexible->enumerated_count || !has_matching_defaults(r->arena, flexible))
        return;
    mil_shape_cases cases = mil_shape_cases_of(r->arena, flexible);
    mil_shape_filter filter = r->site.shapes;
    MIL_VECTOR(mil_input_shapes) kept = {0};
    mil_buffer listed = {.arena = r->arena}, left_out = {.arena = r->arena};
    for (const mil_shape_case *it = cases.items; it < cases.items + cases.count; it++) {
        bool is_kept = !filter.accepts || filter.accepts(filter.context, &it->inputs);
        if (!is_kept && it->role == MIL_SHAPE_DEFAULT)
            return;
        mil_buffer *list = is_kept ? &listed : &left_out;
        mil_put(list, list->length ? " and (" : "(");
        mil_put_input_shapes(list, &it->inputs);
        mil_put_char(list, ')');
        if (is_kept)
            MIL_PUSH(r->arena, kept, keyed(r->arena, it->inputs));
    }
    const char *assumption = "the caller pads its inputs to an enumerated shape";
    if (left_out.length)
        assumption = mil_arena_printf(r->arena,
                                      "%s, and can do without %s, which is left out as it fails "
                                      "the check",
                                      assumption, mil_buffer_string(&left_out));
    if (mil_offer(r, mil_arena_printf(r->arena, "enumerates %s", mil_buffer_string(&listed)),
                  assumption))
        mil_graph_enumerate_shapes(r->site.graph, &flexible->defaults, kept.items, kept.count);
}
