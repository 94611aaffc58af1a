// Idioms that fail in fp16 on some inputs. Whether a model meets such inputs, only a run can tell.
#include "check/measured_ranges.h"
#include "check/target/hazard_patterns.h"
#include "check/target/provenance.h"
#include "check/target/rules.h"

#define SEE_VERIFY "; `milgate verify` shows whether your inputs meet this"

const mil_target_rule mil_rule_rms_overflow = {
    {
        .id = "numeric/rms-overflow",
        .severity = MIL_WARNING,
        .summary = "a norm that is written out squares in fp16",
        .reason = "fp16 ends at 65504, so a square is infinite from 256 up, and a sum of squares "
                  "sooner. The norm then gives a row of zeros, which looks like a result. The "
                  "residual stream of a language model often holds thousands. A norm is not "
                  "reported if the ops before it keep its operand small, as a division by its "
                  "largest magnitude does.",
        .evidence = "github.com/apple/coremltools/issues/2585.",
    },
    .fix = "divide x by its largest magnitude first, and epsilon by the square of that" SEE_VERIFY,
    .source_fix = "with m = x.abs().amax(-1, keepdim=True).clamp(min=eps ** 0.5), normalise x / m, "
                  "and use (eps ** 0.5 / m) ** 2 for eps" SEE_VERIFY,
    .reporting = MIL_REPORT_COUNTED,
};

const mil_target_rule mil_rule_epsilon_zero = {
    {
        .id = "numeric/epsilon-zero",
        .severity = MIL_WARNING,
        .summary = "an epsilon is 0 in fp16",
        .reason = "Numbers under 3e-8, such as the usual 1e-8 and 1e-12, round to 0. The division, "
                  "logarithm or norm that they guard then gives an infinity or NaN for a 0, as in "
                  "padding or silence. Through Core ML, an inverse square root is left to "
                  "`numeric/rsqrt-epsilon`.",
        .evidence = "github.com/apple/coremltools guards against this as it converts, in its "
                    "`_check_underflow_to_zero`.",
    },
    .fix =
        "use an epsilon of 6.2e-5 or more, or at least 6e-8 under a root or logarithm" SEE_VERIFY,
    .reporting = MIL_REPORT_COUNTED,
};

const mil_target_rule mil_rule_infinite_mask = {
    {
        .id = "numeric/infinite-mask",
        .severity = MIL_WARNING,
        .summary = "an infinite mask can lose a row of a softmax",
        .reason =
            "The softmax of a row that is all -inf is NaN, and the next layer spreads it. An "
            "empty sequence makes such a row, and so does padding under a causal mask. A mask "
            "of -1e9, or of the lowest fp32 value, is -inf in fp16. The lowest fp16 value becomes "
            "-inf once it is added to a score of -16. "
            "A mask by position alone is not reported. A mask in a weight file is read if it has "
            "up to about a million elements.",
        .evidence = "github.com/apple/coremltools/pull/2669.",
    },
    .fix = "mask with a finite value such as -10000" SEE_VERIFY,
    .source_fix = "mask with -1e4 in place of torch.finfo(dtype).min or -inf" SEE_VERIFY,
    .reporting = MIL_REPORT_COUNTED,
};

const mil_target_rule mil_rule_measured_overflow = {
    {
        .id = "numeric/measured-overflow",
        .severity = MIL_WARNING,
        .summary = "a result is measured to be larger than the ANE can hold",
        .reason =
            "It is reported when the model is run, as with `check --input`. fp16 ends at "
            "65504. On the ANE a product of matrices overflows sooner, and on some chips so does a "
            "slice that starts inside the last axis; the records below give the limits. Later ops "
            "may turn the infinity into finite, wrong numbers. The feed-forward layers and "
            "the residual stream of a T5 are the usual case.",
        .evidence = "github.com/openvinotoolkit/openvino/pull/37041.",
    },
    .constructs = {MIL_LIMIT_product_value, MIL_LIMIT_sliced_value},
    .fix = "scale its operands down by a power of two, and undo that where the numbers are small "
           "again, as after a norm",
    .reporting = MIL_REPORT_COUNTED,
};

static const mil_value *named_constant(const mil_operand *operand) {
    operand = mil_source_of(operand);
    return operand->variable ? mil_operand_constant(operand) : NULL;
}

static const char *decimal(const mil_rule_context *c, double number) {
    mil_buffer text = {.arena = c->arena};
    mil_put_decimal(&text, number, 3);
    return mil_buffer_string(&text);
}

void mil_find_rms_overflow(mil_rule_context *c) {
    mil_rms_norm norm;
    double limit = mil_match_rms_norm(c->op, &norm) ? mil_overflow_of_norm(&c->bounds, &norm) : 0;
    if (limit != 0)
        mil_yield_remark(c, (mil_obstacle){.span = mil_op_name_span(norm.square)},
                         "at magnitudes of %s, this `%s` overflows fp16 and zeroes its norm",
                         decimal(c, limit), norm.square->name->text);
}

void mil_find_epsilon_zero(mil_rule_context *c) {
    mil_lost_epsilon lost;
    if (!mil_match_lost_epsilon(c->op, &lost) || !mil_needs_epsilon(&c->bounds, &lost) ||
        (!c->target.is_direct && mil_exponent_of(c->op) == -0.5))
        return;
    mil_yield_remark(c, (mil_obstacle){.constant = named_constant(lost.epsilon)},
                     "this `%s` relies on an epsilon %s 0 in fp16", c->op->name->text,
                     lost.written != 0
                         ? mil_arena_printf(c->arena, "of %s, which is", decimal(c, lost.written))
                         : "that is");
}

void mil_find_infinite_mask(mil_rule_context *c) {
    mil_infinite_mask mask;
    if (!mil_match_infinite_mask(&c->bounds, c->op, &mask))
        return;
    const mil_mask_source *first = mask.sources;
    mil_yield_remark(c, (mil_obstacle){.constant = named_constant(first->infinity)},
                     "%s a whole row with %s, this `%s` %s NaN",
                     first->is_driven ? "if an input masks" : "since a constant masks",
                     first->is_finite ? "a number at the end of fp16's range" : "-inf",
                     c->op->name->text, first->is_finite ? "may give" : "gives");
}

void mil_find_measured_overflow(mil_rule_context *c) {
    double limit = mil_match_measured_overflow(&c->target, c->function, c->op);
    if (limit == 0 || (!c->owner && !mil_op_is_live(c->uses, c->op)))
        return;
    double magnitude = mil_measured_magnitude(&c->target, c->function, c->op->results);
    mil_yield_remark(c, (mil_obstacle){.magnitude = {"magnitude", magnitude}},
                     "this `%s` reaches %s, and on the ANE overflows past %.0f", c->op->name->text,
                     decimal(c, magnitude), limit);
}
