#include "report/survey/features.h"

#include "ops/query.h"

const char *const mil_feature_names[] = {
    [MIL_FEATURE_MULTI_FUNCTION] = "multi-function",
    [MIL_FEATURE_ENUMERATED_SHAPES] = "enumerated-shapes",
    [MIL_FEATURE_RANGES] = "ranges",
    [MIL_FEATURE_STATE] = "state",
    [MIL_FEATURE_PIXEL_BUFFER] = "pixel-buffer",
    [MIL_FEATURE_TENSOR_BUFFER] = "tensor-buffer",
    [MIL_FEATURE_CONTROL_FLOW] = "control-flow",
    [MIL_FEATURE_QUANTISATION] = "quantisation",
    [MIL_FEATURE_COUNT] = NULL,
};

static unsigned features_of_type(const mil_type *type) {
    if (!type)
        return 0;
    switch (type->kind) {
    case MIL_TYPE_STATE: return 1U << MIL_FEATURE_STATE | features_of_type(type->members[0]);
    case MIL_TYPE_PIXEL_BUFFER: return 1U << MIL_FEATURE_PIXEL_BUFFER;
    case MIL_TYPE_TENSOR_BUFFER:
    case MIL_TYPE_CIRCULAR_BUFFER: return 1U << MIL_FEATURE_TENSOR_BUFFER;
    default: return 0;
    }
}

static unsigned features_of_variables(const mil_variable *variables, uint32_t count) {
    unsigned features = 0;
    for (uint32_t i = 0; i < count; i++)
        features |= features_of_type(variables[i].type);
    return features;
}

static unsigned features_of_op(const mil_op *op) {
    switch (mil_op_kind_of(op)) {
    case MIL_OP_quantize:
    case MIL_OP_dequantize:
    case MIL_OP_conv_quantized:
    case MIL_OP_constexpr_affine_dequantize:
    case MIL_OP_constexpr_blockwise_shift_scale:
    case MIL_OP_constexpr_sparse_blockwise_shift_scale:
    case MIL_OP_constexpr_lut_to_dense:
    case MIL_OP_constexpr_lut_to_sparse: return 1U << MIL_FEATURE_QUANTISATION;
    default: return mil_op_block_count(op) ? 1U << MIL_FEATURE_CONTROL_FLOW : 0;
    }
}

unsigned mil_features_of(const mil_program *program, const mil_function *function) {
    unsigned features = features_of_variables(function->inputs, function->input_count);
    if (program->functions.count > 1)
        features |= 1U << MIL_FEATURE_MULTI_FUNCTION;
    if (function->flexible && function->flexible->enumerated_count)
        features |= 1U << MIL_FEATURE_ENUMERATED_SHAPES;
    if (function->flexible && function->flexible->ranges.count)
        features |= 1U << MIL_FEATURE_RANGES;
    for (uint32_t i = 0; i < function->op_count; i++) {
        const mil_op *op = function->ops[i];
        features |= features_of_op(op) | features_of_variables(op->results, op->result_count);
    }
    return features;
}
