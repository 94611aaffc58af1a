// A function's inputs and outputs.
#include "builder/builder.h"
#include "graph/edit.h"
#include "graph/names.h"

typedef struct {
    const char *name, *dtype;
    mil_dims dims;
    mil_var *var;
    bool is_state;
} port_request;

static mil_symbol *free_port_name(mil_builder *b, const char *name) {
    mil_symbol *symbol = mil_builder_name(b, name);
    const mil_built_function *function = mil_builder_function(b);
    if (mil_symbol_find(&function->ports, mil_symbol_text(symbol)))
        mil_builder_stop(b, "`%s` has an input or output called `%s` already", function->name->text,
                         name);
    return symbol;
}

static void *add_input(mil_builder *b, const void *request) {
    const port_request *port = request;
    const mil_type *type =
        mil_builder_type(b, mil_builder_dtype(b, port->dtype), port->dims, !port->is_state);
    const mil_symbol *name = free_port_name(b, port->name);
    mil_built_function *function = mil_builder_function(b);
    bool is_flexible = mil_type_elements(type) == MIL_DIM_UNKNOWN;
    if (is_flexible && function->enumerated_shapes.count)
        mil_builder_stop(b, "`%s` has a `?`, so it must come before the enumerated shapes",
                         port->name);

    if (port->is_state && function->opset < MIL_IOS18)
        mil_builder_stop(b, "a state needs the opset ios18 or a later one");
    if (port->is_state)
        type = mil_type_intern(
            &b->program->types,
            &(mil_type){.kind = MIL_TYPE_STATE, .members = &type, .member_count = 1});

    mil_var *var = mil_builder_variable(b, mil_graph_add_input(function->graph, name, type));
    var->is_port = true;
    mil_intern(&function->ports, mil_symbol_text(name))->meaning = (void *)var->variable;
    function->flexible_inputs += is_flexible;
    return var;
}

mil_var *mil_build_input(mil_builder *b, const char *name, const char *dtype, mil_dims dims) {
    return mil_builder_run(b, add_input, &(port_request){name, dtype, dims});
}

mil_var *mil_build_state(mil_builder *b, const char *name, const char *dtype, mil_dims dims) {
    return mil_builder_run(b, add_input, &(port_request){name, dtype, dims, .is_state = true});
}

static void *add_output(mil_builder *b, const void *request) {
    const port_request *port = request;
    mil_var *var = port->var;
    mil_builder_expect_usable(b, var);
    mil_symbol *name = free_port_name(b, port->name);
    if (var->kind == MIL_VAR_SEVERAL)
        mil_builder_stop(b, "the output `%s` must be one value, not a list of %zu", port->name,
                         var->member_count);
    if (var->type->kind == MIL_TYPE_STATE)
        mil_builder_stop(b, "a state cannot be the output `%s`; `read_state` gives its tensor",
                         port->name);
    // A port keeps its name, and Apple mishandles an input that is also an output.
    if (var->kind != MIL_VAR_VARIABLE || var->is_port)
        var = mil_builder_append(b, "identity", &(mil_arg){"x", var}, 1);

    mil_built_function *function = mil_builder_function(b);
    mil_intern(&function->ports, mil_symbol_text(name));
    mil_graph_rename(function->graph, var->variable, name);
    mil_graph_add_output(function->graph, var->variable);
    var->is_port = true;
    return var;
}

bool mil_build_output(mil_builder *b, const char *name, mil_var *var) {
    return mil_builder_run(b, add_output, &(port_request){.name = name, .var = var});
}
