// Appends an op: names its arguments, fills in defaults, and lets the checker infer its results.
#include "builder/builder.h"
#include "ops/defaults.h"

enum { MOST_DEFAULT_ELEMENTS = 1 << 20 };

// An op with room for every argument that it is given, and every default.
typedef struct {
    mil_op *op;
    mil_argument *arguments;
    mil_attribute *attributes;
} growing_op;

static mil_op *new_op(mil_builder *b, const char *name) {
    mil_op *op = MIL_NEW(b->arena, mil_op, 1);
    op->name = mil_builder_name(b, name);
    op->opset = (uint8_t)mil_builder_draft(b)->opset;
    return op;
}

// Puts the op in the function, and gives its first result.
static mil_var *commit(mil_builder *b, mil_op *op, const mil_type *const *types, size_t count,
                       const char *stem) {
    mil_variable *results = MIL_NEW(b->arena, mil_variable, count);
    mil_symbol *placeholder = mil_intern(&b->program->symbols, mil_text_of(stem));
    mil_var *first = NULL, **link = &first;
    for (size_t i = 0; i < count; i++, link = &(*link)->next) {
        results[i] = (mil_variable){.name = placeholder, .type = types[i], .op = op};
        *link = mil_builder_define(b, &results[i], stem);
    }
    op->results = results;
    op->result_count = (uint32_t)count;
    mil_draft *draft = mil_builder_draft(b);
    op->index = (uint32_t)draft->ops.count;
    MIL_PUSH(b->arena, draft->ops, op);
    return first;
}

// A constant gets one `const` in each function that uses it.
static const mil_variable *variable_for(mil_builder *b, mil_var *var, const mil_symbol *parameter) {
    const mil_draft *draft = mil_builder_draft(b);
    if (var->draft != draft) {
        mil_op *op = new_op(b, "const");
        op->attributes = mil_builder_attribute(b, "val", var->value);
        var->variable =
            commit(b, op, &var->type, 1, var->stem ? var->stem : parameter->text)->variable;
        var->draft = draft;
    }
    return var->variable;
}

static void attach(mil_builder *b, growing_op *it, const mil_draft_argument *argument) {
    if (argument->parameter && argument->parameter->placement == MIL_IN_BRACKETS &&
        argument->count == 1 && mil_var_is_constant(argument->vars[0])) {
        it->attributes[it->op->attributes.count++] =
            (mil_attribute){argument->name, argument->vars[0]->value};
        return;
    }
    mil_operand *operands = MIL_NEW(b->arena, mil_operand, argument->count);
    for (size_t i = 0; i < argument->count; i++)
        operands[i].variable = variable_for(b, argument->vars[i], argument->name);
    it->arguments[it->op->argument_count++] =
        (mil_argument){argument->name, operands, (uint32_t)argument->count};
}

static mil_draft_argument resolve(mil_builder *b, const mil_op *op, const mil_arg *arg,
                                  size_t position) {
    const mil_definition *definition = mil_definition_in(op->name->op, op->opset);
    if (!arg->name && position >= definition->parameter_count)
        mil_builder_stop(b, "`%s` takes at most %u argument%s", op->name->text,
                         definition->parameter_count, mil_plural(definition->parameter_count));
    const mil_symbol *name = mil_builder_name(
        b, arg->name ? arg->name : mil_parameter_text(definition->parameters[position].name));

    bool is_several = arg->var->kind == MIL_VAR_SEVERAL;
    size_t count = is_several ? arg->var->member_count : 1;
    mil_var **vars =
        mil_arena_copy(b->arena, is_several ? arg->var->members : &arg->var, count, sizeof *vars);
    for (size_t i = 0; i < count; i++)
        mil_builder_expect_usable(b, vars[i]);
    return (mil_draft_argument){name, mil_parameter_in(definition, name->parameter), vars, count};
}

static bool is_label(const mil_arg *arg) {
    return arg->var && arg->name && strcmp(arg->name, "name") == 0;
}

// What the names of the op's results start with.
static const char *stem_for(mil_builder *b, const mil_op *op, const mil_arg *args, size_t count) {
    for (size_t i = 0; i < count; i++) {
        if (!is_label(&args[i]))
            continue;
        mil_text label;
        mil_builder_expect_usable(b, args[i].var);
        if (args[i].var->kind != MIL_VAR_CONSTANT || !mil_value_string(&args[i].var->value, &label))
            mil_builder_stop(b, "the `name` of `%s` must be a string", op->name->text);
        return mil_builder_stem(b, label);
    }
    return op->name->text;
}

static void attach_given(mil_builder *b, growing_op *it, const mil_arg *args, size_t count) {
    if (count > MIL_MAX_PARAMETERS)
        mil_builder_stop(b, "no op takes more than %d arguments", MIL_MAX_PARAMETERS);
    mil_draft_argument arguments[MIL_MAX_PARAMETERS];
    size_t given = 0;
    for (size_t i = 0; i < count; i++) {
        if (!args[i].var || is_label(&args[i]))
            continue;
        arguments[given] = resolve(b, it->op, &args[i], i);
        for (size_t j = 0; j < given; j++)
            if (arguments[j].name == arguments[given].name)
                mil_builder_stop(b, "`%s` of `%s` is given twice", arguments[j].name->text,
                                 it->op->name->text);
        given++;
    }
    mil_builder_settle_literals(b, arguments, given);
    for (size_t i = 0; i < given; i++)
        attach(b, it, &arguments[i]);
}

// The default `pad_type` would have the op ignore its `pad`.
static bool implies_custom_padding(const mil_call *call, const mil_parameter *parameter) {
    return parameter->name == MIL_ARG_pad_type && mil_given(call, MIL_ARG_pad) &&
           !mil_given(call, MIL_ARG_pad_type);
}

static void attach_defaults(mil_builder *b, growing_op *it, mil_call *call) {
    mil_call_bind(call, it->op);
    if (call->has_unknown_argument) // it may be a misspelling of one that has a default
        return;
    for (uint32_t i = 0; i < call->definition->parameter_count; i++) {
        const mil_parameter *parameter = &call->definition->parameters[i];
        mil_default value;
        if (implies_custom_padding(call, parameter))
            value = (mil_default){.type = mil_builder_string_type(b), .literal = "\"custom\""};
        else if (call->bindings[i].operands || parameter->presence == MIL_OPTIONAL ||
                 !mil_default_for(call, parameter, MOST_DEFAULT_ELEMENTS, &value))
            continue;
        mil_var constant = {.kind = MIL_VAR_CONSTANT,
                            .type = value.type,
                            .value = mil_inline_value(b, value.type, value.literal)};
        const mil_symbol *name = mil_builder_name(b, mil_parameter_text(parameter->name));
        attach(b, it, &(mil_draft_argument){name, parameter, &(mil_var *){&constant}, 1});
    }
}

// The op table knows the shape of a buffer, but not its layout.
static bool has_whole_types(const mil_call *call) {
    return call->is_inferred && call->results.count &&
           call->results.items[0]->kind != MIL_TYPE_TENSOR_BUFFER;
}

// A mere warning stops the call only if it leaves the results without a type.
static void infer(mil_builder *b, mil_op_checker *checker, const mil_op *op) {
    mil_diagnostics findings = {.arena = b->arena};
    checker->diagnostics = &findings;
    bool is_sound = mil_infer_op(checker, op);
    checker->diagnostics = NULL;
    if (is_sound && has_whole_types(&checker->call))
        return;
    const mil_diagnostic *worst = NULL;
    for (size_t i = 0; i < findings.kept.count; i++)
        if (!worst || findings.kept.items[i]->severity > worst->severity)
            worst = findings.kept.items[i];
    if (!worst)
        mil_builder_stop(b, "the type that `%s` yields cannot be inferred from these arguments",
                         op->name->text);
    mil_builder_stop(b, "%s [%s]%s%s", worst->message, worst->rule->id,
                     worst->help ? "\nhelp: " : "", worst->help ? worst->help : "");
}

mil_var *mil_builder_append(mil_builder *b, const char *op, const mil_arg *args, size_t count) {
    growing_op it = {new_op(b, op)};
    mil_op_checker *checker = &mil_builder_draft(b)->checker;
    const mil_definition *definition = mil_definition_in(it.op->name->op, it.op->opset);
    if (definition) {
        size_t room = definition->parameter_count;
        it.op->arguments = it.arguments = MIL_NEW(b->arena, mil_argument, count + room);
        it.op->attributes.items = it.attributes = MIL_NEW(b->arena, mil_attribute, room);
        attach_given(b, &it, args, count);
        attach_defaults(b, &it, &checker->call);
    }
    infer(b, checker, it.op);
    mil_call *call = &checker->call;
    mil_var *first =
        commit(b, it.op, call->results.items, call->results.count, stem_for(b, it.op, args, count));
    mil_call_remember(call);
    return first;
}

typedef struct {
    const char *op;
    const mil_arg *args;
    mil_var *const *vars;
    size_t count;
} op_request;

static void *add_op(mil_builder *b, const void *request) {
    const op_request *given = request;
    return mil_builder_append(b, given->op, given->args, given->count);
}

mil_var *mil_build_op(mil_builder *b, const char *op, const mil_arg *args, size_t count) {
    return mil_builder_run(b, add_op, &(op_request){op, args, .count = count});
}

const char *mil_builder_op_name(size_t index) {
    return index < MIL_OP_COUNT - 1 ? mil_op_kind_text((mil_op_kind)(index + 1)) : NULL;
}

static void *add_several(mil_builder *b, const void *request) {
    const op_request *given = request;
    if (!given->count || given->count > UINT32_MAX)
        mil_builder_stop(b, "an argument cannot have %zu operands", given->count);
    for (size_t i = 0; i < given->count; i++) {
        mil_builder_expect_usable(b, given->vars[i]);
        if (given->vars[i]->kind == MIL_VAR_SEVERAL)
            mil_builder_stop(b, "lists of operands do not nest");
    }
    mil_var **members = mil_arena_copy(b->arena, given->vars, given->count, sizeof *members);
    return mil_builder_var(
        b, (mil_var){.kind = MIL_VAR_SEVERAL, .members = members, .member_count = given->count});
}

mil_var *mil_build_several(mil_builder *b, mil_var *const *vars, size_t count) {
    return mil_builder_run(b, add_several, &(op_request){.vars = vars, .count = count});
}
