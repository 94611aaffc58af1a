// The four constructs that keep a program off the Neural Engine.
#include "check/checker.h"
#include "ops/query.h"

static const mil_rule rule_scatter = {
    .id = "ane/scatter",
    .severity = MIL_ERROR,
    .summary = "the ANE has no scatter",
    .reason =
        "`scatter`, `scatter_nd` and `scatter_along_axis` are refused on every recorded chip.",
};

static const mil_rule rule_slice_update = {
    .id = "ane/slice-update",
    .severity = MIL_ERROR,
    .summary = "the ANE refuses slice_update",
    .reason = "Only some chips and releases take it.",
};

static const mil_rule rule_state = {
    .id = "ane/state",
    .severity = MIL_ERROR,
    .summary = "the ANE refuses states",
    .reason = "Only some chips and releases take them.",
};

static const mil_rule rule_range_dims = {
    .id = "ane/range-dims",
    .severity = MIL_ERROR,
    .summary = "the ANE needs shapes that are known when it compiles",
    .reason = "A range of sizes has no form on the ANE; a list of shapes has.",
};

const mil_rule *const mil_target_rules[] = {&rule_scatter, &rule_slice_update, &rule_state,
                                            &rule_range_dims, NULL};

static void ban(mil_checker *checker, const mil_rule *rule, mil_span span, const char *way_out) {
    mil_severity severity = checker->route == MIL_ROUTE_DIRECT ? MIL_ERROR : MIL_WARNING;
    mil_help(mil_diagnose_as(checker->diagnostics, rule, severity, span, "%s", rule->summary), "%s",
             way_out);
}

void mil_check_target(mil_checker *checker) {
    const mil_function *function = checker->function;
    for (uint32_t i = 0; i < function->op_count; i++) {
        const mil_op *op = function->ops[i];
        mil_op_kind kind = mil_op_kind_of(op);
        if (kind == MIL_OP_scatter || kind == MIL_OP_scatter_nd ||
            kind == MIL_OP_scatter_along_axis)
            ban(checker, &rule_scatter, mil_op_name_span(op),
                "blend with a one-hot mask instead: cache * (1 - mask) + row * mask");
        if (kind == MIL_OP_slice_update)
            ban(checker, &rule_slice_update, mil_op_name_span(op),
                "with constant bounds, use slices and `concat`; otherwise blend with a mask");
    }
    for (uint32_t i = 0; i < function->input_count && checker->route == MIL_ROUTE_DIRECT; i++) {
        const mil_variable *input = &function->inputs[i];
        if (input->type && input->type->kind == MIL_TYPE_STATE) {
            ban(checker, &rule_state, input->type_span, "pass the tensor in, and return it");
            break;
        }
    }
    if (function->flexible && function->flexible->ranges.span.end)
        ban(checker, &rule_range_dims, function->name_span,
            "use a fixed shape, or EnumeratedShapes");
}
