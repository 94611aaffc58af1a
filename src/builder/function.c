// Functions, and their inputs and outputs.
#include "builder/builder.h"

static mil_draft *start(mil_builder *b, const char *name, const char *tag) {
    mil_symbol *symbol = mil_builder_name(b, name);
    mil_opset opset = mil_opset_from_tag(mil_text_of(tag));
    if (opset == MIL_OPSET_INVALID)
        mil_builder_stop(b, "there is no opset `%s`; milgate knows ios15 to %s",
                         mil_excerpt(b->arena, mil_text_of(tag)), mil_opset_tag(MIL_OPSET_LATEST));
    if (b->drafts.count && !MIL_LAST(b->drafts)->outputs.count)
        mil_builder_stop(b, "`%s` has no output yet, and cannot be added to once `%s` starts",
                         MIL_LAST(b->drafts)->name->text, name);
    mil_symbol *claim = mil_intern(&b->function_names, mil_symbol_text(symbol));
    if (claim->meaning)
        mil_builder_stop(b, "there is a function `%s` already", name);

    mil_draft *draft = MIL_NEW(b->arena, mil_draft, 1);
    *draft = (mil_draft){
        .name = symbol,
        .opset_tag = mil_intern(&b->program->symbols, mil_text_of(tag)),
        .opset = opset,
        .ports.arena = b->arena,
        .checker.call = {.arena = b->arena,
                         .types = &b->program->types,
                         .minor_version = MIL_VERSION_LATEST},
        .shape_signatures.arena = b->arena,
        .enumerated_shapes.arena = b->arena,
    };
    MIL_PUSH(b->arena, b->drafts, draft);
    return claim->meaning = draft;
}

mil_draft *mil_builder_draft(mil_builder *b) {
    return b->drafts.count ? MIL_LAST(b->drafts)
                           : start(b, "main", mil_opset_tag(MIL_OPSET_LATEST));
}

static void *start_function(mil_builder *b, const void *request) {
    const char *const *words = request;
    return start(b, words[0], words[1] ? words[1] : mil_opset_tag(MIL_IOS18));
}

bool mil_build_function(mil_builder *b, const char *name, const char *opset) {
    return mil_builder_run(b, start_function, (const char *const[]){name, opset});
}

mil_var *mil_builder_var(mil_builder *b, mil_var pattern) {
    pattern.builder = b;
    return mil_arena_copy(b->arena, &pattern, 1, sizeof pattern);
}

mil_var *mil_builder_define(mil_builder *b, mil_variable *variable, const char *stem) {
    mil_draft *draft = mil_builder_draft(b);
    mil_var *var = mil_builder_var(
        b, (mil_var){.type = variable->type, .stem = stem, .draft = draft, .variable = variable});
    variable->index = (uint32_t)draft->vars.count;
    MIL_PUSH(b->arena, draft->vars, var);
    return var;
}

typedef struct {
    const char *name, *dtype;
    mil_dims dims;
    mil_var *var;
} port_request;

static mil_symbol *free_port_name(mil_builder *b, const char *name) {
    mil_symbol *symbol = mil_builder_name(b, name);
    const mil_draft *draft = mil_builder_draft(b);
    if (mil_symbol_find(&draft->ports, mil_symbol_text(symbol)))
        mil_builder_stop(b, "`%s` has an input or output called `%s` already", draft->name->text,
                         name);
    return symbol;
}

static void *add_input(mil_builder *b, const void *request) {
    const port_request *port = request;
    mil_variable *variable = MIL_NEW(b->arena, mil_variable, 1);
    variable->type = mil_builder_type(b, mil_builder_dtype(b, port->dtype), port->dims, true);
    variable->name = free_port_name(b, port->name);
    mil_draft *draft = mil_builder_draft(b);
    bool is_flexible = mil_type_elements(variable->type) == MIL_DIM_UNKNOWN;
    if (is_flexible && draft->enumerated_shapes.length)
        mil_builder_stop(b, "`%s` has a `?`, so it must come before the enumerated shapes",
                         port->name);

    mil_var *var = mil_builder_define(b, variable, NULL);
    var->is_port = true;
    mil_intern(&draft->ports, mil_symbol_text(variable->name))->meaning = variable;
    MIL_PUSH(b->arena, draft->inputs, variable);
    draft->flexible_inputs += is_flexible;
    return var;
}

mil_var *mil_build_input(mil_builder *b, const char *name, const char *dtype, mil_dims dims) {
    return mil_builder_run(b, add_input, &(port_request){name, dtype, dims});
}

static void *add_output(mil_builder *b, const void *request) {
    const port_request *port = request;
    mil_var *var = port->var;
    mil_builder_expect_usable(b, var);
    mil_symbol *name = free_port_name(b, port->name);
    if (var->kind == MIL_VAR_SEVERAL)
        mil_builder_stop(b, "the output `%s` must be one value, not a list of %zu", port->name,
                         var->member_count);
    // A port keeps its name, and Apple mishandles an input that is also an output.
    if (var->kind != MIL_VAR_VARIABLE || var->is_port)
        var = mil_builder_append(b, "identity", &(mil_arg){"x", var}, 1);

    mil_draft *draft = mil_builder_draft(b);
    mil_intern(&draft->ports, mil_symbol_text(name));
    MIL_PUSH(b->arena, draft->outputs, (mil_operand){.variable = var->variable});
    var->variable->name = name;
    var->is_port = true;
    return var;
}

bool mil_build_output(mil_builder *b, const char *name, mil_var *var) {
    return mil_builder_run(b, add_output, &(port_request){.name = name, .var = var});
}

mil_var *mil_var_next(const mil_var *var) {
    return var ? var->next : NULL;
}

const char *mil_var_dtype(const mil_var *var) {
    return var && mil_type_is_tensor(var->type) ? mil_dtype_name(var->type->dtype) : NULL;
}

mil_dims mil_var_dims(const mil_var *var) {
    return mil_var_dtype(var) ? (mil_dims){var->type->dims, var->type->rank} : (mil_dims){0};
}
