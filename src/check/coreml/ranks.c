// Ranks and sizes that Core ML mishandles.
#include "check/coreml/rules.h"
#include "check/pattern.h"

const mil_target_rule mil_rule_tensor_rank = {
    {
        .id = "coreml/rank",
        .severity = MIL_ERROR,
        .summary = "a tensor has more axes than Core ML has room for",
        .reason = "This holds on every device, so there is no fallback. Constants and the results "
                  "of `constexpr_*` ops may have more, as palettes do.",
    },
    .constructs = {MIL_LIMIT_coreml_rank},
    .fix = "merge neighbouring axes, or leave out one of size 1",
};

const mil_target_rule mil_rule_scalar_output = {
    {
        .id = "coreml/scalar-output",
        .severity = MIL_WARNING,
        .summary = "a scalar that is expanded into an output comes back with the wrong rank",
        .reason = "Each prediction then fails, on every device. `x.mean().unsqueeze(0)` is the "
                  "usual source.",
    },
    .constructs = {MIL_FORM_expanded_scalar},
    .fix = "reduce all axes but one of size 1, so that no scalar arises",
};

const mil_target_rule mil_rule_squeeze_axis = {
    {
        .id = "coreml/squeeze-axis",
        .severity = MIL_WARNING,
        .summary = "`squeeze` names an axis that is longer than 1",
        .reason =
            "The axis should be left alone, but Apple's own test of this is marked as failing "
            "on the CPU. The bug may since have been fixed.",
        .evidence = "rdar://124555262, in " MIL_APPLE_OP_TESTS ".",
    },
    .fix = "leave that axis out",
};

const mil_target_rule mil_rule_empty_concat = {
    {
        .id = "coreml/empty-concat",
        .severity = MIL_WARNING,
        .summary = "`concat` of an empty slice may fail to load",
        .reason = "In one report Core ML took the slice to be one element long, and could build no "
                  "plan. A rotary embedding that rotates the whole head leaves such a slice.",
    },
    .constructs = {MIL_FORM_empty_slice_joined},
    .fix = "leave the empty slice out",
};

const mil_target_rule mil_rule_empty_tensor = {
    {
        .id = "coreml/empty-tensor",
        .severity = MIL_WARNING,
        .summary = "a tensor without elements may fail to compile",
        .reason = "onnxruntime gives Core ML no empty slice, no empty part of a `split`, and no "
                  "empty operand of `softmax`, `pad` or a resizing. It names no release. Joining "
                  "an empty slice is `coreml/empty-concat`.",
        .evidence = MIL_ONNXRUNTIME "slice_op_builder.cc, and the builders of those ops.",
    },
    .fix = "remove the empty tensor and the ops on it",
};

const mil_target_rule mil_rule_single_split = {
    {
        .id = "coreml/single-split",
        .severity = MIL_WARNING,
        .summary = "`split` into one part may fail",
        .reason = "onnxruntime says that Core ML needs two parts or more, and Chromium writes "
                  "`identity` in its place.",
        .evidence = MIL_ONNXRUNTIME "split_op_builder.cc, and " MIL_CHROMIUM ".",
    },
    .fix = "remove the op, or use `identity`",
};

static bool is_too_deep(const mil_coreml_context *c, const mil_variable *variable) {
    return mil_type_is_tensor(variable->type) && mil_type_has_rank(variable->type) &&
           variable->type->rank > mil_safe_size(&c->target, MIL_LIMIT_coreml_rank) &&
           !(variable->op && mil_op_is_constant(variable->op));
}

// An operand with the same fault stands for the results.
static void find_deep_tensors(mil_coreml_context *c, const mil_variable *tensors, uint32_t count) {
    for (uint32_t i = 0; i < count; i++) {
        uint32_t rank = is_too_deep(c, &tensors[i]) ? tensors[i].type->rank : 0;
        mil_obstacle failure = {
            .tensor = &tensors[i], .magnitude = {"rank", rank}, .aspect = MIL_ASPECT_SHAPE};
        if (!rank || !mil_where_reported(c, &failure, MIL_LIMIT_coreml_rank, rank))
            continue;
        if (!c->op)
            failure.span = mil_variable_span(&tensors[i]);
        for (mil_reads reads = {c->op}; c->op && mil_next_read(&reads);)
            if (is_too_deep(c, reads.variable))
                failure.because_of = reads.variable;
        mil_yield_failure(c, failure, MIL_NAME " has %u axes, and Core ML loads no more than %lld",
                          tensors[i].name->text, rank,
                          (long long)mil_limit_to_quote(&c->target, &failure.record));
    }
}

void mil_find_tensor_rank(mil_coreml_context *c) {
    find_deep_tensors(c, c->function->inputs, c->function->input_count);
    for (uint32_t i = 0; i < c->function->op_count; i++) {
        c->op = c->function->ops[i];
        find_deep_tensors(c, c->op->results, c->op->result_count);
    }
    c->op = NULL;
}

// The output may be a `cast` or an `identity` of the expansion.
void mil_find_scalar_output(mil_coreml_context *c) {
    if (!c->op->result_count || !(c->uses[c->op->results[0].index] & MIL_IS_OUTPUT))
        return;
    const mil_op *expansion = mil_op_kind_of(c->op) == MIL_OP_expand_dims
                                  ? c->op
                                  : mil_follow(c->op, MIL_PATTERN(MIL_FROM(x, expand_dims)));
    const mil_type *x = mil_tensor_argument(expansion, MIL_ARG_x);
    if (!x || x->rank || mil_operand_is_constant(mil_op_operand(expansion, MIL_ARG_x)))
        return;
    mil_obstacle failure = {.span = mil_op_name_span(expansion)};
    const char *where = mil_where_reported(c, &failure, MIL_FORM_expanded_scalar, 0);
    if (where)
        mil_yield_failure(c, failure,
                          "the output " MIL_NAME " is an expanded scalar, which is reported to "
                          "fail each prediction%s",
                          c->op->results[0].name->text, where);
}

void mil_find_squeeze_axis(mil_coreml_context *c) {
    const mil_type *x = mil_tensor_argument(c->op, MIL_ARG_x);
    mil_elements axes = mil_value_elements(mil_op_constant(c->op, MIL_ARG_axes));
    for (int64_t axis; x && mil_next_int(&axes, &axis);) {
        int64_t size = mil_size_of_axis(x, axis);
        if (size <= 1)
            continue;
        mil_yield_failure(c, (mil_obstacle){0},
                          "`squeeze` names axis %lld, of size %lld, which fails on the CPU in "
                          "Apple's own tests",
                          (long long)axis, (long long)size);
        return;
    }
}

static bool is_empty(const mil_variable *variable) {
    return mil_type_is_tensor(variable->type) && !mil_type_elements(variable->type);
}

void mil_find_empty_concat(mil_coreml_context *c) {
    for (mil_reads reads = {c->op}; mil_next_read(&reads);) {
        const mil_variable *part = reads.variable;
        if (mil_op_kind_of(part->op) != MIL_OP_slice_by_index || !is_empty(part))
            continue;
        mil_obstacle failure = {0};
        const char *where = mil_where_reported(c, &failure, MIL_FORM_empty_slice_joined, 0);
        if (where)
            mil_yield_failure(c, failure,
                              MIL_NAME " is an empty slice, and joining one is reported to fail to "
                                       "load%s",
                              part->name->text, where);
        return;
    }
}

// An empty list of sizes or axes stands for a scalar, so integers do not count.
static bool is_empty_data(const mil_variable *variable) {
    return is_empty(variable) && mil_dtype_is_float(variable->type->dtype) &&
           !(variable->op && mil_op_is_constant(variable->op));
}

// The first that a `split` makes, an op other than `concat` reads, or the function returns.
static const mil_variable *first_empty_tensor(const mil_coreml_context *c) {
    for (uint32_t i = 0; i < c->function->op_count; i++) {
        const mil_op *op = c->function->ops[i];
        mil_op_kind kind = op->name->op;
        for (mil_reads reads = {op}; kind != MIL_OP_concat && mil_next_read(&reads);)
            if (is_empty_data(reads.variable))
                return reads.variable;
        for (uint32_t j = 0; j < op->result_count; j++)
            if (is_empty_data(&op->results[j]) &&
                (kind == MIL_OP_split || c->uses[op->results[j].index] & MIL_IS_OUTPUT))
                return &op->results[j];
    }
    return NULL;
}

void mil_find_empty_tensor(mil_coreml_context *c) {
    const mil_variable *tensor = first_empty_tensor(c);
    if (tensor)
        mil_yield_failure(c, (mil_obstacle){.span = mil_variable_span(tensor)},
                          MIL_NAME " has no elements, and Core ML is reported not to take such a "
                                   "tensor",
                          tensor->name->text);
}

void mil_find_single_split(mil_coreml_context *c) {
    if (c->op->result_count == 1)
        mil_yield_failure(c, (mil_obstacle){0},
                          "this `split` has one part, and Core ML is reported to need two");
}
