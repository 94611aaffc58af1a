#include "model/protobuf/draft.h"

#include <inttypes.h>

#include "base/limits.h"

static const uint8_t data_types[MIL_DTYPE_COUNT] = {
    [MIL_BOOL] = 1,       [MIL_STRING] = 2,   [MIL_FP16] = 10,   [MIL_FP32] = 11,
    [MIL_FP64] = 12,      [MIL_BF16] = 13,    [MIL_INT8] = 21,   [MIL_INT16] = 22,
    [MIL_INT32] = 23,     [MIL_INT64] = 24,   [MIL_INT4] = 25,   [MIL_UINT8] = 31,
    [MIL_UINT16] = 32,    [MIL_UINT32] = 33,  [MIL_UINT64] = 34, [MIL_UINT4] = 35,
    [MIL_UINT2] = 36,     [MIL_UINT1] = 37,   [MIL_UINT6] = 38,  [MIL_UINT3] = 39,
    [MIL_FP8E4M3FN] = 40, [MIL_FP8E5M2] = 41,
};

static mil_dtype read_dtype(mil_wire *wire, uint64_t number) {
    for (int dtype = 0; dtype < MIL_DTYPE_COUNT; dtype++)
        if (data_types[dtype] == number)
            return (mil_dtype)dtype;
    mil_wire_fail(wire, "element type %" PRIu64 " is unknown", number);
    return MIL_BOOL;
}

static int64_t read_dim(mil_wire *wire, mil_text dim) {
    mil_text detail;
    uint32_t kind = mil_wire_one_of(wire, dim, DIM_CONSTANT, DIM_UNKNOWN, &detail);
    uint64_t number = mil_wire_number(wire, detail, WRAPPED);
    if (kind != DIM_CONSTANT)
        return number ? MIL_DIM_ANY : MIL_DIM_UNKNOWN;
    if (number <= INT64_MAX)
        return (int64_t)number;
    mil_wire_fail(wire, "a dimension is negative");
    return 0;
}

static const mil_type *read_tensor_type(mil_draft *draft, mil_text tensor) {
    mil_wire *wire = draft->wire;
    int64_t dims[MIL_MAX_RANK];
    mil_type type = {.kind = MIL_TYPE_TENSOR, .dims = dims};
    type.dtype = read_dtype(wire, mil_wire_number(wire, tensor, TENSOR_DTYPE));
    for (mil_text rest = tensor, dim; mil_wire_next(wire, &rest, TENSOR_DIMS, &dim);) {
        if (type.rank == MIL_MAX_RANK)
            mil_wire_exceed(wire, "a tensor has more than %d dimensions", MIL_MAX_RANK);
        else
            dims[type.rank++] = read_dim(wire, dim);
    }
    int64_t rank = (int64_t)mil_wire_number(wire, tensor, TENSOR_RANK);
    if (rank < 0 && !type.rank)
        dims[type.rank++] = MIL_DIM_ANY;
    if (rank >= 0 && rank != type.rank)
        mil_wire_fail(wire, "a tensor of rank %" PRId64 " has %u dimension%s", rank, type.rank,
                      mil_plural(type.rank));
    if (mil_wire_count(wire, tensor, TENSOR_ATTRIBUTES))
        type.attributes.items =
            mil_draft_attributes(draft, tensor, TENSOR_ATTRIBUTES, &type.attributes.count);
    return mil_type_intern(&draft->program.types, &type);
}

// A model spells the same few tensor types thousands of times.
static const mil_type *recall_tensor_type(mil_draft *draft, mil_text tensor) {
    mil_symbol *spelling = mil_symbol_find(&draft->tensor_types, tensor);
    if (spelling)
        return spelling->meaning;
    const mil_type *type = read_tensor_type(draft, tensor);
    if (!type->attributes.count)
        mil_intern(&draft->tensor_types, tensor)->meaning = (void *)type;
    return type;
}

static const mil_type *read_tuple_type(mil_draft *draft, mil_text tuple) {
    const mil_type **members =
        MIL_NEW(draft->arena, const mil_type *, mil_wire_count(draft->wire, tuple, WRAPPED));
    mil_type type = {.kind = MIL_TYPE_TUPLE, .members = members};
    for (mil_text member; mil_wire_next(draft->wire, &tuple, WRAPPED, &member);)
        members[type.member_count++] = mil_draft_type(draft, member);
    if (!type.member_count)
        mil_wire_fail(draft->wire, "a tuple has no members");
    return mil_type_intern(&draft->program.types, &type);
}

// A list, state or dict: each has its first member in the same field.
static const mil_type *read_container_type(mil_draft *draft, mil_type_kind kind, mil_text detail) {
    mil_wire *wire = draft->wire;
    const mil_type *members[2] = {mil_draft_type(draft, mil_wire_bytes(wire, detail, WRAPPED))};
    mil_type type = {.kind = kind, .members = members, .member_count = 1};
    if (kind == MIL_TYPE_DICT)
        members[type.member_count++] =
            mil_draft_type(draft, mil_wire_bytes(wire, detail, PAIR_VALUE));
    if (kind == MIL_TYPE_LIST)
        type.length = read_dim(wire, mil_wire_bytes(wire, detail, LIST_LENGTH));
    return mil_type_intern(&draft->program.types, &type);
}

static const mil_type *read_type(mil_draft *draft, mil_text type) {
    mil_text detail;
    switch (mil_wire_one_of(draft->wire, type, TYPE_TENSOR, TYPE_STATE, &detail)) {
    case TYPE_TENSOR: return recall_tensor_type(draft, detail);
    case TYPE_TUPLE: return read_tuple_type(draft, detail);
    case TYPE_LIST: return read_container_type(draft, MIL_TYPE_LIST, detail);
    case TYPE_DICT: return read_container_type(draft, MIL_TYPE_DICT, detail);
    case TYPE_STATE: return read_container_type(draft, MIL_TYPE_STATE, detail);
    default: mil_wire_fail(draft->wire, "a type is missing, or of an unknown kind"); return NULL;
    }
}

const mil_type *mil_draft_type(mil_draft *draft, mil_text type) {
    const mil_type *result = NULL;
    if (mil_wire_enter(draft->wire)) {
        result = read_type(draft, type);
        mil_wire_leave(draft->wire);
    }
    return result ? result : mil_tensor_type(&draft->program.types, MIL_BOOL, 0, NULL);
}
