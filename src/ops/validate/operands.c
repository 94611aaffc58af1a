#include "base/nearest.h"
#include "ops/answer.h"
#include "ops/arguments.h"
#include "ops/describe.h"
#include "ops/query.h"
#include "ops/validate/stages.h"

const mil_rule mil_rule_argument_type = {
    .id = "mil/argument-type",
    .severity = MIL_ERROR,
    .summary = "an argument has a type that its op does not take",
    .reason = "Each parameter allows certain element types, and some must share one. MIL never "
              "converts by itself: use `cast`, or write a constant in the right type.",
    .evidence =
        "The op definitions of coremltools 9. Apple's compiler is recorded to refuse `clip` "
        "with fp32 bounds on fp16, and `select` with an fp16 condition.",
};

const mil_rule mil_rule_argument_shape = {
    .id = "mil/argument-shape",
    .severity = MIL_ERROR,
    .summary = "an argument's rank or shape does not fit its op",
    .reason = "The op cannot be computed on operands of these shapes. A `?` agrees with any size.",
    .evidence = "The type inference of coremltools 9. Apple's compiler is recorded to refuse "
                "operands that do not broadcast, products whose inner sizes differ, and an `axis` "
                "of shape [1]. For any other constant scalar, that shape gets a warning.",
};

const mil_rule mil_rule_argument_value = {
    .id = "mil/argument-value",
    .severity = MIL_ERROR,
    .summary = "a constant argument has a value that its op does not take",
    .reason = "A string is not among the op's choices, or a number is out of range. Where only "
              "coremltools is known to object, and the op still has a meaning, this is a warning.",
    .evidence =
        "The op definitions of coremltools 9, and Core ML's message \"Padding for more than "
        "two dimensions only supports `constant` mode\".",
};

const mil_rule mil_rule_not_constant = {
    .id = "mil/not-constant",
    .severity = MIL_ERROR,
    .summary = "an argument that must be constant depends on an input",
    .reason = "Axes, modes and most weights are fixed when a model is compiled. Write the value in "
              "place, or name a `const`.",
    .evidence = "The op definitions of coremltools 9.",
};

const mil_rule mil_rule_nested_block = {
    .id = "mil/nested-block",
    .severity = MIL_ERROR,
    .summary = "an op's blocks do not fit it",
    .reason =
        "`cond` has two blocks without inputs, which return the same types. `while_loop` has "
        "a condition and a body, which both take the loop's values; the first returns a bool, "
        "the second the next values. No other op has blocks.",
    .evidence = "The op definitions of coremltools 9.",
};

// One operand of one argument.
typedef struct {
    const mil_parameter *parameter;
    const mil_operand *operand;
    const mil_type *type;
} subject;

static const char *name_of(const subject *it) {
    return mil_parameter_text(it->parameter->name);
}

// "`x` of `conv` must be WANTED, but is FOUND"
static mil_diagnostic *report(mil_op_checker *checker, const mil_rule *rule, mil_severity severity,
                              const subject *it, const char *wanted, const char *found) {
    return mil_operand_diagnose(
        checker, (mil_operand_fault){rule, severity, it->operand->span, it->operand},
        "`%s` of `%s` must %s, but %s", name_of(it), checker->call.op->name->text, wanted, found);
}

MIL_COLD static void report_kind(mil_op_checker *checker, const subject *it) {
    mil_arena *arena = checker->call.arena;
    mil_diagnostic *diagnostic =
        report(checker, &mil_rule_argument_type, MIL_ERROR, it,
               mil_arena_printf(arena, "be a %s", mil_type_kind_name(it->parameter->kind)),
               mil_arena_printf(arena, "is `%s`", mil_type_text(&checker->call, it->type)));
    if (it->type->kind == MIL_TYPE_STATE)
        mil_help(diagnostic, "`read_state` gives the tensor that a state holds");
    else if (it->type->kind == MIL_TYPE_TENSOR_BUFFER || it->type->kind == MIL_TYPE_PIXEL_BUFFER)
        mil_help(diagnostic, "`%s_to_tensor` gives a tensor", mil_type_kind_name(it->type->kind));
}

static void advise_conversion(mil_diagnostic *diagnostic, const subject *it, const char *dtype) {
    if (mil_operand_constant(it->operand))
        mil_help(diagnostic, "write the constant as %s", dtype);
    else
        mil_help(diagnostic, "`cast` it to %s", dtype);
}

// From ios17 Apple's compiler has arithmetic of its own that coremltools does not describe, so an
// op that takes any number may well take the narrow integers of that opset too.
static bool may_be_narrow_arithmetic(const mil_op *op, const subject *it) {
    mil_dtype dtype = it->type->dtype;
    return op->opset >= MIL_IOS17 && mil_dtype_is_integer(dtype) &&
           (mil_dtype_bits(dtype) == 8 || mil_dtype_bits(dtype) == 16) &&
           mil_dtype_set_has(it->parameter->dtypes, MIL_INT32) &&
           mil_dtype_set_has(it->parameter->dtypes, MIL_FP16);
}

// Apple's compiler is reported to take this type where coremltools has only quantized integers.
// That is a doubt about the target, which `ane/fp8` voices once for a whole function.
static bool may_be_quantized_as(const mil_op *op, mil_dtype dtype) {
    mil_op_kind kind = mil_op_kind_of(op);
    return dtype == MIL_FP8E4M3FN && op->opset >= MIL_IOS18 &&
           (kind == MIL_OP_quantize || kind == MIL_OP_dequantize ||
            kind == MIL_OP_constexpr_blockwise_shift_scale);
}

static bool allows_dtype(const mil_op *op, const subject *it) {
    return mil_dtype_set_has(it->parameter->dtypes, it->type->dtype) ||
           (may_be_quantized_as(op, it->type->dtype) &&
            mil_dtype_set_has(it->parameter->dtypes, MIL_INT8));
}

MIL_COLD static void report_dtype(mil_op_checker *checker, const subject *it) {
    const mil_op *op = checker->call.op;
    mil_buffer allowed = {.arena = checker->call.arena};
    mil_print_dtypes(&allowed, it->parameter->dtypes);
    mil_diagnostic *diagnostic =
        report(checker, &mil_rule_argument_type,
               may_be_narrow_arithmetic(op, it) ? MIL_WARNING : mil_severity_of_novelty(op), it,
               mil_arena_printf(allowed.arena, "be %s", mil_buffer_string(&allowed)),
               mil_arena_printf(allowed.arena, "is %s", mil_dtype_name(it->type->dtype)));
    for (unsigned opset = op->opset + 1u; opset <= MIL_OPSET_LATEST; opset++) {
        const mil_parameter *later =
            mil_parameter_in(mil_definition_in(mil_op_kind_of(op), opset), it->parameter->name);
        if (later && mil_dtype_set_has(later->dtypes, it->type->dtype)) {
            mil_help(diagnostic, "it may be %s from %s on", mil_dtype_name(it->type->dtype),
                     mil_opset_tag(opset));
            return;
        }
    }
    advise_conversion(diagnostic, it, mil_buffer_string(&allowed));
}

// `first` has settled the type that they share. Where only it is constant, it is the one to mend.
MIL_COLD static void report_disagreement(mil_op_checker *checker, const subject *first,
                                         const subject *it) {
    bool blame_first = mil_operand_constant(first->operand) && !mil_operand_constant(it->operand);
    const subject *wrong = blame_first ? first : it, *right = blame_first ? it : first;
    mil_arena *arena = checker->call.arena;
    const char *dtype = mil_dtype_name(right->type->dtype);
    const char *wanted = first->parameter == it->parameter
                             ? mil_arena_printf(arena, "all have one element type, here %s", dtype)
                             : mil_arena_printf(arena, "be %s, like `%s`", dtype, name_of(right));
    const char *found =
        mil_arena_printf(arena, "%s %s", first->parameter == it->parameter ? "this is" : "is",
                         mil_dtype_name(wrong->type->dtype));
    advise_conversion(report(checker, &mil_rule_argument_type,
                             mil_severity_of_novelty(checker->call.op), wrong, wanted, found),
                      wrong, dtype);
}

static bool check_type(mil_op_checker *checker, const subject *it, subject settled[static 2]) {
    const mil_parameter *parameter = it->parameter;
    if (it->type->kind != parameter->kind) {
        report_kind(checker, it);
        return false;
    }
    if (parameter->kind != MIL_TYPE_TENSOR)
        return true;
    subject *first = parameter->variable ? &settled[parameter->variable - 'T'] : NULL;
    if (!allows_dtype(checker->call.op, it)) {
        bool may_be_right = may_be_narrow_arithmetic(checker->call.op, it);
        if (!may_be_right || !first || !first->type)
            report_dtype(checker, it);
        if (!may_be_right)
            return false;
    }
    if (!first)
        return true;
    if (!first->type)
        *first = *it;
    if (first->type->dtype != it->type->dtype)
        report_disagreement(checker, first, it);
    return first->type->dtype == it->type->dtype;
}

// False if that is an error.
MIL_COLD static bool report_wrapped_scalar(mil_op_checker *checker, const subject *it) {
    mil_arena *arena = checker->call.arena;
    bool is_refused = it->parameter->name == MIL_ARG_axis;
    mil_help(
        report(checker, &mil_rule_argument_shape, is_refused ? MIL_ERROR : MIL_WARNING, it,
               "be a scalar",
               mil_arena_printf(arena, "has shape %s", mil_shape_text(&checker->call, it->type))),
        "Apple %s a tensor of one element here: write the constant as `%s`",
        is_refused ? "refuses" : "is not recorded to take",
        mil_type_text(&checker->call,
                      mil_tensor_type(checker->call.types, it->type->dtype, 0, NULL)));
    return !is_refused;
}

static bool check_rank(mil_op_checker *checker, const subject *it) {
    const mil_parameter *parameter = it->parameter;
    uint32_t rank = it->type->rank;
    int64_t elements = parameter->is_scalar && rank ? mil_type_elements(it->type) : 1;
    if (parameter->is_scalar && parameter->is_constant && rank && elements == 1)
        return report_wrapped_scalar(checker, it);
    if (rank >= parameter->min_rank && (!parameter->max_rank || rank <= parameter->max_rank) &&
        (elements == 1 || elements == MIL_DIM_UNKNOWN))
        return true;
    mil_buffer wanted = {.arena = checker->call.arena};
    mil_put(&wanted, parameter->is_scalar ? "be a scalar" : "have ");
    mil_print_ranks(&wanted, parameter);
    // A lone number for a list of them has one meaning, and Apple may well take it.
    bool is_lone = !rank && parameter->max_rank == 1;
    report(checker, &mil_rule_argument_shape, is_lone ? MIL_WARNING : MIL_ERROR, it,
           mil_buffer_string(&wanted),
           rank ? mil_arena_printf(wanted.arena, "has shape %s",
                                   mil_shape_text(&checker->call, it->type))
                : "is a scalar");
    return false;
}

// A fix goes where the word is written, which may be a `const` that other ops name too.
static void advise_on_choice(const mil_call *call, mil_diagnostic *diagnostic, const subject *it,
                             mil_text word) {
    mil_nearest nearest = mil_nearest_to(word);
    for (const char *const *choice = it->parameter->choices; *choice; choice++)
        mil_nearest_offer(&nearest, *choice);
    const char *meant = mil_dtype_name_for_foreign(word);
    if (!meant || !mil_parameter_allows(it->parameter, mil_text_of(meant)))
        meant = mil_nearest_correction(&nearest);
    if (!meant)
        return;
    mil_help(diagnostic, "did you mean \"%s\"?", meant);
    mil_fix(diagnostic, MIL_FIX_UNSAFE, mil_operand_constant(it->operand)->span, "%s(\"%s\")",
            mil_type_text(call, it->type), meant);
}

static bool check_choice(mil_op_checker *checker, const subject *it) {
    const mil_parameter *parameter = it->parameter;
    mil_text word;
    if (!parameter->choices || !mil_value_string(mil_literal_of(it->operand), &word) ||
        mil_parameter_allows(parameter, word))
        return true;
    const mil_op *op = checker->call.op;
    if (mil_text_is(word, mil_dtype_name(MIL_FP8E4M3FN)) && may_be_quantized_as(op, MIL_FP8E4M3FN))
        return true;
    mil_buffer wanted = {.arena = checker->call.arena};
    mil_put(&wanted, "be ");
    mil_print_choices(&wanted, parameter);
    mil_diagnostic *diagnostic =
        report(checker, &mil_rule_argument_value, mil_severity_of_novelty(op), it,
               mil_buffer_string(&wanted),
               mil_arena_printf(wanted.arena, "is \"%s\"", mil_excerpt(wanted.arena, word)));
    if (diagnostic)
        advise_on_choice(&checker->call, diagnostic, it, word);
    return false;
}

static bool check_constancy(mil_op_checker *checker, const subject *it) {
    if (!it->parameter->is_constant || !mil_operand_varies(&checker->call, it->operand))
        return true;
    mil_diagnostic *diagnostic =
        report(checker, &mil_rule_not_constant, mil_severity_of_novelty(checker->call.op), it,
               "be constant", "is known only when the program runs");
    if (mil_op_kind_of(checker->call.op) == MIL_OP_linear)
        mil_help(diagnostic, "`matmul` and `add` take operands that vary");
    else
        mil_help(diagnostic, "write its value in place, or name a `const`");
    return false;
}

static bool check_operand(mil_op_checker *checker, const subject *it, subject settled[static 2]) {
    if (!it->type)
        return false;
    if (it->parameter->any_kind)
        return check_constancy(checker, it);
    return check_type(checker, it, settled) && mil_type_has_rank(it->type) &&
           check_rank(checker, it) && check_choice(checker, it) && check_constancy(checker, it);
}

static bool check_no_blocks(mil_op_checker *checker) {
    const mil_op *op = checker->call.op;
    if (!mil_op_block_count(op) || mil_op_kind_of(op) == MIL_OP_cond ||
        mil_op_kind_of(op) == MIL_OP_while_loop)
        return true;
    mil_op_diagnose(checker, &mil_rule_nested_block, MIL_ERROR, mil_op_name_span(op),
                    "`%s` takes no blocks", op->name->text);
    return false;
}

// Stops at the first fault: one wrong operand tends to put the others in the wrong too.
bool mil_check_operands(mil_op_checker *checker) {
    const mil_call *call = &checker->call;
    subject settled[2] = {{0}}; // for T and U
    for (uint32_t i = 0; i < call->definition->parameter_count; i++) {
        const mil_bound_argument *binding = &call->bindings[i];
        subject it = {&call->definition->parameters[i], binding->operands};
        if (binding->count > 1 && !it.parameter->is_variadic) {
            report(checker, &mil_rule_argument_type, MIL_ERROR, &it, "be one operand",
                   mil_arena_printf(call->arena, "is %u", binding->count));
            return false;
        }
        for (uint32_t j = 0; j < binding->count; j++, it.operand++) {
            it.type = mil_type_of_operand(call, it.operand);
            if (!check_operand(checker, &it, settled))
                return false;
        }
    }
    return check_no_blocks(checker);
}
