// What is lost when a converter turns a model's arithmetic into fp16.
#include "check/coreml/rules.h"
#include "check/pattern.h"

const mil_target_rule mil_rule_rsqrt_epsilon = {
    {
        .id = "numeric/rsqrt-epsilon",
        .severity = MIL_WARNING,
        .summary = "the epsilon that guards an inverse square root is too small for fp16",
        .reason = "Below 6.1e-5 an fp16 number is subnormal, and through Core ML the ANE is "
                  "reported to flush it to 0. A row of very small values then comes out far too "
                  "large, or infinite. Other rows are right. An RMS norm is the usual source.",
        .evidence =
            "github.com/john-rocky/CoreML-LLM/blob/5308c28/docs/PROBE_GEMMA4_VISION_ANE.md, "
            "on an iPhone.",
    },
    .fix = "for an RMS norm, scale each row by its largest magnitude first, or take the first half "
           "of the `layer_norm` of concat(x, -x)",
    .source_fix = "if a row can be that small, write the RMS norm as the first half of "
                  "F.layer_norm(torch.cat([x, -x], -1))",
    .reporting = MIL_REPORT_FIRST_ON_COREML,
};

const mil_target_rule mil_rule_long_cumsum = {
    {
        .id = "numeric/long-cumsum",
        .severity = MIL_WARNING,
        .summary = "a long `cumsum` in fp16 loses its terms",
        .reason =
            "fp16 has 11 bits, so it cannot tell neighbouring sums of thousands of like terms "
            "apart. The phase of a vocoder's sine source is the usual case.",
    },
    .constructs = {MIL_LIMIT_cumsum_terms},
    .fix = "sum in fp32 or int32, or sum short runs and carry between them",
    .source_fix = "keep this op in fp32 with ct.transform.FP16ComputePrecision(op_selector=…), or "
                  "sum short runs and carry between them",
};

static bool constant_of(const mil_op *op, mil_parameter_name name, double *number) {
    return mil_value_float(mil_operand_constant(mil_original(mil_op_operand(op, name))), number);
}

static bool is_inverse_root(const mil_op *op) {
    double exponent;
    return mil_op_kind_of(op) == MIL_OP_rsqrt ||
           (constant_of(op, MIL_ARG_y, &exponent) && exponent == -0.5);
}

// The op's own, or a greater constant that is first added to its operand or bounds it below. False
// if the op shows no sign of relying on one.
static bool epsilon_of(const mil_op *op, double *epsilon) {
    *epsilon = 0;
    constant_of(op, MIL_ARG_epsilon, epsilon);
    const mil_op *before = mil_operand_producer(mil_original(mil_op_operand(op, MIL_ARG_x)));
    double guard;
    switch (mil_op_kind_of(before)) {
    case MIL_OP_add:
    case MIL_OP_maximum:
        if (!constant_of(before, MIL_ARG_y, &guard) && !constant_of(before, MIL_ARG_x, &guard))
            return false;
        *epsilon = guard > *epsilon ? guard : *epsilon;
        return guard >= 0;
    case MIL_OP_reduce_mean:
    case MIL_OP_reduce_sum:
    case MIL_OP_reduce_sum_square: return true;
    default: return false;
    }
}

void mil_find_rsqrt_epsilon(mil_coreml_context *c) {
    const mil_type *x = mil_tensor_argument(c->op, MIL_ARG_x);
    double epsilon;
    if (!x || x->dtype != MIL_FP16 || !is_inverse_root(c->op) || !epsilon_of(c->op, &epsilon) ||
        epsilon >= MIL_FP16_LEAST_NORMAL)
        return;
    mil_buffer number = {.arena = c->arena};
    mil_put_decimal(&number, epsilon, 2);
    mil_yield_failure(c, (mil_obstacle){0},
                      "the ANE may flush an epsilon under 6.1e-5 to 0, so that very small values "
                      "blow up, and this `%s` relies on %s",
                      c->op->name->text, mil_buffer_string(&number));
}

void mil_find_long_cumsum(mil_coreml_context *c) {
    const mil_type *x = mil_tensor_argument(c->op, MIL_ARG_x);
    int64_t axis = 0;
    mil_value_int(mil_op_constant(c->op, MIL_ARG_axis), &axis);
    int64_t terms = x && x->dtype == MIL_FP16 ? mil_size_of_axis(x, axis) : 0;
    mil_obstacle failure = {.magnitude = {"terms", (double)terms}};
    if (mil_where_reported(c, &failure, MIL_LIMIT_cumsum_terms, terms))
        mil_yield_failure(c, failure,
                          "`cumsum` adds %lld terms in fp16, where the later sums lose them",
                          (long long)terms);
}
