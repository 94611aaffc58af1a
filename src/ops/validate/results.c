#include "ops/answer.h"
#include "ops/arguments.h"
#include "ops/query.h"
#include "ops/validate/stages.h"

const mil_rule mil_rule_result_count = {
    .id = "mil/result-count",
    .severity = MIL_ERROR,
    .summary = "a statement declares more or fewer results than its op yields",
    .reason = "Every result needs a type and a name, even one that is never used.",
    .evidence = "The op definitions of coremltools 9.",
};

const mil_rule mil_rule_result_type = {
    .id = "mil/result-type",
    .severity = MIL_ERROR,
    .summary = "a result is declared with another type than its op yields",
    .reason = "A declaration converts and reshapes nothing: Apple works the type out again. It "
              "refuses a wrong element type. With a wrong shape it may refuse the program, or "
              "compile it with its own shape, and then the result is not what the text says. A `?` "
              "agrees with any size. A `squeeze` without `axes` that is declared to keep some axes "
              "of length 1 gets a warning.",
    .evidence =
        "The type inference of coremltools 9. Apple's compiler is recorded to refuse `less` "
        "declared as fp16, and a slice declared longer than its operand. It compiled five "
        "`matmul` programs with another output than the declared one, and one such `squeeze`.",
};

enum { MOST_OPERANDS_SHOWN = 6, MOST_ELEMENTS_SHOWN = 10 };

// A word, or a few integers or bools. False for any other value.
static bool print_small_value(const mil_call *call, mil_buffer *out, const mil_value *value) {
    mil_text word;
    if (mil_value_string(value, &word)) {
        mil_putf(out, "\"%s\"", mil_excerpt(call->arena, word));
        return true;
    }
    int64_t numbers[MOST_ELEMENTS_SHOWN];
    size_t count;
    if (!mil_value_ints(value, numbers, MIL_COUNT(numbers), &count) || value->type->rank > 1)
        return false;
    mil_put(out, value->type->rank ? "[" : "");
    for (size_t i = 0; i < count; i++) {
        mil_put(out, i ? ", " : "");
        if (value->type->dtype == MIL_BOOL)
            mil_put(out, numbers[i] ? "true" : "false");
        else
            mil_put_int(out, numbers[i]);
    }
    mil_put(out, value->type->rank ? "]" : "");
    return true;
}

static void print_operand(const mil_call *call, mil_buffer *out, const mil_operand *operand) {
    if (!print_small_value(call, out, mil_literal_of(operand)))
        mil_put(out, mil_type_text(call, mil_type_of_operand(call, operand)));
}

static const char *operands_text(const mil_call *call) {
    mil_buffer out = {.arena = call->arena};
    for (uint32_t i = 0; i < call->definition->parameter_count; i++) {
        const mil_bound_argument *binding = &call->bindings[i];
        if (!binding->operands)
            continue;
        mil_putf(&out, "%s%s = %s", out.length ? ", " : "",
                 mil_parameter_text(mil_name_at(call, i)), binding->count > 1 ? "(" : "");
        for (uint32_t j = 0; j < binding->count && j < MOST_OPERANDS_SHOWN; j++) {
            mil_put(&out, j ? ", " : "");
            print_operand(call, &out, &binding->operands[j]);
        }
        mil_put(&out, binding->count > MOST_OPERANDS_SHOWN ? ", …)"
                      : binding->count > 1                 ? ")"
                                                           : "");
    }
    return mil_buffer_string(&out);
}

static bool same_rank(const mil_type *a, const mil_type *b) {
    return mil_type_is_tensor(a) && mil_type_is_tensor(b) && a->rank == b->rank &&
           mil_type_has_rank(a) && mil_type_has_rank(b);
}

// The inferred tensor, with the declared sizes where it has none; or NULL.
static const mil_type *corrected(mil_call *call, const mil_type *declared,
                                 const mil_type *inferred) {
    if (!mil_type_is_tensor(inferred))
        return NULL;
    if (!same_rank(declared, inferred))
        return mil_type_has_rank(inferred) ? inferred : NULL;
    mil_shape shape;
    mil_shape_of(&shape, inferred);
    for (uint32_t i = 0; i < shape.rank; i++)
        shape.dims[i] = mil_dim_merge(shape.dims[i], declared->dims[i]);
    return mil_tensor_type(call->types, inferred->dtype, shape.rank, shape.dims);
}

// Whether a `squeeze` of every axis of length 1 is declared as one of only some of them.
static bool is_partial_squeeze(const mil_call *call, const mil_type *declared) {
    const mil_type *x = mil_type_of(call, MIL_ARG_x);
    if (mil_op_kind_of(call->op) != MIL_OP_squeeze || mil_given(call, MIL_ARG_axes) ||
        !mil_type_is_tensor(declared) || !mil_type_has_rank(declared) ||
        declared->dtype != x->dtype)
        return false;
    uint32_t kept = 0;
    for (uint32_t axis = 0; axis < x->rank; axis++)
        if (kept < declared->rank && declared->dims[kept] == x->dims[axis])
            kept++;
        else if (x->dims[axis] != 1)
            return false;
    return kept == declared->rank;
}

static void report_mismatch(mil_op_checker *checker, const mil_variable *result,
                            const mil_type *inferred, mil_severity severity) {
    mil_call *call = &checker->call;
    mil_diagnostic *diagnostic = mil_operand_diagnose(
        checker,
        (mil_operand_fault){&mil_rule_result_type, severity, result->type_span,
                            .is_about_sizes = true},
        "`%s` is declared `%s`, but `%s` yields `%s`", result->name->text,
        mil_type_text(call, result->type), call->op->name->text, mil_type_text(call, inferred));
    if (!diagnostic)
        return;
    mil_help(diagnostic, "mend the declaration, or what the type follows from: %s",
             mil_op_block_count(call->op) ? "the outputs of the blocks" : operands_text(call));
    const mil_type *mended = corrected(call, result->type, inferred);
    if (mended)
        mil_fix(diagnostic, MIL_FIX_UNSAFE, result->type_span, "%s", mil_type_text(call, mended));
}

// Either side may be the mistaken one, so the ops that follow go by what both agree on.
static void assume_common_type(mil_call *call, const mil_variable *result,
                               const mil_type *inferred) {
    const mil_type *declared = result->type, *common = NULL;
    if (inferred && declared && same_rank(declared, inferred) &&
        declared->dtype == inferred->dtype) {
        mil_shape shape;
        mil_shape_of(&shape, declared);
        for (uint32_t i = 0; i < shape.rank; i++)
            if (shape.dims[i] != inferred->dims[i])
                shape.dims[i] = MIL_DIM_UNKNOWN;
        common = mil_tensor_type(call->types, declared->dtype, shape.rank, shape.dims);
    }
    mil_fact *fact = mil_fact_about(call, result);
    fact->has_type = true;
    fact->type = common;
}

static void report_count(mil_op_checker *checker) {
    const mil_call *call = &checker->call;
    mil_diagnostic *diagnostic = mil_operand_diagnose(
        checker,
        (mil_operand_fault){&mil_rule_result_count, MIL_ERROR, mil_op_name_span(call->op),
                            .is_about_sizes = true},
        "`%s` yields %zu result%s here, but the statement declares %u", call->op->name->text,
        call->results.count, mil_plural(call->results.count), call->op->result_count);
    if (!diagnostic || !call->results.count || call->results.count > MOST_OPERANDS_SHOWN)
        return;
    mil_buffer types = {.arena = call->arena};
    for (size_t i = 0; i < call->results.count; i++) {
        mil_put_list_separator(&types, i, call->results.count, "and");
        mil_putf(&types, "`%s`", mil_type_text(call, call->results.items[i]));
    }
    mil_help(diagnostic, "declare %s", mil_buffer_string(&types));
}

// An op gets one such error at most, and none after a missing argument, which may be the cause.
void mil_check_results(mil_op_checker *checker) {
    mil_call *call = &checker->call;
    const mil_op *op = call->op;
    if (call->results.count != op->result_count) {
        if (!checker->failed)
            report_count(checker);
        for (uint32_t i = 0; i < op->result_count; i++)
            assume_common_type(call, &op->results[i], NULL);
        return;
    }
    for (uint32_t i = 0; i < op->result_count; i++) {
        const mil_variable *result = &op->results[i];
        const mil_type *inferred = call->results.items[i];
        if (mil_result_agrees(call, i))
            continue;
        bool stands = is_partial_squeeze(call, result->type);
        if (!checker->failed)
            report_mismatch(checker, result, inferred, stands ? MIL_WARNING : MIL_ERROR);
        if (!stands)
            assume_common_type(call, result, inferred);
    }
}
