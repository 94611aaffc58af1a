#include "ast/printer.h"
#include "base/nearest.h"
#include "ops/query.h"
#include "ops/validate/stages.h"

const mil_rule mil_rule_unknown_argument = {
    .id = "mil/unknown-argument",
    .severity = MIL_ERROR,
    .summary = "an op has no argument of this name",
    .reason = "Arguments are matched by name, and an op's names may change with the opset. "
              "`milgate ops NAME` lists them.",
    .evidence = "The op definitions of coremltools 9. Apple's compiler is recorded to refuse a "
                "`concat` with `x0` and `x1`.",
};

const mil_rule mil_rule_misplaced_argument = {
    .id = "mil/misplaced-argument",
    .severity = MIL_ERROR,
    .summary = "a parameter is in the wrong brackets",
    .reason = "`const` and the `constexpr_` ops of ios16 take their parameters as attributes, in "
              "`[ ]`. Every other op takes them in `( )`, and ignores an attribute of the "
              "same name: a warning, if the op can do without it.",
    .evidence = "The exporter of coremltools 9. Apple's compiler is recorded to refuse "
                "`constexpr_affine_dequantize` with its parameters in `( )`.",
};

// Bounds the size of a fix.
enum { MOST_MOVED_BYTES = 1 << 16 };

// What other frameworks call a parameter, where spelling gives no clue.
static const struct {
    const char *name;
    mil_parameter_name parameter;
} synonyms[] = {
    {"axes", MIL_ARG_axis}, {"axis", MIL_ARG_axes}, {"dim", MIL_ARG_axes},
    {"dim", MIL_ARG_axis},  {"dims", MIL_ARG_axes}, {"eps", MIL_ARG_epsilon},
    {"input", MIL_ARG_x},   {"other", MIL_ARG_y},   {"padding", MIL_ARG_pad},
};

// The absent parameter that a name resembles, or else the only one that the op lacks. `is_same`
// says that the name means that parameter, and no other thing.
static const char *nearest_parameter(const mil_call *call, const mil_symbol *name, bool *is_same) {
    *is_same = true;
    for (size_t i = 0; i < MIL_COUNT(synonyms); i++) {
        mil_parameter_name meant = synonyms[i].parameter;
        if (mil_text_is(mil_symbol_text(name), synonyms[i].name) && call->slots[meant] &&
            !mil_given(call, meant))
            return mil_parameter_text(meant);
    }
    mil_nearest nearest = mil_nearest_to(mil_symbol_text(name));
    const char *lacking = NULL;
    uint32_t lacking_count = 0, unknown_count = 0;
    for (uint32_t i = 0; i < call->definition->parameter_count; i++) {
        const mil_parameter *parameter = &call->definition->parameters[i];
        if (call->bindings[i].operands)
            continue;
        mil_nearest_offer(&nearest, mil_parameter_text(parameter->name));
        if (parameter->presence != MIL_OPTIONAL) {
            lacking = mil_parameter_text(parameter->name);
            lacking_count++;
        }
    }
    for (uint32_t i = 0; i < call->op->argument_count && unknown_count < 2; i++)
        unknown_count += !call->slots[call->op->arguments[i].name->parameter];
    *is_same = mil_nearest_correction(&nearest);
    return nearest.best ? nearest.best : lacking_count == 1 && unknown_count == 1 ? lacking : NULL;
}

// Another definition of the op that has the parameter, or NULL.
static const mil_definition *definition_with(const mil_op *op, const mil_symbol *name) {
    const mil_op_row *row = &mil_op_table[mil_op_kind_of(op)];
    for (uint32_t i = 0; i < row->definition_count; i++)
        if (mil_parameter_in(&row->definitions[i], name->parameter))
            return &row->definitions[i];
    return NULL;
}

// Whether the advice was about this name alone.
static bool advise_on_unknown(const mil_call *call, mil_diagnostic *diagnostic,
                              const mil_symbol *name) {
    if (mil_text_is(mil_symbol_text(name), "name")) {
        mil_help(diagnostic, "an op's label is an attribute: `%s(…)[name = …]`",
                 call->op->name->text);
        return true;
    }
    const mil_definition *other = definition_with(call->op, name);
    bool is_same = false;
    const char *nearest = other ? NULL : nearest_parameter(call, name, &is_same);
    if (nearest) {
        mil_help(diagnostic, "did you mean `%s`?", nearest);
        if (is_same)
            mil_fix(diagnostic, MIL_FIX_UNSAFE, diagnostic->span, "%s", nearest);
    } else if (other) {
        mil_help(diagnostic, "that belongs to its %s form; in this opset it is `%s`",
                 mil_opset_tag(other->since), mil_outline_text(call));
    } else {
        mil_help(diagnostic, "it is `%s`", mil_outline_text(call));
    }
    return nearest;
}

// Names that resemble nothing usually share one misunderstanding, so the first stands for all.
static void report_unknown(mil_op_checker *checker) {
    const mil_op *op = checker->call.op;
    mil_severity severity = mil_severity_of_novelty(op);
    for (uint32_t i = 0; i < op->argument_count; i++) {
        const mil_symbol *name = op->arguments[i].name;
        if (checker->call.slots[name->parameter])
            continue;
        mil_diagnostic *diagnostic = mil_op_diagnose(
            checker, &mil_rule_unknown_argument, severity,
            mil_name_span(name, op->arguments[i].name_start), "`%s` has no argument `%s`%s",
            op->name->text, name->text,
            severity == MIL_ERROR ? "" : " that milgate knows, so it is not checked");
        if (!diagnostic || !advise_on_unknown(&checker->call, diagnostic, name))
            return;
    }
}

static bool print_operand(const mil_call *call, mil_buffer *out, const mil_operand *operand,
                          bool as_attribute) {
    if (operand->variable && !as_attribute) {
        mil_put(out, operand->variable->name->text);
        return true;
    }
    const mil_value *value = mil_operand_constant(operand);
    if (!value || value->literal_length > MOST_MOVED_BYTES)
        return false;
    mil_print_value(out, value, call->minor_version);
    return true;
}

static bool print_parameters(const mil_call *call, mil_buffer *out, bool in_brackets) {
    for (uint32_t i = 0; i < call->definition->parameter_count; i++) {
        const mil_parameter *parameter = &call->definition->parameters[i];
        const mil_bound_argument *binding = &call->bindings[i];
        if (!binding->operands || (parameter->placement == MIL_IN_BRACKETS) != in_brackets)
            continue;
        mil_putf(out, "%s%s = %s", out->length ? ", " : "", mil_parameter_text(parameter->name),
                 binding->count > 1 ? "(" : "");
        for (uint32_t j = 0; j < binding->count; j++) {
            mil_put(out, j ? ", " : "");
            if (!print_operand(call, out, &binding->operands[j], in_brackets))
                return false;
        }
        mil_put(out, binding->count > 1 ? ")" : "");
    }
    return true;
}

// Writes both lists afresh.
static void fix_placement(const mil_call *call, mil_diagnostic *diagnostic) {
    const mil_op *op = call->op;
    mil_buffer arguments = {.arena = call->arena}, attributes = {.arena = call->arena};
    for (uint32_t i = 0; i < op->attributes.count; i++) {
        const mil_attribute *attribute = &op->attributes.items[i];
        if (call->slots[attribute->name->parameter])
            continue;
        mil_putf(&attributes, "%s%s = ", attributes.length ? ", " : "", attribute->name->text);
        mil_print_value(&attributes, &attribute->value, call->minor_version);
    }
    if (op->extras || !print_parameters(call, &arguments, false) ||
        !print_parameters(call, &attributes, true))
        return;
    bool bracketed = attributes.length;
    mil_fix(diagnostic, MIL_FIX_SAFE, (mil_span){mil_op_name_span(op).end, op->span.end},
            "(%s)%s%s%s;", mil_buffer_string(&arguments), bracketed ? "[" : "",
            mil_buffer_string(&attributes), bracketed ? "]" : "");
}

static void report_misplaced(mil_op_checker *checker) {
    const mil_call *call = &checker->call;
    uint32_t set = 0;
    bool is_refused = false, to_brackets = false;
    for (uint32_t i = 0; i < call->definition->parameter_count; i++) {
        const mil_parameter *parameter = &call->definition->parameters[i];
        if (call->bindings[i].is_misplaced) {
            set |= 1u << i;
            is_refused |= parameter->presence <= MIL_NEEDED;
            to_brackets = parameter->placement == MIL_IN_BRACKETS;
        }
    }
    mil_diagnostic *diagnostic =
        mil_op_diagnose(checker, &mil_rule_misplaced_argument, is_refused ? MIL_ERROR : MIL_WARNING,
                        mil_op_name_span(call->op), "`%s` takes %s in %s, not in %s",
                        call->op->name->text, mil_parameters_text(call, set),
                        to_brackets ? "`[ ]`" : "`( )`", to_brackets ? "`( )`" : "`[ ]`");
    if (!diagnostic)
        return;
    mil_help(diagnostic, "it is `%s`%s", mil_outline_text(call),
             to_brackets ? ", and what is in `[ ]` is a value, never a name" : "");
    fix_placement(call, diagnostic);
    if (!is_refused && diagnostic->edits.count)
        mil_assume(diagnostic, "the op should heed %s, which it now ignores",
                   mil_parameters_text(call, set));
}

bool mil_check_argument_names(mil_op_checker *checker) {
    const mil_call *call = &checker->call;
    if (call->has_unknown_argument) {
        report_unknown(checker);
        return false;
    }
    if (call->has_misplaced_argument) {
        report_misplaced(checker);
        return false;
    }
    return true;
}
