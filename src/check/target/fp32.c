// fp32, which the ANE takes at most at its ports.
#include "check/target/rules.h"

const mil_target_rule mil_rule_fp32 = {
    {
        .id = "ane/fp32",
        .severity = MIL_ERROR,
        .summary = "the ANE cannot compute in fp32",
        .reason = "Inputs and outputs may be fp32 if a `cast` or an `identity` is all that touches "
                  "them. On the coreml route a function gets one finding, with a count of the "
                  "ops, and another for those that coremltools adds to scale an image.",
    },
    .constructs = {MIL_FORM_fp32_data},
    .fix = "compute in fp16, and cast only the inputs and outputs",
    .source_fix = "pass compute_precision=ct.precision.FLOAT16 to ct.convert",
    .reporting = MIL_REPORT_FIRST_ON_COREML,
};

const mil_target_rule mil_rule_fp32_port = {
    {
        .id = "ane/fp32-port",
        .severity = MIL_ERROR,
        .summary = "some chips take no fp32 input or output",
        .reason = "They refuse it even if it is cast at once. Core ML then does the `cast` on the "
                  "CPU, which gets no finding.",
    },
    .constructs = {MIL_FORM_fp32_port},
    .fix = "declare the port as fp16, and convert on the host",
    .source_fix = "give ct.convert inputs and outputs of ct.TensorType(dtype=np.float16)",
    .reporting = MIL_REPORT_FIRST,
};

// An input that is a buffer becomes a tensor through a private op, which gets its own warning.
static bool may_be_port(const mil_rule_context *c, const mil_operand *operand) {
    const mil_op *producer = mil_operand_producer(operand);
    return mil_has_trait(c->traits, operand, MIL_IS_INPUT) ||
           (producer && mil_op_is_private(producer));
}

static bool is_returned(const mil_rule_context *c) {
    return c->op->result_count && c->uses[c->op->results[0].index] & MIL_IS_OUTPUT;
}

// Whether the op only carries a port's fp32 in or out.
static bool is_at_port(const mil_rule_context *c) {
    mil_op_kind kind = mil_op_kind_of(c->op);
    const mil_operand *x = mil_op_operand(c->op, MIL_ARG_x);
    if (kind == MIL_OP_cast)
        return !mil_has_trait(c->traits, x, MIL_IS_FP32) || may_be_port(c, x);
    bool follows_cast = mil_op_kind_of(mil_operand_producer(x)) == MIL_OP_cast;
    return kind == MIL_OP_identity && (may_be_port(c, x) || (follows_cast && is_returned(c)));
}

// compute_precision is the remedy only for a model that has no fp16 yet.
static void advise_on_source(const mil_rule_context *c, mil_obstacle *obstacle) {
    const mil_op *op = c->op;
    bool ends_scaling =
        mil_op_kind_of(op) == MIL_OP_cast && c->operand_traits & MIL_IS_SCALED_IMAGE;
    if (!c->computes_in_fp16)
        return;
    if (ends_scaling || mil_gives_trait(c, MIL_IS_SCALED_IMAGE)) {
        obstacle->kind = MIL_OP_mul;
        obstacle->source_fix = "coremltools adds these ops for ct.ImageType(scale=, bias=), at any "
                               "precision; to move them to the ANE, drop both arguments and "
                               "normalize inside forward()";
    } else {
        obstacle->source_fix =
            "the rest of the model is fp16; if these ops are kept in fp32 on purpose, nothing need "
            "change; otherwise look for an op_selector that skips them, a constant past 65504, or "
            "an RNN with a minimum_deployment_target before iOS17";
    }
}

// Only a cast follows from the op before it; any other would be fp32 without that op too.
void mil_find_fp32(mil_rule_context *c) {
    const mil_op *op = c->op;
    if ((!(c->operand_traits & MIL_IS_FP32) && !mil_gives_trait(c, MIL_IS_FP32)) || is_at_port(c))
        return;
    mil_obstacle obstacle = mil_obstacle_of_type(c, MIL_FORM_fp32_data);
    if (mil_op_kind_of(op) == MIL_OP_cast)
        obstacle.because_of = mil_op_operand(op, MIL_ARG_x)->variable;
    if (!c->target.is_direct)
        advise_on_source(c, &obstacle);
    mil_yield_obstacle(c, obstacle, MIL_NAME " works on fp32, not fp16", op->name->text);
}

void mil_find_fp32_port(mil_rule_context *c) {
    const mil_operand *x = mil_op_operand(c->op, MIL_ARG_x);
    const mil_variable *port = NULL;
    if (mil_has_trait(c->traits, x, MIL_IS_FP32) && !x->variable->op)
        port = x->variable;
    else if (mil_gives_trait(c, MIL_IS_FP32) && is_returned(c) && is_at_port(c))
        port = c->op->results;
    if (!port)
        return;
    mil_obstacle obstacle = mil_obstacle_of(c, MIL_FORM_fp32_port);
    obstacle.is_routine = !c->target.is_direct;
    mil_yield_obstacle(c, obstacle, "the %s " MIL_NAME " is fp32", port->op ? "output" : "input",
                       port->name->text);
}
