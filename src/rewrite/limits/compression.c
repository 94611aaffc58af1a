#include "rewrite/limits/compression.h"

#include "ops/query.h"
#include "rewrite/limits/sizes.h"
#include "rewrite/limits/variant.h"

static const mil_compression compressions[] = {
    {MIL_OP_constexpr_blockwise_shift_scale, MIL_ARG_data,
     .grids = {MIL_ARG_scale, MIL_ARG_offset}},
    {MIL_OP_constexpr_lut_to_dense, MIL_ARG_indices, .grids = {MIL_ARG_lut}},
    {MIL_OP_constexpr_sparse_to_dense, MIL_ARG_nonzero_data, MIL_ARG_mask},
    {MIL_OP_constexpr_lut_to_sparse,
     MIL_ARG_indices_nonzero_data,
     MIL_ARG_indices_mask,
     {MIL_ARG_lut}},
    {MIL_OP_constexpr_sparse_blockwise_shift_scale,
     MIL_ARG_nonzero_data,
     MIL_ARG_data_mask,
     {MIL_ARG_scale, MIL_ARG_offset}},
    {MIL_OP_constexpr_cast, MIL_ARG_source_val},
    // Its scales and zero points are vectors along `axis`.
    {MIL_OP_constexpr_affine_dequantize, MIL_ARG_quantized_data},
};

const mil_compression *mil_compression_of(const mil_op *op) {
    for (size_t i = 0; i < MIL_COUNT(compressions); i++)
        if (compressions[i].kind == mil_op_kind_of(op))
            return &compressions[i];
    return NULL;
}

bool mil_is_bit_packed(const mil_op *op) {
    return mil_op_type(op, MIL_ARG_shape);
}

bool mil_is_plain_constant(const mil_operand *operand) {
    const mil_value *value = mil_operand_constant(operand);
    return value && mil_type_is_tensor(value->type) &&
           mil_type_equal(value->type, mil_operand_type(operand));
}

static int64_t bytes_within(const mil_operand *constant, unsigned depth) {
    const mil_op *op = mil_operand_producer(constant);
    const mil_type *type = mil_operand_type(constant);
    const mil_compression *form = mil_compression_of(op);
    if (!form || !depth)
        return mil_dim_multiply(mil_larger(mil_type_elements(type), 0),
                                mil_dtype_bits(type->dtype)) /
               8;
    const mil_definition *definition = mil_definition_in(form->kind, op->opset);
    int64_t total = 0;
    for (uint32_t i = 0; definition && i < definition->parameter_count; i++) {
        mil_operand part = mil_parameter_of(op, definition->parameters[i].name);
        if ((part.variable || part.value) && mil_type_is_tensor(mil_operand_type(&part)))
            total = mil_dim_add(total, bytes_within(&part, depth - 1));
    }
    return total;
}

int64_t mil_constant_bytes(const mil_operand *constant) {
    return bytes_within(constant, MIL_DEEPEST_COMPRESSION);
}

const char *mil_bytes_text(mil_arena *arena, int64_t bytes) {
    if (bytes < 1000)
        return mil_arena_printf(arena, "%d byte%s", (int)bytes, mil_plural((size_t)bytes));
    int64_t tenths = bytes < 1000000 ? (bytes + 50) / 100 : (bytes / 10000 + 5) / 10;
    return mil_arena_printf(arena, "%lld.%d %s", (long long)(tenths / 10), (int)(tenths % 10),
                            bytes < 1000000 ? "kB" : "MB");
}
