#include "graph/edit.h"

#include "ast/flexible.h"
#include "ast/printer.h"
#include "graph/facts.h"
#include "graph/names.h"

bool mil_graph_edit(mil_graph *graph, mil_arena *arena, void (*work)(void *context),
                    void *context) {
    mil_informed_checker(graph); // while it is whole
    graph->edit++;
    graph->changes.count = 0;
    graph->refusal = NULL;
    graph->workspace = arena;
    graph->is_editing = true;
    bool is_done = mil_arena_run(arena, work, context);
    graph->workspace = graph->arena;
    graph->is_editing = false;
    if (!is_done && !graph->refusal)
        mil_arena_fail(arena);
    if (!is_done)
        mil_graph_undo(graph);
    return is_done;
}

void mil_graph_refuse(mil_graph *graph, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    graph->refusal = mil_arena_vprintf(graph->workspace, format, arguments);
    va_end(arguments);
    mil_arena_fail(graph->workspace);
}

const char *mil_graph_take_refusal(mil_graph *graph) {
    const char *refusal = graph->refusal;
    graph->refusal = NULL;
    return refusal;
}

const mil_graph_changes *mil_graph_last_changes(const mil_graph *graph) {
    return &graph->changes;
}

bool mil_op_is_new(const mil_graph *graph, const mil_op *op) {
    return graph->edit && mil_node_of(op)->edit == graph->edit;
}

bool mil_op_is_erased(const mil_op *op) {
    return mil_node_of(op)->is_erased;
}

static void point_at(mil_graph *graph, const mil_operand_use *use, const mil_variable *variable) {
    mil_operand_use *own = (mil_operand_use *)use;
    mil_unlink_use(graph, own);
    own->operand->variable = variable;
    mil_link_use(graph, own);
}

static void undo(mil_graph *graph, const mil_graph_change *change) {
    switch (change->kind) {
    case MIL_CHANGE_INSERT:
        mil_unlink_node(graph, mil_node_of(change->op));
        graph->sites.count -= change->op->result_count;
        mil_forget_facts(graph, graph->sites.count);
        break;
    case MIL_CHANGE_ERASE: mil_link_node(graph, mil_node_of(change->op)); break;
    case MIL_CHANGE_REDIRECT: point_at(graph, change->use, change->variable); break;
    case MIL_CHANGE_RETYPE: mil_own_variable(graph, change->variable)->type = change->type; break;
    case MIL_CHANGE_ADD_OUTPUT:
        mil_unlink_use(graph, graph->bodies->outputs.items[--graph->bodies->outputs.count]);
        break;
    case MIL_CHANGE_SHAPES:
        graph->function.flexible = change->flexible;
        graph->function.attributes = change->attributes;
        break;
    }
}

void mil_graph_undo(mil_graph *graph) {
    while (graph->changes.count)
        undo(graph, &graph->changes.items[--graph->changes.count]);
}

static const char *type_text(const mil_graph *graph, const mil_type *type) {
    return type ? mil_type_string(graph->workspace, type, graph->program->minor_version) : "?";
}

static void expect_same_type(mil_graph *graph, const mil_variable *old,
                             const mil_variable *variable) {
    if (!old->type || !variable->type || !mil_type_agrees(old->type, variable->type))
        mil_graph_refuse(graph, "`%s` is `%s`, and cannot stand for `%s`, which is `%s`",
                         variable->name->text, type_text(graph, variable->type), old->name->text,
                         type_text(graph, old->type));
}

static void redirect(mil_graph *graph, const mil_operand_use *use, const mil_variable *variable) {
    const mil_variable *old = use->operand->variable;
    mil_record_change(graph, (mil_graph_change){MIL_CHANGE_REDIRECT, .use = use, .variable = old});
    point_at(graph, use, variable);
}

void mil_graph_redirect(mil_graph *graph, const mil_operand_use *use,
                        const mil_variable *variable) {
    expect_same_type(graph, use->operand->variable, variable);
    redirect(graph, use, variable);
}

void mil_graph_replace_uses(mil_graph *graph, const mil_variable *old,
                            const mil_variable *variable) {
    expect_same_type(graph, old, variable);
    while (old != variable && mil_graph_uses(graph, old))
        mil_graph_redirect(graph, mil_graph_uses(graph, old), variable);
}

static const mil_variable *result_in_use(const mil_graph *graph, const mil_op *op) {
    for (uint32_t i = 0; i < op->result_count; i++)
        if (mil_graph_uses(graph, &op->results[i]))
            return &op->results[i];
    return NULL;
}

void mil_graph_erase(mil_graph *graph, const mil_op *op) {
    const mil_variable *used = result_in_use(graph, op);
    if (used)
        mil_graph_refuse(graph, "`%s` is still in use", used->name->text);
    mil_record_change(graph, (mil_graph_change){MIL_CHANGE_ERASE, op});
    mil_unlink_node(graph, mil_node_of(op));
}

// An op without results is there for its effect, and so may be one with blocks.
void mil_graph_erase_unused(mil_graph *graph) {
    for (const mil_op *op = mil_graph_last_op(graph); op; op = mil_op_previous(op))
        if (op->result_count && !mil_op_block_count(op) && !result_in_use(graph, op))
            mil_graph_erase(graph, op);
}

const mil_variable *mil_graph_add_input(mil_graph *graph, const mil_symbol *name,
                                        const mil_type *type) {
    mil_variable *input = MIL_NEW(graph->arena, mil_variable, 1);
    input->type = type;
    mil_define_variable(graph, input);
    mil_graph_rename(graph, input, name);
    MIL_PUSH(graph->arena, graph->inputs, input);
    graph->has_added_inputs = true;
    return input;
}

void mil_graph_retype_input(mil_graph *graph, const mil_variable *input, const mil_type *type) {
    mil_record_change(
        graph, (mil_graph_change){MIL_CHANGE_RETYPE, .variable = input, .type = input->type});
    mil_own_variable(graph, input)->type = type;
}

void mil_graph_add_output(mil_graph *graph, const mil_variable *variable) {
    mil_append_output(graph, graph->bodies, (mil_operand){.variable = variable});
    mil_record_change(
        graph, (mil_graph_change){MIL_CHANGE_ADD_OUTPUT, .use = MIL_LAST(graph->bodies->outputs)});
}

void mil_graph_replace_output(mil_graph *graph, const mil_operand_use *output,
                              const mil_variable *variable) {
    redirect(graph, output, variable);
}

void mil_graph_enumerate_shapes(mil_graph *graph, const mil_input_shapes *defaults,
                                const mil_input_shapes *combinations, size_t count) {
    mil_function *function = &graph->function;
    mil_arena *arena = graph->workspace;
    mil_flexible_shapes *flexible = MIL_NEW(arena, mil_flexible_shapes, 1);
    flexible->defaults = *defaults;
    flexible->enumerated = mil_arena_copy(arena, combinations, count, sizeof *combinations);
    flexible->enumerated_count = (uint32_t)count;

    const mil_symbol *name = mil_graph_symbol(graph, mil_text_of(MIL_FLEXIBLE_SHAPES));
    mil_attribute *attributes = MIL_NEW(arena, mil_attribute, function->attributes.count + 1);
    attributes[0] =
        (mil_attribute){name, mil_enumerated_shapes_value(arena, &graph->types, flexible)};
    uint32_t kept = 1;
    for (uint32_t i = 0; i < function->attributes.count; i++)
        if (function->attributes.items[i].name != name)
            attributes[kept++] = function->attributes.items[i];

    mil_record_change(graph, (mil_graph_change){MIL_CHANGE_SHAPES, .flexible = function->flexible,
                                                .attributes = function->attributes,
                                                .value = &attributes[0].value});
    function->flexible = flexible;
    function->attributes = (mil_attributes){attributes, kept};
}
