// The fused op of attention.
#include "check/coreml/rules.h"

#define WRITE_IT_OUT "write attention out as `matmul`, `mul`, `add`, `softmax` and `matmul`"
#define WRITE_IT_OUT_IN_PYTHON                                                                     \
    "write attention out as softmax(q @ k.mT * scale + mask) @ v; for transformers, load the "     \
    "model with attn_implementation=\"eager\""

const mil_target_rule mil_rule_attention_mask = {
    {
        .id = "coreml/attention-mask",
        .severity = MIL_WARNING,
        .summary = "fused attention may fail on a mask of flexible shape",
        .reason = "Apple's own test of it is marked as failing. The bug may since have been fixed.",
        .evidence = "rdar://139460266, in " MIL_COREMLTOOLS
                    "coremltools/converters/mil/frontend/torch/test/test_torch_ops.py.",
    },
    .fix = WRITE_IT_OUT,
    .source_fix = WRITE_IT_OUT_IN_PYTHON,
    .reporting = MIL_REPORT_FIRST_ON_COREML,
};

const mil_target_rule mil_rule_attention_head = {
    {
        .id = "coreml/attention-head",
        .severity = MIL_WARNING,
        .summary = "fused attention with a wide head may crash on the CPU",
        .reason = "In one report it takes fp16, two or more queries, and a query that an op "
                  "computes. The CPU may run the op even where the ANE is allowed.",
    },
    .constructs = {MIL_LIMIT_attention_head},
    .fix = WRITE_IT_OUT,
    .source_fix = WRITE_IT_OUT_IN_PYTHON,
    .reporting = MIL_REPORT_FIRST_ON_COREML,
};

const mil_target_rule mil_rule_attention_length = {
    {
        .id = "numeric/attention-length",
        .severity = MIL_WARNING,
        .summary = "fused attention over a long sequence may give NaN",
        .reason = "In one report through Core ML, with as many queries as keys in fp16, the fused "
                  "op gave NaN or infinity where the form that is written out was right.",
    },
    .constructs = {MIL_LIMIT_attention_tokens},
    .fix = WRITE_IT_OUT,
    .source_fix = WRITE_IT_OUT_IN_PYTHON,
    .reporting = MIL_REPORT_FIRST_ON_COREML,
};

void mil_find_attention_mask(mil_coreml_context *c) {
    const mil_type *mask = mil_tensor_argument(c->op, MIL_ARG_attn_mask);
    if (mask && mil_type_elements(mask) == MIL_DIM_UNKNOWN)
        mil_yield_failure(c, (mil_obstacle){0},
                          "fused attention fails in Apple's own tests on a mask of flexible shape, "
                          "and this op has one");
}

// NULL unless it is in fp16.
static const mil_type *query_of(const mil_op *op) {
    const mil_type *query = mil_tensor_argument(op, MIL_ARG_query);
    return query && query->dtype == MIL_FP16 ? query : NULL;
}

void mil_find_attention_head(mil_coreml_context *c) {
    const mil_op *producer = mil_operand_producer(mil_op_operand(c->op, MIL_ARG_query));
    if (!producer || mil_op_is_constant(producer) || mil_size_of_axis(query_of(c->op), -2) < 2)
        return;
    int64_t width = mil_size_of_axis(query_of(c->op), -1);
    mil_obstacle failure = {.magnitude = {"head size", (double)width}};
    const char *where = mil_where_reported(c, &failure, MIL_LIMIT_attention_head, width);
    if (where)
        mil_yield_failure(c, failure,
                          "wide heads are reported to crash the CPU's fused attention%s, and this "
                          "op has heads of %lld",
                          where, (long long)width);
}

void mil_find_attention_length(mil_coreml_context *c) {
    int64_t queries = mil_size_of_axis(query_of(c->op), -2);
    int64_t keys = mil_size_of_axis(mil_tensor_argument(c->op, MIL_ARG_key), -2);
    int64_t tokens = queries < keys ? queries : keys;
    mil_obstacle failure = {.magnitude = {"tokens", (double)tokens}};
    const char *where = mil_where_reported(c, &failure, MIL_LIMIT_attention_tokens, tokens);
    if (where)
        mil_yield_failure(c, failure,
                          "long fused attention is reported to give NaN%s, and this op spans %lld "
                          "tokens",
                          where, (long long)tokens);
}
