// Compressed weights that the ANE cannot expand are expanded beforehand. To quantize them again,
// even in int8, would add about 1% of error to every layer, and several percent to a model's
// result.
#include "ast/packed.h"
#include "check/target/operands.h"
#include "graph/edit.h"
#include "graph/weight.h"
#include "rewrite/limits/compression.h"
#include "rewrite/limits/variant.h"
#include "rewrite/make.h"
#include "rewrite/rewrites.h"

// The data, then the scales or the palettes, then the offsets; NULL for any other op.
static const mil_parameter_name *parameters_of(const mil_op *op) {
    static const mil_parameter_name blockwise[] = {MIL_ARG_data, MIL_ARG_scale, MIL_ARG_offset},
                                    affine[] = {MIL_ARG_quantized_data, MIL_ARG_scale,
                                                MIL_ARG_zero_point},
                                    palette[] = {MIL_ARG_indices, MIL_ARG_lut, MIL_ARG_offset};
    switch (mil_op_kind_of(op)) {
    case MIL_OP_constexpr_blockwise_shift_scale: return blockwise;
    case MIL_OP_constexpr_affine_dequantize: return affine;
    case MIL_OP_constexpr_lut_to_dense: return mil_is_bit_packed(op) ? NULL : palette;
    default: return NULL;
    }
}

static bool can_expand(mil_rewriter *r, const mil_operand *constant, unsigned depth) {
    if (mil_is_plain_constant(constant))
        return true;
    const mil_op *op = mil_operand_producer(constant);
    const mil_parameter_name *names = parameters_of(op);
    if (!names || !depth || !mil_bind_op(r, op) || op->result_count != 1 ||
        !mil_type_equal(op->results->type, r->call->results.items[0]) || !op->results->type->rank ||
        mil_type_elements(op->results->type) < 1 ||
        (names[1] == MIL_ARG_lut && mil_dim_from_end(mil_op_type(op, MIL_ARG_lut), 1) != 1))
        return false;
    for (size_t i = 0; i < 3; i++) {
        mil_operand part = mil_parameter_of(op, names[i]);
        if (mil_op_type(op, names[i]) && !can_expand(r, &part, depth - 1))
            return false;
    }
    return true;
}

typedef struct {
    const mil_type *type; // NULL if the parameter is absent
    const uint8_t *bytes;
} array;

// A scalar stands for every element, and what is absent is zero.
static double element_at(array from, int64_t index) {
    if (!from.type)
        return 0;
    return mil_packed_float(from.type->dtype, from.bytes,
                            mil_type_elements(from.type) > 1 ? (size_t)index : 0);
}

// How many blocks there are along each axis.
static mil_shape grid_of(mil_rewriter *r, const mil_op *op, const mil_type *items) {
    const mil_type *type = op->results->type;
    uint32_t axis = 0;
    mil_shape grid;
    if (mil_op_kind_of(op) != MIL_OP_constexpr_affine_dequantize) {
        mil_shape_start(&grid, items, type->rank);
        return grid;
    }
    mil_axis_of(mil_graph_call(r->site.graph, op), MIL_ARG_axis, type->rank, &axis);
    for (grid.rank = 0; grid.rank < type->rank;)
        mil_shape_push(&grid, grid.rank == axis ? type->dims[axis] : 1);
    return grid;
}

static int64_t block_of(const mil_type *type, const mil_shape *grid, int64_t index) {
    int64_t block = 0, step = 1;
    for (uint32_t axis = type->rank; axis--; index /= type->dims[axis]) {
        block += index % type->dims[axis] / (type->dims[axis] / grid->dims[axis]) * step;
        step *= grid->dims[axis];
    }
    return block;
}

static array expanded(mil_rewriter *r, mil_operand constant) {
    if (!constant.variable && !constant.value)
        return (array){0};
    const mil_type *type = mil_value_type(constant);
    const mil_op *op = mil_operand_producer(&constant);
    const mil_parameter_name *names = parameters_of(op);
    if (!names) {
        const uint8_t *bytes = mil_graph_bytes(r->site.graph, r->arena, &constant);
        if (!bytes)
            mil_graph_refuse(r->site.graph, "a weight cannot be read");
        return (array){type, bytes};
    }
    array data = expanded(r, mil_parameter_of(op, names[0]));
    array items = expanded(r, mil_parameter_of(op, names[1]));
    array offsets = expanded(r, mil_parameter_of(op, names[2]));
    mil_shape grid = grid_of(r, op, items.type);
    int64_t count = mil_type_elements(type);
    int64_t run = mil_dim_from_end(type, 1) / grid.dims[grid.rank - 1];
    int64_t entries = names[1] == MIL_ARG_lut ? mil_dim_from_end(items.type, 2) : 0;
    uint8_t *bytes = MIL_NEW(r->arena, uint8_t, mil_packed_size(type->dtype, (size_t)count));
    for (int64_t first = 0; first < count; first += run) {
        int64_t block = block_of(type, &grid, first);
        double scale = element_at(items, block), offset = element_at(offsets, block);
        for (size_t i = (size_t)first; i < (size_t)(first + run); i++) {
            double stored = mil_packed_float(data.type->dtype, data.bytes, i);
            mil_pack(type->dtype, bytes, i,
                     entries ? element_at(items, block * entries + (int64_t)stored)
                             : scale * (stored - offset));
        }
    }
    return (array){type, bytes};
}

static void expand(mil_rewriter *r, const mil_op *op) {
    mil_operand constant = {.variable = op->results};
    if (!can_expand(r, &constant, MIL_DEEPEST_COMPRESSION))
        return;
    const mil_type *type = op->results->type;
    int64_t size = (int64_t)mil_packed_size(type->dtype, (size_t)mil_type_elements(type));
    const char *summary =
        mil_arena_printf(r->arena, "stores the same numbers in %s, which takes %s in place of %s",
                         mil_dtype_name(type->dtype), mil_bytes_text(r->arena, size),
                         mil_bytes_text(r->arena, mil_constant_bytes(&constant)));
    if (!mil_offer(r, summary, NULL))
        return;
    r->at = mil_insert_before(r->site.graph, op);
    mil_operand dense = mil_graph_weight(r->site.graph, type, expanded(r, constant).bytes);
    mil_replace_op(r->site.graph, op, mil_shared_operand(r, &dense));
}

void mil_rewrite_compressed_weight(mil_rewriter *r) {
    expand(r, r->site.op);
}

void mil_rewrite_blocked_factor(mil_rewriter *r) {
    const mil_op *op = r->site.op;
    mil_op_kind kind = MIL_OP_constexpr_blockwise_shift_scale;
    const mil_op *weight = mil_producer_of_kind(op, MIL_ARG_y, kind);
    expand(r, weight ? weight : mil_producer_of_kind(op, MIL_ARG_x, kind));
}

void mil_rewrite_quantized_axis(mil_rewriter *r) {
    if (mil_type_elements(mil_type_of(r->call, MIL_ARG_scale)) > 1 ||
        mil_type_elements(mil_type_of(r->call, MIL_ARG_zero_point)) > 1) {
        expand(r, r->site.op);
    } else if (mil_offer(r, "names axis 0, which with one scale means the same", NULL)) {
        mil_overrides axis = {0};
        mil_override(r, &axis, MIL_ARG_axis, mil_graph_scalar(r->site.graph, MIL_INT32, 0));
        mil_replace(r, mil_make_variant(r, r->site.op, &axis));
    }
}
