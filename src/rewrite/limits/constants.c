#include "rewrite/limits/constants.h"

#include "ast/packed.h"
#include "check/target/flow.h"
#include "graph/edit.h"
#include "graph/weight.h"
#include "rewrite/limits/sizes.h"
#include "rewrite/limits/variant.h"
#include "rewrite/make.h"

static const mil_parameter_name per_axis[] = {MIL_ARG_scale, MIL_ARG_zero_point};

static bool is_vector(const mil_op *op, mil_parameter_name name) {
    return mil_type_elements(mil_op_type(op, name)) > 1;
}

static uint32_t quantized_axis(const mil_op *op) {
    int64_t axis = 0;
    mil_value_int(mil_op_constant(op, MIL_ARG_axis), &axis);
    return (uint32_t)(axis < 0 ? axis + op->results->type->rank : axis);
}

// Which constants can be taken apart

static bool has_one_block_a_row(const mil_type *grid, uint32_t rank) {
    return mil_dims_product(grid->dims + 1, rank - 1) == 1;
}

// Whether one op gives both the mask and the values.
static bool comes_with_mask(const mil_op *op, const mil_compression *form) {
    const mil_op *maker = mil_operand_producer(mil_op_operand(op, form->data));
    return maker && maker->result_count == 2 &&
           mil_parameter_of(op, form->mask).variable == maker->results;
}

static bool can_select(const mil_operand *constant, bool by_rows, unsigned depth);

static bool can_select_grids(const mil_op *op, const mil_compression *form, bool by_rows,
                             unsigned depth) {
    uint32_t rank = op->results->type->rank;
    for (size_t i = 0; i < MIL_COUNT(form->grids) && form->grids[i]; i++) {
        mil_operand grid = mil_parameter_of(op, form->grids[i]);
        if (!grid.variable && !grid.value)
            continue;
        const mil_type *type = mil_operand_type(&grid);
        if (!can_select(&grid, by_rows, depth) || type->rank < rank ||
            (by_rows && !has_one_block_a_row(type, rank)) ||
            (form->grids[i] == MIL_ARG_lut && mil_dim_from_end(type, 1) != 1))
            return false;
    }
    return true;
}

static bool can_select(const mil_operand *constant, bool by_rows, unsigned depth) {
    if ((!constant->variable && !constant->value) ||
        !mil_type_is_tensor(mil_operand_type(constant)) ||
        mil_type_elements(mil_operand_type(constant)) < 1)
        return false;
    const mil_op *op = mil_operand_producer(constant);
    const mil_compression *form = mil_compression_of(op);
    if (!form)
        return mil_is_plain_constant(constant);
    if (op->broken || !depth-- || !mil_type_is_tensor(op->results->type) ||
        !op->results->type->rank || constant->variable != &op->results[op->result_count - 1])
        return false;
    mil_operand data = mil_parameter_of(op, form->data);
    if (!can_select(&data, by_rows, depth))
        return false;
    if (form->mask && !mil_is_plain_constant(&data) && !comes_with_mask(op, form))
        return false;
    if (form->kind == MIL_OP_constexpr_affine_dequantize)
        return !by_rows || !quantized_axis(op) ||
               (!is_vector(op, MIL_ARG_scale) && !is_vector(op, MIL_ARG_zero_point));
    return mil_is_bit_packed(op) || can_select_grids(op, form, by_rows, depth);
}

bool mil_can_slice_constant(const mil_operand *constant) {
    return can_select(constant, false, MIL_DEEPEST_COMPRESSION);
}

bool mil_can_rearrange_rows(const mil_operand *constant) {
    return can_select(constant, true, MIL_DEEPEST_COMPRESSION);
}

// Selecting elements

// The tensor is read as [outer, length, inner], and `count` indices are taken from the middle.
typedef struct {
    int64_t outer, length, inner;
    int64_t first, count;
    const int64_t *places; // the indices; NULL if they count up from `first`
    bool by_rows;          // else the middle is `axis`
    uint32_t axis;
    mil_shape shape; // of the result
} selection;

static selection along(const mil_type *type, uint32_t axis, int64_t first, int64_t count) {
    selection s = {
        .outer = mil_dims_product(type->dims, axis),
        .length = type->dims[axis],
        .inner = mil_dims_product(type->dims + axis + 1, type->rank - axis - 1),
        .first = first,
        .count = count,
        .axis = axis,
    };
    mil_shape_of(&s.shape, type);
    s.shape.dims[axis] = count;
    return s;
}

static selection within_rows(const mil_type *type, const int64_t *places, const mil_shape *shape) {
    return (selection){
        .outer = type->dims[0],
        .length = mil_type_elements(type) / type->dims[0],
        .inner = 1,
        .count = mil_dims_product(shape->dims, shape->rank) / type->dims[0],
        .places = places,
        .by_rows = true,
        .shape = *shape,
    };
}

static int64_t place_of(const selection *s, int64_t i) {
    return s->places ? s->places[i] : s->first + i;
}

static size_t selected_count(const selection *s) {
    return (size_t)(s->outer * s->count * s->inner);
}

typedef struct {
    mil_dtype dtype;
    uint8_t *bytes;
} packed;

static packed zeros(mil_rewriter *r, mil_dtype dtype, size_t count) {
    return (packed){dtype, MIL_NEW(r->arena, uint8_t, mil_packed_size(dtype, count))};
}

static void copy_elements(packed to, size_t at, const uint8_t *from, size_t first, size_t count) {
    size_t bits = mil_dtype_bits(to.dtype);
    if (bits % 8 == 0)
        memcpy(to.bytes + at * bits / 8, from + first * bits / 8, count * bits / 8);
    else
        for (size_t i = 0; i < count; i++)
            mil_pack(to.dtype, to.bytes, at + i, mil_packed_float(to.dtype, from, first + i));
}

static const uint8_t *gathered(mil_rewriter *r, mil_dtype dtype, const uint8_t *from,
                               const selection *s) {
    packed to = zeros(r, dtype, selected_count(s));
    for (int64_t outer = 0; outer < s->outer; outer++)
        for (int64_t i = 0; i < s->count; i++)
            if (place_of(s, i) != MIL_ZERO_PLACE)
                copy_elements(to, (size_t)((outer * s->count + i) * s->inner), from,
                              (size_t)((outer * s->length + place_of(s, i)) * s->inner),
                              (size_t)s->inner);
    return to.bytes;
}

// Of at least `count` elements of `dtype`.
static const uint8_t *bytes_of(mil_rewriter *r, mil_operand constant, mil_dtype dtype,
                               int64_t count) {
    const uint8_t *bytes = mil_graph_bytes(r->site.graph, r->arena, &constant);
    const mil_type *type = mil_value_type(constant);
    if (!bytes || mil_packed_size(type->dtype, (size_t)mil_type_elements(type)) <
                      mil_packed_size(dtype, (size_t)count))
        mil_graph_refuse(r->site.graph, "a weight cannot be read");
    return bytes;
}

static const uint8_t *selected_bytes(mil_rewriter *r, mil_operand constant, mil_dtype dtype,
                                     const selection *s) {
    return gathered(r, dtype, bytes_of(r, constant, dtype, s->outer * s->length * s->inner), s);
}

static const mil_type *type_with(mil_rewriter *r, mil_dtype dtype, const mil_shape *shape) {
    return mil_tensor_type(mil_graph_types(r->site.graph), dtype, shape->rank, shape->dims);
}

static mil_operand vector_of(mil_rewriter *r, mil_dtype dtype, size_t count, const uint8_t *bytes) {
    return mil_graph_weight(r->site.graph, type_with(r, dtype, &(mil_shape){1, {(int64_t)count}}),
                            bytes);
}

static mil_operand select_plain(mil_rewriter *r, mil_operand constant, const selection *s) {
    mil_graph *graph = r->site.graph;
    const mil_type *type = type_with(r, mil_value_type(constant)->dtype, &s->shape);
    if (s->places)
        return mil_graph_weight(graph, type, selected_bytes(r, constant, type->dtype, s));
    return s->by_rows ? mil_graph_reshaped(graph, &constant, type)
                      : mil_graph_slice(graph, &constant, s->axis, s->first, s->first + s->count);
}

static mil_operand select_bits(mil_rewriter *r, mil_operand constant, int64_t entries,
                               const selection *s) {
    mil_dtype dtype = entries == 2    ? MIL_UINT1
                      : entries == 4  ? MIL_UINT2
                      : entries == 16 ? MIL_UINT4
                      : entries == 64 ? MIL_UINT6
                                      : MIL_UINT8;
    return vector_of(r, MIL_UINT8, mil_packed_size(dtype, selected_count(s)),
                     selected_bytes(r, constant, dtype, s));
}

// The values are spread out to their places, selected there, and closed up again.
static mil_operand select_nonzero(mil_rewriter *r, mil_operand values, mil_operand mask,
                                  const selection *s) {
    const mil_type *type = mil_value_type(values);
    size_t count = (size_t)(s->outer * s->length * s->inner), taken = 0, kept = 0;
    const uint8_t *bits = bytes_of(r, mask, MIL_UINT1, (int64_t)count);
    for (size_t i = 0; i < count; i++)
        taken += (size_t)mil_packed_int(MIL_UINT1, bits, i);
    const uint8_t *sparse = bytes_of(r, values, type->dtype, (int64_t)taken);
    packed dense = zeros(r, type->dtype, count), result = zeros(r, type->dtype, selected_count(s));
    for (size_t i = 0, next = 0; i < count; i++)
        if (mil_packed_int(MIL_UINT1, bits, i))
            copy_elements(dense, i, sparse, next++, 1);
    const uint8_t *selected = gathered(r, type->dtype, dense.bytes, s);
    bits = gathered(r, MIL_UINT1, bits, s);
    for (size_t i = 0; i < selected_count(s); i++)
        if (mil_packed_int(MIL_UINT1, bits, i))
            copy_elements(result, kept++, selected, i, 1);
    if (!kept)
        mil_graph_refuse(r->site.graph, "a part of a sparse weight has no values");
    return vector_of(r, type->dtype, kept, result.bytes);
}

static mil_operand select_from(mil_rewriter *r, mil_operand constant, const selection *s);

// The grid's first axes are those of the tensor. Where the selection cuts a block, the blocks
// become smaller and their items are repeated.
static mil_operand select_blocks(mil_rewriter *r, mil_operand grid, uint32_t rank,
                                 const selection *s) {
    const mil_type *type = mil_value_type(grid);
    if (s->by_rows) {
        mil_shape shape = {1, {type->dims[0]}};
        while (shape.rank < s->shape.rank)
            mil_shape_push(&shape, 1);
        mil_shape_append(&shape, type, rank, type->rank);
        selection all = within_rows(type, NULL, &shape);
        return select_from(r, grid, &all);
    }
    if (type->dims[s->axis] == 1)
        return grid;
    int64_t size = s->length / type->dims[s->axis];
    int64_t new_size = s->places ? 1 : mil_gcd(size, mil_gcd(s->first, s->count));
    selection blocks = along(type, s->axis, s->first / size, s->count / new_size);
    if (s->places || new_size != size) {
        int64_t *places = MIL_NEW(r->arena, int64_t, (size_t)blocks.count);
        for (int64_t i = 0; i < blocks.count; i++)
            places[i] = place_of(s, i * new_size) / size;
        blocks.places = places;
    }
    return select_from(r, grid, &blocks);
}

static void select_per_axis(mil_rewriter *r, mil_overrides *parts, const mil_op *op,
                            const selection *s) {
    if (!s->by_rows && quantized_axis(op) != s->axis)
        return;
    mil_override(r, parts, MIL_ARG_axis,
                 mil_graph_scalar(r->site.graph, MIL_INT32, s->by_rows ? 0 : s->axis));
    for (size_t i = 0; i < MIL_COUNT(per_axis); i++) {
        if (!is_vector(op, per_axis[i]))
            continue;
        mil_operand vector = mil_parameter_of(op, per_axis[i]);
        selection items = along(mil_value_type(vector), 0, s->first, s->shape.dims[s->axis]);
        if (!s->by_rows) {
            items.places = s->places;
        } else if (items.count > items.length) { // a row has become several
            int64_t *places = MIL_NEW(r->arena, int64_t, (size_t)items.count);
            for (int64_t row = 0; row < items.count; row++)
                places[row] = row * items.length / items.count;
            items.places = places;
        }
        mil_override(r, parts, per_axis[i], select_plain(r, vector, &items));
    }
}

static void select_sparse(mil_rewriter *r, mil_overrides *parts, const mil_op *op,
                          const mil_compression *form, const selection *s) {
    mil_operand values = mil_parameter_of(op, form->data), mask = mil_parameter_of(op, form->mask);
    if (mil_is_plain_constant(&values)) {
        values = select_nonzero(r, values, mask, s);
        mask = mil_is_bit_packed(op) ? select_bits(r, mask, 2, s) : select_plain(r, mask, s);
    } else {
        mask = select_from(r, values, s);
        values = (mil_operand){.variable = mask.variable + 1};
    }
    mil_override(r, parts, form->data, values);
    mil_override(r, parts, form->mask, mask);
}

// Of an op that gives a mask and values, the result is the mask.
static mil_operand select_from(mil_rewriter *r, mil_operand constant, const selection *s) {
    const mil_op *op = mil_operand_producer(&constant);
    const mil_compression *form = mil_compression_of(op);
    if (!form)
        return select_plain(r, constant, s);
    const mil_call *call = mil_graph_call(r->site.graph, op);
    if (!call || call->results.count != op->result_count ||
        !mil_type_equal(call->results.items[0], op->results->type))
        mil_graph_refuse(r->site.graph, "`%s` is invalid", constant.variable->name->text);
    mil_operand data = mil_parameter_of(op, form->data);
    mil_overrides parts = {0};
    if (form->mask)
        select_sparse(r, &parts, op, form, s);
    else if (mil_is_bit_packed(op))
        mil_override(r, &parts, form->data,
                     select_bits(r, data, mil_type_elements(mil_op_type(op, MIL_ARG_lut)), s));
    else
        mil_override(r, &parts, form->data, select_from(r, data, s));

    if (form->kind == MIL_OP_constexpr_affine_dequantize) {
        select_per_axis(r, &parts, op, s);
    } else if (mil_is_bit_packed(op)) {
        const mil_type *type = type_with(r, MIL_UINT32, &(mil_shape){1, {s->shape.rank}});
        mil_override(r, &parts, MIL_ARG_shape,
                     mil_graph_int_tensor(r->site.graph, type, s->shape.dims));
    } else {
        for (size_t i = 0; i < MIL_COUNT(form->grids) && form->grids[i]; i++)
            if (mil_op_type(op, form->grids[i]))
                mil_override(r, &parts, form->grids[i],
                             select_blocks(r, mil_parameter_of(op, form->grids[i]),
                                           op->results->type->rank, s));
        mil_override(r, &parts, MIL_ARG_vector_axis, (mil_operand){0});
    }
    return mil_make_variant(r, op, &parts);
}

mil_operand mil_slice_constant(mil_rewriter *r, mil_operand constant, uint32_t axis, int64_t first,
                               int64_t count) {
    selection s = along(mil_value_type(constant), axis, first, count);
    return count == s.length ? constant : select_from(r, constant, &s);
}

mil_operand mil_rearrange_rows(mil_rewriter *r, mil_operand constant, const int64_t *places,
                               const mil_shape *shape) {
    selection s = within_rows(mil_value_type(constant), places, shape);
    bool keeps_order = s.count == s.length;
    for (int64_t i = 0; keeps_order && i < s.count; i++)
        keeps_order = place_of(&s, i) == i;
    if (keeps_order)
        s.places = NULL;
    return select_from(r, constant, &s);
}
