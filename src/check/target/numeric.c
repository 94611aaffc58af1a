// Programs that compile, and then give wrong numbers.
#include <math.h>

#include "check/measured_ranges.h"
#include "check/target/hazard_patterns.h"
#include "check/target/rules.h"
#include "evidence/advice.h"
#include "evidence/prose.h"

#define FP16_OVERFLOW 65520.0 // the least magnitude that rounds to infinity

const mil_target_rule mil_rule_sdpa_mask = {
    {
        .id = "numeric/sdpa-mask",
        .severity = MIL_WARNING,
        .summary = "attention ignores a constant mask",
        .reason = "`scaled_dot_product_attention` compiles with a constant `attn_mask`, float or "
                  "bool, and runs as if it had none. A mask that is an input is applied.",
    },
    .constructs = {MIL_FORM_constant_attention_mask},
    .fix = "pass the mask as an input, or write out `matmul`, `mul`, `add`, `softmax` and `matmul`",
    .is_direct_only = true,
};

const mil_target_rule mil_rule_random_constant = {
    {
        .id = "numeric/random-constant",
        .severity = MIL_WARNING,
        .summary = "`random_uniform` is not random",
        .reason = "Where it compiles, it gives the same array on every call and for every seed, "
                  "with all values in the lowest sixteenth of the range.",
    },
    .constructs = {MIL_FORM_random_numbers},
    .fix = "draw the noise on the host, and pass it in",
    .is_direct_only = true,
};

const mil_target_rule mil_rule_softplus = {
    {
        .id = "numeric/softplus",
        .severity = MIL_WARNING,
        .summary = "softplus drops to 0 above about 10.4",
        .reason =
            "In fp16 on the ANE its exponential overflows. The CPU and GPU are right, so "
            "tests there do not show it. Mish is built on softplus. The form below is right for "
            "large x; below about -4 its small results are coarse, and below -7.6 they are 0.",
    },
    .constructs = {MIL_FORM_fp16_softplus},
    .fix = "write relu(x) + log(1 + exp(-abs(x)))",
    .source_fix =
        "replace softplus, also within Mish, by F.relu(x) + torch.log(1 + torch.exp(-x.abs()))",
};

const mil_target_rule mil_rule_logsumexp = {
    {
        .id = "numeric/logsumexp",
        .severity = MIL_WARNING,
        .summary = "`reduce_log_sum_exp` overflows early",
        .reason = "It does not subtract the maximum, so in fp16 its result drops to 0 once the "
                  "exponentials add up to more than 65504: at x ≈ 7.63 for 32 equal terms.",
    },
    .constructs = {MIL_FORM_unshifted_logsumexp},
    .fix = "subtract the `reduce_max` first, and add it to the result; past 65504 terms, write "
           "max + log(mean(exp(x - max))) + log(n)",
    .source_fix =
        "with m = x.amax(dim, keepdim=True), write m + torch.logsumexp(x - m, dim, keepdim=True); "
        "past 65504 terms, write m + (x - m).exp().mean(dim, keepdim=True).log() + math.log(n)",
};

const mil_target_rule mil_rule_log_softmax = {
    {
        .id = "numeric/log-softmax",
        .severity = MIL_WARNING,
        .summary = "the `log` of a `softmax` loses small probabilities",
        .reason = "In fp16 a probability under 3e-8 is 0, so no log-probability below about -17 "
                  "survives.",
        .evidence = "Reported, without a measurement, in github.com/apple/coremltools/issues/2728.",
    },
    .fix = "with z = x - max(x), write z - log(sum(exp(z))); past 65504 terms, write z - "
           "log(mean(exp(z))) - log(n)",
    .source_fix =
        "replace log_softmax by z - z.exp().sum(dim, keepdim=True).log(), with z = x - "
        "x.amax(dim, keepdim=True); past 65504 terms, take the mean and subtract math.log(n) too",
};

const mil_target_rule mil_rule_fp16_overflow = {
    {
        .id = "numeric/fp16-overflow",
        .severity = MIL_WARNING,
        .summary = "a finite constant becomes infinite in fp16",
        .reason =
            "fp16 ends at 65504. An attention mask of the lowest fp32 value turns into -inf, "
            "and a row that is wholly masked then gives NaN. Weight files are searched only by "
            "`numeric/infinite-mask`.",
        .evidence = "github.com/apple/coremltools/pull/2669.",
    },
    .fix = "keep it within ±65504; for a mask, use -10000",
    .source_fix = "mask with -1e4 in place of torch.finfo(dtype).min",
};

const mil_target_rule mil_rule_mul_inf = {
    {
        .id = "numeric/mul-inf",
        .severity = MIL_WARNING,
        .summary = "multiplying by infinity depends on the device",
        .reason = "0 × inf is NaN on the CPU and GPU and can be 0 on the ANE, so a 0/1 mask times "
                  "-inf works only while the op stays there. Adding -inf is fine. Weight files are "
                  "searched only by `numeric/infinite-mask`.",
    },
    .constructs = {MIL_FORM_infinite_factor},
    .fix = "use a finite value such as -10000, or `select`",
    .source_fix = "mask with -1e4 in place of torch.finfo(dtype).min or -inf, or use masked_fill",
};

const mil_target_rule mil_rule_dropped_factor = {
    {
        .id = "numeric/dropped-factor",
        .severity = MIL_WARNING,
        .summary = "a scalar factor is lost after `floor`, `ceil` or `round`",
        .reason = "The program compiles, and gives the rounded numbers without the factor. A "
                  "constant of the full shape is applied. This is reported only for the chips on "
                  "record.",
    },
    .constructs = {MIL_FORM_scaled_rounding},
    .fix = "multiply by a constant of the full shape",
    .source_fix = "multiply by a buffer of the full shape, such as torch.full(shape, factor)",
};

const mil_target_rule mil_rule_slice_saturation = {
    {
        .id = "numeric/slice-saturation",
        .severity = MIL_NOTE,
        .summary = "on some chips, a slice of the last axis overflows early",
        .reason = "If the slice does not start at 0, magnitudes past the limit come out infinite. "
                  "It is noted only when such a chip is named, once for each function, and not "
                  "where the ops before the slice bound its values, as `tanh` and `clip` do. "
                  "Where the values are measured, `numeric/measured-overflow` takes its place.",
    },
    .constructs = {MIL_LIMIT_sliced_value},
    .fix = "if the values can be that large, slice another axis or scale them down first",
    .reporting = MIL_REPORT_COUNTED,
};

static const mil_value *named_constant(const mil_operand *operand) {
    return operand->variable ? mil_operand_constant(operand) : NULL;
}

static const char *where_wrong(const mil_rule_context *c, mil_construct form) {
    const char *where = mil_where_stated(c->arena, &c->target, form, MIL_SUPPORT_WRONG);
    return where ? where : "some chips";
}

void mil_find_sdpa_mask(mil_rule_context *c) {
    if (mil_operand_is_constant(mil_op_operand(c->op, MIL_ARG_attn_mask)))
        mil_yield_remark(
            c, mil_obstacle_of(c, MIL_FORM_constant_attention_mask),
            "the ANE ignores a constant `attn_mask`: if it masks anything, the results are wrong");
}

void mil_find_random_constant(mil_rule_context *c) {
    mil_yield_remark(
        c, mil_obstacle_of(c, MIL_FORM_random_numbers),
        "on %s, `random_uniform` gives the same array on every call, whatever the seed",
        where_wrong(c, MIL_FORM_random_numbers));
}

void mil_find_softplus(mil_rule_context *c) {
    if (!mil_gives_fp16(c->op))
        return;
    mil_obstacle obstacle = mil_obstacle_of(c, MIL_FORM_fp16_softplus);
    mil_op_kind kind = mil_op_kind_of(c->op);
    if (kind == MIL_OP_softplus_parametric)
        obstacle.fix = obstacle.source_fix = mil_advice[kind].replacement;
    mil_yield_remark(c, obstacle, "if %s reaches about 10.4, `%s` drops to 0 on the ANE",
                     kind == MIL_OP_softplus ? "x" : "beta * x", c->op->name->text);
}

void mil_find_logsumexp(mil_rule_context *c) {
    const mil_op *shift = mil_producer_of_kind(c->op, MIL_ARG_x, MIL_OP_sub);
    if (mil_gives_fp16(c->op) && !mil_producer_of_kind(shift, MIL_ARG_y, MIL_OP_reduce_max))
        mil_yield_remark(c, mil_obstacle_of(c, MIL_FORM_unshifted_logsumexp),
                         "if the sum of exp(x) reaches 65504, as 32 terms of 7.63 do, the result "
                         "drops to 0 on the ANE");
}

void mil_find_log_softmax(mil_rule_context *c) {
    if (mil_gives_fp16(c->op) && mil_producer_of_kind(c->op, MIL_ARG_x, MIL_OP_softmax))
        mil_yield_remark(
            c, (mil_obstacle){0},
            "if a probability from this `softmax` is under 3e-8, it is 0 in fp16, and its "
            "logarithm is lost");
}

void mil_find_fp16_overflow(mil_rule_context *c) {
    const mil_operand *x = mil_op_operand(c->op, MIL_ARG_x);
    double largest = mil_gives_fp16(c->op) ? mil_extremes_of(&c->bounds, x).largest : 0;
    if (fabs(largest) < FP16_OVERFLOW)
        return;
    mil_buffer number = {.arena = c->arena};
    mil_put_decimal(&number, largest, 6);
    mil_yield_remark(
        c, (mil_obstacle){.constant = named_constant(x), .magnitude = {"magnitude", fabs(largest)}},
        "%s becomes infinite in fp16, which ends at 65504", mil_buffer_string(&number));
    mil_arena_release(number.data);
}

void mil_find_mul_inf(mil_rule_context *c) {
    const mil_operand *factor = mil_op_operand(c->op, MIL_ARG_y);
    if (!mil_extremes_of(&c->bounds, factor).has_infinity)
        factor = mil_op_operand(c->op, MIL_ARG_x);
    if (!mil_extremes_of(&c->bounds, factor).has_infinity)
        return;
    mil_obstacle obstacle = mil_obstacle_of(c, MIL_FORM_infinite_factor);
    obstacle.constant = named_constant(factor);
    mil_yield_remark(c, obstacle,
                     "one factor is infinite: if the other is ever 0, the product is NaN on the "
                     "CPU and GPU, and 0 on %s",
                     where_wrong(c, MIL_FORM_infinite_factor));
}

void mil_find_dropped_factor(mil_rule_context *c) {
    double factor;
    const mil_op *scaled = mil_scaled_op(c->op, &factor);
    mil_op_kind kind = mil_op_kind_of(scaled);
    if ((kind != MIL_OP_floor && kind != MIL_OP_ceil && kind != MIL_OP_round) || factor == 1 ||
        !mil_gives_fp16(c->op))
        return;
    mil_obstacle obstacle = mil_obstacle_of(c, MIL_FORM_scaled_rounding);
    if (obstacle.record.stated[MIL_SUPPORT_WRONG] & mil_target_chips(&c->target))
        mil_yield_remark(c, obstacle, "a `mul` by a scalar straight after `%s` is skipped on %s",
                         scaled->name->text, where_wrong(c, MIL_FORM_scaled_rounding));
}

void mil_find_slice_saturation(mil_rule_context *c) {
    const mil_op *op = c->op;
    if (!c->target.chips || !mil_gives_fp16(op) || !mil_starts_inside_last_axis(op) ||
        mil_measured_range_of(&c->target, c->function, op->results))
        return;
    double greatest = mil_greatest_magnitude(&c->bounds, mil_op_operand(op, MIL_ARG_x));
    int64_t size = (int64_t)ceil(fmin(greatest, MIL_FP16_LARGEST));
    mil_obstacle obstacle = {.record = mil_record_at(&c->target, MIL_LIMIT_sliced_value, size)};
    mil_chip_set chips = obstacle.record.stated[MIL_SUPPORT_WRONG] & c->target.chips;
    if (!chips)
        return;
    mil_buffer names = {.arena = c->arena};
    mil_put_target_chips(&names, &c->target, chips, 0);
    mil_yield_remark(c, obstacle,
                     "on %s, a magnitude past %lld would become infinite here, since this slice "
                     "starts inside the last axis",
                     mil_buffer_string(&names), mil_limit_of(c, &obstacle));
    mil_arena_release(names.data);
}
