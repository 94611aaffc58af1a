#include "graph/weight.h"

#include <math.h>

#include "ast/packed.h"
#include "graph/edit.h"
#include "graph/names.h"
#include "graph/node.h"
#include "ops/query.h"

enum { MOST_ELEMENTS_IN_PLACE = 64 };

static size_t count_of(const mil_type *type) {
    return (size_t)mil_type_elements(type);
}

static size_t size_of(const mil_type *type) {
    return mil_packed_size(type->dtype, count_of(type));
}

// NULL unless it has packed elements.
static const mil_value *tensor_of(const mil_operand *operand) {
    const mil_value *value = mil_operand_constant(operand);
    if (!value || !mil_type_is_tensor(value->type) || value->type->dtype == MIL_STRING)
        return NULL;
    int64_t count = mil_type_elements(value->type);
    return count >= 0 && count <= INT32_MAX ? value : NULL;
}

static const uint8_t *pack_literal(mil_arena *arena, const mil_value *value) {
    mil_dtype dtype = value->type->dtype;
    size_t count = count_of(value->type);
    if (count > value->literal_length) // it is broken, and may claim any size
        return NULL;
    uint8_t *bytes = MIL_NEW(arena, uint8_t, size_of(value->type) + 1);
    mil_elements elements = mil_value_elements(value);
    for (size_t i = 0; i < count; i++) {
        double number;
        if (!mil_next_float(&elements, &number) || !mil_packed_holds(dtype, number))
            return NULL;
        mil_pack(dtype, bytes, i, number);
    }
    return bytes;
}

const uint8_t *mil_graph_bytes(mil_graph *graph, mil_arena *arena, const mil_operand *operand) {
    const mil_value *value = tensor_of(operand);
    const mil_weight_source *weights = &graph->weights;
    switch (value ? value->form : MIL_VALUE_MALFORMED) {
    case MIL_VALUE_BYTES: return value->bytes;
    case MIL_VALUE_INLINE: return pack_literal(arena, value);
    case MIL_VALUE_BLOB:
        return weights->read ? weights->read(weights->context, arena, value->blob) : NULL;
    default: return NULL;
    }
}

static const mil_value *expect_tensor(mil_graph *graph, const mil_operand *operand) {
    const mil_value *value = tensor_of(operand);
    if (!value)
        mil_graph_refuse(graph, "the operand is no constant tensor");
    return value;
}

static const uint8_t *expect_bytes(mil_graph *graph, mil_arena *arena, const mil_operand *operand) {
    const uint8_t *bytes = mil_graph_bytes(graph, arena, operand);
    if (!bytes)
        mil_graph_refuse(graph, "the constant's elements cannot be read");
    return bytes;
}

static mil_operand operand_of(mil_graph *graph, mil_value value) {
    return (mil_operand){.value = mil_arena_copy(graph->workspace, &value, 1, sizeof value)};
}

static mil_operand blob_operand(mil_graph *graph, mil_blob blob) {
    const mil_blob *copy = mil_arena_copy(graph->workspace, &blob, 1, sizeof blob);
    return operand_of(graph, (mil_value){.type = blob.type, .blob = copy, .form = MIL_VALUE_BLOB});
}

static mil_operand add(mil_graph *graph, mil_new_weight weight) {
    const mil_weight_source *weights = &graph->weights;
    mil_blob blob = {.type = weight.type};
    const char *path = weights->add
                           ? weights->add(weights->context, graph->workspace, &weight, &blob.offset)
                           : NULL;
    if (!path)
        mil_graph_refuse(graph, "the weight cannot be added");
    blob.path = mil_graph_symbol(graph, mil_text_of(path));
    return blob_operand(graph, blob);
}

static bool belongs_in_file(const mil_graph *graph, const mil_type *type) {
    unsigned bits = mil_dtype_bits(type->dtype);
    const mil_program *program = graph->program;
    if (type->dtype == MIL_BOOL || bits == 64 || !count_of(type) ||
        (program->origin == MIL_FROM_TEXT && !program->blobs.count))
        return false;
    return bits < 8 || count_of(type) > MOST_ELEMENTS_IN_PLACE;
}

mil_operand mil_graph_weight(mil_graph *graph, const mil_type *type, const uint8_t *bytes) {
    if (belongs_in_file(graph, type))
        return add(graph, (mil_new_weight){type, bytes});
    const uint8_t *copy = mil_arena_copy(graph->workspace, bytes, size_of(type), 1);
    return operand_of(graph, (mil_value){.type = type, .bytes = copy, .form = MIL_VALUE_BYTES});
}

// The elements that a slice takes: `count` runs of `length`, each `stride` after the last.
typedef struct {
    size_t first, length, stride, count;
} runs;

static bool is_whole_bytes(mil_dtype dtype, size_t elements) {
    return elements * mil_dtype_bits(dtype) % 8 == 0;
}

// Into bytes that are still zero.
static void copy_run(mil_dtype dtype, uint8_t *to, size_t at, const uint8_t *from, size_t first,
                     size_t length) {
    if (is_whole_bytes(dtype, at) && is_whole_bytes(dtype, first) && is_whole_bytes(dtype, length))
        memcpy(to + mil_packed_size(dtype, at), from + mil_packed_size(dtype, first),
               mil_packed_size(dtype, length));
    else
        for (size_t i = 0; i < length; i++)
            mil_pack(dtype, to, at + i, mil_packed_float(dtype, from, first + i));
}

static mil_operand copy_runs(mil_graph *graph, const mil_operand *constant, const mil_type *type,
                             runs taken) {
    mil_arena *scratch = mil_arena_child(graph->workspace);
    const uint8_t *whole = expect_bytes(graph, scratch, constant);
    uint8_t *part = MIL_NEW(scratch, uint8_t, size_of(type));
    for (size_t i = 0; i < taken.count; i++)
        copy_run(type->dtype, part, i * taken.length, whole, taken.first + i * taken.stride,
                 taken.length);
    mil_operand slice = mil_graph_weight(graph, type, part);
    mil_arena_free(scratch);
    return slice;
}

mil_operand mil_graph_slice(mil_graph *graph, const mil_operand *constant, uint32_t axis,
                            int64_t begin, int64_t end) {
    const mil_value *value = expect_tensor(graph, constant);
    const mil_type *whole = value->type;
    if (axis >= whole->rank || begin < 0 || begin >= end || end > whole->dims[axis] ||
        !count_of(whole))
        mil_graph_refuse(graph, "the slice is empty, or lies outside the constant");
    int64_t *dims = mil_arena_copy(graph->workspace, whole->dims, whole->rank, sizeof *dims);
    dims[axis] = end - begin;
    const mil_type *type = mil_tensor_type(&graph->types, whole->dtype, whole->rank, dims);
    if (count_of(type) == count_of(whole))
        return mil_graph_reshaped(graph, constant, type);

    size_t inner = 1;
    for (uint32_t i = axis + 1; i < whole->rank; i++)
        inner *= (size_t)dims[i];
    size_t stride = inner * (size_t)whole->dims[axis];
    runs taken = {inner * (size_t)begin, inner * (size_t)dims[axis], stride,
                  count_of(whole) / stride};
    if (value->form != MIL_VALUE_BLOB || taken.count > 1 ||
        !is_whole_bytes(type->dtype, taken.first) || !is_whole_bytes(type->dtype, taken.length))
        return copy_runs(graph, constant, type, taken);
    return add(graph,
               (mil_new_weight){type, .source = value->blob,
                                .start = mil_packed_size(type->dtype, taken.first), .factor = 1});
}

mil_operand mil_graph_reshaped(mil_graph *graph, const mil_operand *constant,
                               const mil_type *type) {
    const mil_value *value = expect_tensor(graph, constant);
    if (type->dtype != value->type->dtype || count_of(type) != count_of(value->type))
        mil_graph_refuse(graph, "the constant has other elements than its new type");
    if (value->form != MIL_VALUE_BLOB)
        return mil_graph_weight(graph, type, expect_bytes(graph, graph->workspace, constant));
    return blob_operand(graph, (mil_blob){type, value->blob->path, value->blob->offset});
}

mil_operand mil_graph_scaled(mil_graph *graph, const mil_operand *constant, double factor) {
    const mil_value *value = expect_tensor(graph, constant);
    const mil_type *type = value->type;
    if (!mil_dtype_is_float(type->dtype) || !isfinite(factor))
        mil_graph_refuse(graph, "only floats can be scaled, and by a finite factor");
    if (value->form == MIL_VALUE_BLOB && type->dtype == MIL_FP16)
        return add(graph, (mil_new_weight){type, .source = value->blob, .factor = factor});
    mil_arena *scratch = mil_arena_child(graph->workspace);
    const uint8_t *bytes = expect_bytes(graph, scratch, constant);
    uint8_t *products = MIL_NEW(scratch, uint8_t, size_of(type));
    for (size_t i = 0, count = count_of(type); i < count; i++) {
        double product = mil_packed_float(type->dtype, bytes, i) * factor;
        if (!mil_packed_holds(type->dtype, product))
            mil_graph_refuse(graph, "a scaled element overflows %s", mil_dtype_name(type->dtype));
        mil_pack(type->dtype, products, i, product);
    }
    mil_operand scaled = mil_graph_weight(graph, type, products);
    mil_arena_free(scratch);
    return scaled;
}
