#include "graph/insert.h"

#include "graph/constant.h"
#include "graph/edit.h"
#include "graph/facts.h"
#include "graph/names.h"
#include "ops/defaults.h"
#include "ops/query.h"

enum { MOST_DEFAULT_ELEMENTS = 1 << 20 };

// An op on its way in, with room for every argument, default and label.
typedef struct {
    const mil_inserter *at;
    mil_op op;
    const mil_definition *definition; // NULL for an op that the opset lacks
    mil_argument *arguments;
    mil_attribute *attributes;
} pending_op;

static mil_node_list *list_at(const mil_inserter *at) {
    return at->before ? mil_node_of(at->before)->list : at->graph->bodies;
}

static pending_op start_op(const mil_inserter *at, const mil_symbol *name, size_t given) {
    pending_op it = {at, .op = {.name = name, .opset = (uint8_t)list_at(at)->opset}};
    it.definition = mil_definition_in(name->op, it.op.opset);
    size_t room = given + (it.definition ? it.definition->parameter_count : 0) + 1;
    it.op.arguments = it.arguments = MIL_NEW(at->graph->workspace, mil_argument, room);
    it.op.attributes.items = it.attributes = MIL_NEW(at->graph->workspace, mil_attribute, room);
    return it;
}

static mil_variable *define_results(const mil_inserter *at, const mil_op *op,
                                    const mil_type *const *types, size_t count) {
    mil_variable *results = MIL_NEW(at->graph->workspace, mil_variable, count);
    for (size_t i = 0; i < count; i++) {
        results[i] = (mil_variable){.type = types[i], .op = op, .name_start = op->name_start};
        mil_define_variable(at->graph, &results[i]);
    }
    return results;
}

static const mil_op *commit(pending_op *it, const mil_type *const *types, size_t count) {
    const mil_inserter *at = it->at;
    mil_graph *graph = at->graph;
    if (at->labels && count)
        it->attributes[it->op.attributes.count++] = (mil_attribute){
            mil_graph_symbol(graph, mil_text_of("name")), *mil_graph_string(graph, "").value};
    if (at->before) { // where a finding about it would point
        it->op.span = at->before->span;
        it->op.name_start = at->before->name_start;
    }
    mil_node *node = MIL_NEW(graph->workspace, mil_node, 1);
    *node = (mil_node){.op = it->op,
                       .next = mil_node_of(at->before),
                       .list = list_at(at),
                       .edit = graph->edit,
                       .is_labelled = at->labels && count};
    mil_set_arguments(graph, node, it->arguments, it->op.argument_count);
    node->op.results = define_results(at, &node->op, types, count);
    node->op.result_count = (uint32_t)count;
    for (size_t i = 0; i < count; i++)
        mil_graph_rename(graph, &node->op.results[i], mil_graph_fresh_name(graph, at->stem));
    mil_link_node(graph, node);
    mil_record_change(graph, (mil_graph_change){MIL_CHANGE_INSERT, &node->op});
    return &node->op;
}

const mil_variable *mil_insert_constant(const mil_inserter *at, const mil_value *value) {
    pending_op it = start_op(at, mil_graph_op_symbol(at->graph, MIL_OP_const), 0);
    it.attributes[it.op.attributes.count++] =
        (mil_attribute){mil_graph_parameter_symbol(at->graph, MIL_ARG_val), *value};
    return commit(&it, &value->type, 1)->results;
}

static mil_operand place_operand(const mil_inserter *at, const mil_symbol *parameter,
                                 mil_operand operand) {
    const mil_value *value = operand.value;
    if (value && !value->type)
        mil_graph_refuse(at->graph, "the value of `%s` is malformed", parameter->text);
    if (!value || (!at->names_scalars && !value->type->rank && value->form != MIL_VALUE_BLOB))
        return operand;
    mil_inserter named = *at;
    named.stem = mil_text_of(mil_arena_printf(at->graph->workspace, "%.*s_%s",
                                              MIL_TEXT_ARGS(at->stem), parameter->text));
    return (mil_operand){.variable = mil_insert_constant(&named, value)};
}

static void attach(pending_op *it, const mil_argument *argument) {
    const mil_parameter *parameter =
        it->definition ? mil_parameter_in(it->definition, argument->name->parameter) : NULL;
    const mil_value *constant = mil_operand_constant(argument->operands);
    if (parameter && parameter->placement == MIL_IN_BRACKETS && argument->operand_count == 1 &&
        constant) {
        it->attributes[it->op.attributes.count++] = (mil_attribute){argument->name, *constant};
        return;
    }
    mil_operand *operands = MIL_NEW(it->at->graph->workspace, mil_operand, argument->operand_count);
    for (uint32_t i = 0; i < argument->operand_count; i++)
        operands[i] = place_operand(it->at, argument->name, argument->operands[i]);
    it->arguments[it->op.argument_count++] =
        (mil_argument){argument->name, operands, argument->operand_count};
}

// An empty operand if the op can do without the argument, or there is no default.
static mil_operand default_for(mil_graph *graph, mil_call *call, const mil_parameter *parameter) {
    // The default `pad_type` would have the op ignore its `pad`.
    if (parameter->name == MIL_ARG_pad_type && mil_given(call, MIL_ARG_pad))
        return mil_graph_string(graph, "custom");
    mil_default usual;
    if (parameter->presence == MIL_OPTIONAL ||
        !mil_default_for(call, parameter, MOST_DEFAULT_ELEMENTS, &usual))
        return (mil_operand){0};
    mil_value value = mil_literal_value(usual.type, usual.literal);
    return (mil_operand){.value = mil_arena_copy(graph->workspace, &value, 1, sizeof value)};
}

static void attach_defaults(pending_op *it, mil_call *call) {
    mil_graph *graph = it->at->graph;
    // An unknown argument may be a misspelling of one that has a default.
    if (!mil_call_bind(call, &it->op) || call->has_unknown_argument)
        return;
    for (uint32_t i = 0; i < it->definition->parameter_count; i++) {
        const mil_parameter *parameter = &it->definition->parameters[i];
        if (call->bindings[i].operands)
            continue;
        mil_operand usual = default_for(graph, call, parameter);
        if (usual.value)
            attach(it,
                   &(mil_argument){mil_graph_parameter_symbol(graph, parameter->name), &usual, 1});
    }
}

// The op table knows the shape of a buffer, but not its layout.
static bool has_whole_types(const mil_call *call) {
    return call->is_inferred &&
           (!call->results.count || call->results.items[0]->kind != MIL_TYPE_TENSOR_BUFFER);
}

// A mere warning refuses the op only if it leaves the results without a type.
static void infer(mil_graph *graph, mil_op_checker *checker, const mil_op *op) {
    mil_diagnostics findings = {.arena = graph->workspace};
    checker->diagnostics = &findings;
    bool is_valid = mil_infer_op(checker, op);
    checker->diagnostics = NULL;
    if (is_valid && has_whole_types(&checker->call))
        return;
    const mil_diagnostic *worst = NULL;
    for (size_t i = 0; i < findings.kept.count; i++)
        if (!worst || findings.kept.items[i]->severity > worst->severity)
            worst = findings.kept.items[i];
    if (!worst)
        mil_graph_refuse(graph, "the type that `%s` yields cannot be inferred from these arguments",
                         op->name->text);
    mil_graph_refuse(graph, "%s [%s]%s%s", worst->message, worst->rule->id,
                     worst->help ? "\nhelp: " : "", worst->help ? worst->help : "");
}

const mil_op *mil_insert_op(const mil_inserter *at, const mil_symbol *name,
                            const mil_argument *arguments, size_t count) {
    mil_op_checker *checker = mil_informed_checker(at->graph);
    mil_call *call = &checker->call;
    pending_op it = start_op(at, name, count);
    for (size_t i = 0; i < count; i++)
        attach(&it, &arguments[i]);
    attach_defaults(&it, call);
    infer(at->graph, checker, &it.op);
    const mil_op *op = call->op = commit(&it, call->results.items, call->results.count);
    mil_remember_results(at->graph);
    return op;
}

mil_operand mil_insert(const mil_inserter *at, mil_op_kind kind, const mil_named_operand *operands,
                       size_t count) {
    mil_graph *graph = at->graph;
    mil_operand *values = MIL_NEW(graph->workspace, mil_operand, count);
    mil_argument *arguments = MIL_NEW(graph->workspace, mil_argument, count);
    size_t argument_count = 0;
    for (const mil_named_operand *given = operands; given < operands + count; given++) {
        if (!given->operand.variable && !given->operand.value)
            continue;
        if (!argument_count || arguments[argument_count - 1].name->parameter != given->name)
            arguments[argument_count++] =
                (mil_argument){mil_graph_parameter_symbol(graph, given->name), values};
        *values++ = given->operand;
        arguments[argument_count - 1].operand_count++;
    }
    const mil_op *op =
        mil_insert_op(at, mil_graph_op_symbol(graph, kind), arguments, argument_count);
    return (mil_operand){.variable = op->result_count ? op->results : NULL};
}

mil_inserter mil_insert_before(mil_graph *graph, const mil_op *op) {
    return (mil_inserter){
        .graph = graph,
        .before = op,
        .stem = mil_symbol_text(op->result_count ? op->results[0].name : op->name),
        .labels = mil_attribute_named(op->attributes, "name"),
    };
}

static bool can_inherit(const mil_graph *graph, const mil_op *op, const mil_variable *variable) {
    const mil_node *last = mil_node_of(op)->previous;
    return variable && last && variable->op == &last->op && !last->origin &&
           last->edit == graph->edit && last->op.result_count == 1 &&
           !mil_graph_uses(graph, variable);
}

bool mil_is_parameter_of(const mil_op *op, const mil_attribute *attribute) {
    const mil_definition *definition = mil_definition_in(mil_op_kind_of(op), op->opset);
    return definition && mil_parameter_in(definition, attribute->name->parameter);
}

static mil_attributes inherited_attributes(mil_graph *graph, const mil_op *heir, const mil_op *op) {
    mil_attribute *items =
        MIL_NEW(graph->workspace, mil_attribute, heir->attributes.count + op->attributes.count);
    uint32_t count = 0;
    for (uint32_t i = 0; i < heir->attributes.count; i++)
        if (mil_is_parameter_of(heir, &heir->attributes.items[i]))
            items[count++] = heir->attributes.items[i];
    for (uint32_t i = 0; i < op->attributes.count; i++)
        if (!mil_is_parameter_of(op, &op->attributes.items[i]))
            items[count++] = op->attributes.items[i];
    return (mil_attributes){items, count};
}

void mil_replace_op(mil_graph *graph, const mil_op *op, mil_operand value) {
    if (op->result_count != 1)
        mil_graph_refuse(graph, "`%s` has %u results, not one", op->name->text, op->result_count);
    if (!can_inherit(graph, op, value.variable)) {
        mil_inserter at = mil_insert_before(graph, op);
        value = MIL_INSERT(&at, identity, {MIL_ARG_x, value});
    }
    mil_variable *result = mil_own_variable(graph, value.variable);
    mil_node *heir = mil_node_of(result->op);
    mil_graph_replace_uses(graph, op->results, result);
    mil_graph_erase(graph, op);

    uint32_t index = result->index;
    *result = op->results[0];
    result->op = &heir->op;
    result->index = index;
    heir->op.attributes = inherited_attributes(graph, &heir->op, op);
    heir->is_labelled = false;
    heir->origin = mil_op_origin(op);
}
