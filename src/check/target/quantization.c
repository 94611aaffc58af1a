// Forms of compressed weights that the ANE cannot expand.
#include "check/target/rules.h"

const mil_target_rule mil_rule_constexpr_args = {
    {
        .id = "ane/constexpr-args",
        .severity = MIL_ERROR,
        .summary = "`constexpr_affine_dequantize` takes its parameters in `[ ]`",
        .reason = "Unlike the `constexpr_*` ops of ios18, it has attributes and no arguments. "
                  "Apple's tools write it so, and the ANE compiler refuses the other form. It is "
                  "reported only where `mil/misplaced-argument` is silenced.",
    },
    .constructs = {MIL_FORM_dequantize_arguments},
    .fix = "move the parameters from `( )` into `[ ]`",
    .is_direct_only = true,
};

const mil_target_rule mil_rule_quant_axis = {
    {
        .id = "ane/quant-axis",
        .severity = MIL_ERROR,
        .summary = "a weight must be quantized along its output channels",
        .reason = "The ANE applies a scale to each output channel of a `conv` or `linear`, which "
                  "is axis 0 of the weight. Another `axis` is refused even if there is one scale.",
    },
    .constructs = {MIL_FORM_inner_quant_axis},
    .fix = "quantize along axis 0, the output channels",
    .source_fix =
        "quantize with OpLinearQuantizerConfig(granularity=\"per_channel\"), which scales "
        "the output channels",
};

const mil_target_rule mil_rule_quant_blocks = {
    {
        .id = "ane/quant-blocks",
        .severity = MIL_ERROR,
        .summary = "a weight may have only one scale for each output channel",
        .reason = "Per-block quantization gives each output channel of a `conv`, `linear` or "
                  "`matmul` several scales, and the ANE has room for one. A palette compresses as "
                  "well, and runs.",
    },
    .constructs = {MIL_FORM_block_scales},
    .fix = "to keep the weight small, use one scale for each output channel, or a palette "
           "(`constexpr_lut_to_dense`)",
    .source_fix = "to keep the model small, quantize with "
                  "OpLinearQuantizerConfig(granularity=\"per_channel\"), or use palettize_weights",
    .coreml_reason = "ANE only support per-cout/per-tensor quantization",
};

const mil_target_rule mil_rule_palette_groups = {
    {
        .id = "ane/palette-groups",
        .severity = MIL_WARNING,
        .summary = "a weight with a palette for each group of inputs may be refused",
        .reason = "A palette for each group of output channels compiles.",
    },
    .constructs = {MIL_FORM_column_palettes},
    .fix = "use one palette, or group them along axis 0",
    .source_fix = "palettize with channel_axis=0, or with granularity=\"per_tensor\"",
};

const mil_target_rule mil_rule_fp8 = {
    {
        .id = "ane/fp8",
        .severity = MIL_WARNING,
        .summary = "fp8 is only reported to work, and only on the newest chips",
        .reason =
            "coremltools does not write it. One guide shows fp8e4m3fn weights, `quantize` and "
            "`dequantize` compiling.",
    },
    .constructs = {MIL_FORM_fp8_data},
    .fix = "use int8, which every chip takes",
    .reporting = MIL_REPORT_COUNTED,
};

static bool is_weight(const mil_rule_context *c) {
    return mil_tensor_result(c->op) && c->uses[c->op->results[0].index] & MIL_IS_WEIGHT;
}

// Such an op counts as valid only where the language's own error is silenced.
void mil_find_constexpr_args(mil_rule_context *c) {
    if (mil_op_argument(c->op, MIL_ARG_quantized_data))
        mil_yield_obstacle(c, mil_obstacle_of(c, MIL_FORM_dequantize_arguments),
                           "`quantized_data` is an argument here, and must be an attribute");
}

void mil_find_quant_axis(mil_rule_context *c) {
    int64_t axis;
    if (is_weight(c) && mil_value_int(mil_op_constant(c->op, MIL_ARG_axis), &axis) && axis != 0 &&
        axis != -(int64_t)mil_tensor_result(c->op)->rank)
        mil_yield_obstacle(c, mil_obstacle_of(c, MIL_FORM_inner_quant_axis),
                           "this weight is quantized along axis %lld, not axis 0", (long long)axis);
}

// The first axis after 0 that is longer than 1, leaving out `ignored` at the end; else 0.
static uint32_t first_divided_axis(const mil_type *type, uint32_t ignored) {
    for (uint32_t axis = 1; type && axis + ignored < type->rank; axis++)
        if (type->dims[axis] > 1)
            return axis;
    return 0;
}

static void yield_blocks(mil_rule_context *c, const mil_type *scale, uint32_t axis) {
    long long scales = scale->dims[axis];
    mil_obstacle obstacle = mil_obstacle_of(c, MIL_FORM_block_scales);
    obstacle.magnitude = (mil_magnitude){"scales", (double)scales};
    mil_yield_obstacle(
        c, obstacle, "%s has %lld scales along axis %u for each output channel, and the limit is 1",
        mil_op_is_constant(c->op) ? "this weight" : "a constant operand", scales, axis);
}

// Only the `matmul` can tell which axis of a constant is contracted.
static void check_factor(mil_rule_context *c, mil_parameter_name name, bool contracts_last) {
    const mil_op *weight =
        mil_producer_of_kind(c->op, name, MIL_OP_constexpr_blockwise_shift_scale);
    const mil_type *scale = weight ? mil_tensor_argument(weight, MIL_ARG_scale) : NULL;
    if (!scale || scale->rank < 2)
        return;
    uint32_t axis = scale->rank - (contracts_last ? 1 : 2);
    if (scale->dims[axis] > 1)
        yield_blocks(c, scale, axis);
}

void mil_find_quant_blocks(mil_rule_context *c) {
    if (mil_op_kind_of(c->op) == MIL_OP_matmul) {
        check_factor(c, MIL_ARG_x, !mil_is_set(c->op, MIL_ARG_transpose_x));
        check_factor(c, MIL_ARG_y, mil_is_set(c->op, MIL_ARG_transpose_y));
        return;
    }
    const mil_type *scale = mil_tensor_argument(c->op, MIL_ARG_scale);
    uint32_t axis = first_divided_axis(scale, 0);
    if (axis && is_weight(c))
        yield_blocks(c, scale, axis);
}

// The last two axes of `lut` are one palette.
void mil_find_palette_groups(mil_rule_context *c) {
    const mil_type *lut = mil_tensor_argument(c->op, MIL_ARG_lut);
    uint32_t axis = first_divided_axis(lut, 2);
    if (axis && is_weight(c))
        mil_yield_obstacle(c, mil_obstacle_of(c, MIL_FORM_column_palettes),
                           "this weight has %lld palettes along axis %u, which holds its inputs",
                           (long long)lut->dims[axis], axis);
}

void mil_find_fp8(mil_rule_context *c) {
    const mil_type *types[] = {mil_tensor_result(c->op), mil_tensor_argument(c->op, MIL_ARG_input),
                               mil_tensor_argument(c->op, MIL_ARG_data),
                               mil_tensor_argument(c->op, MIL_ARG_offset)};
    for (size_t i = 0; i < MIL_COUNT(types); i++)
        if (types[i] && types[i]->dtype == MIL_FP8E4M3FN) {
            mil_obstacle obstacle = mil_obstacle_of(c, MIL_FORM_fp8_data);
            mil_yield_obstacle(c, obstacle, "`%s` works on fp8e4m3fn", c->op->name->text);
            return;
        }
}
