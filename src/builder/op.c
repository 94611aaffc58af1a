// Appends an op: names its arguments and settles its literals, for the graph to insert.
#include "builder/builder.h"
#include "ops/query.h"

static mil_inserter appending(mil_builder *b, const char *stem) {
    return (mil_inserter){.graph = mil_builder_function(b)->graph,
                          .stem = mil_text_of(stem),
                          .labels = true,
                          .names_scalars = true};
}

static const mil_variable *plain_variable(mil_builder *b, mil_var *var, const char *stem) {
    const mil_built_function *function = mil_builder_function(b);
    if (var->function != function) {
        mil_inserter at = appending(b, var->stem ? var->stem : stem);
        var->variable = mil_insert_constant(&at, &var->value);
        var->function = function;
    }
    return var->variable;
}

static mil_operand part_of(mil_builder *b, mil_var *part, const char *stem) {
    return (mil_operand){.variable = part ? plain_variable(b, part, stem) : NULL};
}

// A constant gets one op in each function that uses it.
static const mil_variable *variable_for(mil_builder *b, mil_var *var, const mil_symbol *parameter) {
    const mil_built_function *function = mil_builder_function(b);
    if (var->parts.codes && var->function != function) {
        mil_inserter at = appending(b, var->stem ? var->stem : parameter->text);
        mil_operand codes = part_of(b, var->parts.codes, "codes");
        mil_operand scales = part_of(b, var->parts.scales, "scales");
        mil_operand offsets = part_of(b, var->parts.offsets, "offsets");
        var->variable = MIL_INSERT(&at, constexpr_blockwise_shift_scale, {MIL_ARG_data, codes},
                                   {MIL_ARG_scale, scales}, {MIL_ARG_offset, offsets})
                            .variable;
        var->function = function;
    }
    return plain_variable(b, var, parameter->text);
}

static mil_argument argument_for(mil_builder *b, const mil_given_argument *argument) {
    mil_operand *operands = MIL_NEW(b->arena, mil_operand, argument->count);
    for (size_t i = 0; i < argument->count; i++)
        operands[i].variable = variable_for(b, argument->vars[i], argument->name);
    return (mil_argument){argument->name, operands, (uint32_t)argument->count};
}

static mil_given_argument resolve(mil_builder *b, const mil_symbol *op,
                                  const mil_definition *definition, const mil_arg *arg,
                                  size_t position) {
    if (!arg->name && position >= definition->parameter_count)
        mil_builder_stop(b, "`%s` takes at most %u argument%s", op->text,
                         definition->parameter_count, mil_plural(definition->parameter_count));
    const mil_symbol *name = mil_builder_name(
        b, arg->name ? arg->name : mil_parameter_text(definition->parameters[position].name));

    bool is_several = arg->var->kind == MIL_VAR_SEVERAL;
    size_t count = is_several ? arg->var->member_count : 1;
    mil_var **vars =
        mil_arena_copy(b->arena, is_several ? arg->var->members : &arg->var, count, sizeof *vars);
    for (size_t i = 0; i < count; i++)
        mil_builder_expect_usable(b, vars[i]);
    return (mil_given_argument){name, mil_parameter_in(definition, name->parameter), vars, count};
}

static bool is_label(const mil_arg *arg) {
    return arg->var && arg->name && strcmp(arg->name, "name") == 0;
}

// What the names of the op's results start with.
static const char *stem_for(mil_builder *b, const mil_symbol *op, const mil_arg *args,
                            size_t count) {
    for (size_t i = 0; i < count; i++) {
        if (!is_label(&args[i]))
            continue;
        mil_text label;
        mil_builder_expect_usable(b, args[i].var);
        if (args[i].var->kind != MIL_VAR_CONSTANT || !mil_value_string(&args[i].var->value, &label))
            mil_builder_stop(b, "the `name` of `%s` must be a string", op->text);
        return mil_builder_stem(b, label);
    }
    return op->text;
}

// Gives how many arguments there are.
static size_t resolve_all(mil_builder *b, const mil_symbol *op, const mil_definition *definition,
                          const mil_arg *args, size_t count, mil_argument *resolved) {
    if (count > MIL_MAX_PARAMETERS)
        mil_builder_stop(b, "no op takes more than %d arguments", MIL_MAX_PARAMETERS);
    mil_given_argument arguments[MIL_MAX_PARAMETERS];
    size_t given = 0;
    for (size_t i = 0; i < count; i++) {
        if (!args[i].var || is_label(&args[i]))
            continue;
        arguments[given] = resolve(b, op, definition, &args[i], i);
        for (size_t j = 0; j < given; j++)
            if (arguments[j].name == arguments[given].name)
                mil_builder_stop(b, "`%s` of `%s` is given twice", arguments[j].name->text,
                                 op->text);
        given++;
    }
    mil_builder_settle_literals(b, arguments, given);
    for (size_t i = 0; i < given; i++)
        resolved[i] = argument_for(b, &arguments[i]);
    return given;
}

mil_var *mil_builder_append(mil_builder *b, const char *op, const mil_arg *args, size_t count) {
    const mil_symbol *name = mil_builder_name(b, op);
    const mil_definition *definition = mil_definition_in(name->op, mil_builder_function(b)->opset);
    mil_argument arguments[MIL_MAX_PARAMETERS];
    size_t given = definition ? resolve_all(b, name, definition, args, count, arguments) : 0;
    mil_inserter at = appending(b, stem_for(b, name, args, count));
    const mil_op *made = mil_insert_op(&at, name, arguments, given);
    if (name->op == MIL_OP_write_state)
        return mil_builder_variable(b, mil_op_operand(made, MIL_ARG_input)->variable);
    if (!made->result_count)
        mil_builder_stop(b, "`%s` yields no value", op);
    mil_var *first = NULL, **link = &first;
    for (uint32_t i = 0; i < made->result_count; i++, link = &(*link)->next)
        *link = mil_builder_variable(b, &made->results[i]);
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
