#include "model/protobuf/value.h"

#include <inttypes.h>

#include "ast/printer.h"
#include "base/limits.h"
#include "model/protobuf/tensor.h"

// Types

const uint8_t mil_protobuf_dtypes[MIL_DTYPE_COUNT] = {
    [MIL_BOOL] = 1,       [MIL_STRING] = 2,   [MIL_FP16] = 10,   [MIL_FP32] = 11,
    [MIL_FP64] = 12,      [MIL_BF16] = 13,    [MIL_INT8] = 21,   [MIL_INT16] = 22,
    [MIL_INT32] = 23,     [MIL_INT64] = 24,   [MIL_INT4] = 25,   [MIL_UINT8] = 31,
    [MIL_UINT16] = 32,    [MIL_UINT32] = 33,  [MIL_UINT64] = 34, [MIL_UINT4] = 35,
    [MIL_UINT2] = 36,     [MIL_UINT1] = 37,   [MIL_UINT6] = 38,  [MIL_UINT3] = 39,
    [MIL_FP8E4M3FN] = 40, [MIL_FP8E5M2] = 41,
};

static mil_dtype read_dtype(mil_wire *wire, uint64_t number) {
    for (int dtype = 0; dtype < MIL_DTYPE_COUNT; dtype++)
        if (mil_protobuf_dtypes[dtype] == number)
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

static const mil_type *read_tensor_type(mil_protobuf_decoder *decoder, mil_text tensor) {
    mil_wire *wire = decoder->wire;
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
    type.attributes = mil_protobuf_attributes(decoder, tensor, TENSOR_ATTRIBUTES);
    return mil_type_intern(&decoder->program.types, &type);
}

// A model spells the same few tensor types thousands of times.
static const mil_type *recall_tensor_type(mil_protobuf_decoder *decoder, mil_text tensor) {
    mil_symbol *spelling = mil_symbol_find(&decoder->tensor_types, tensor);
    if (spelling)
        return spelling->meaning;
    const mil_type *type = read_tensor_type(decoder, tensor);
    if (!type->attributes.count)
        mil_intern(&decoder->tensor_types, tensor)->meaning = (void *)type;
    return type;
}

static const mil_type *read_tuple_type(mil_protobuf_decoder *decoder, mil_text tuple) {
    const mil_type **members =
        MIL_NEW(decoder->arena, const mil_type *, mil_wire_count(decoder->wire, tuple, WRAPPED));
    mil_type type = {.kind = MIL_TYPE_TUPLE, .members = members};
    for (mil_text member; mil_wire_next(decoder->wire, &tuple, WRAPPED, &member);)
        members[type.member_count++] = mil_protobuf_type(decoder, member);
    if (!type.member_count)
        mil_wire_fail(decoder->wire, "a tuple has no members");
    return mil_type_intern(&decoder->program.types, &type);
}

// A list, state or dict: each has its first member in the same field.
static const mil_type *read_container_type(mil_protobuf_decoder *decoder, mil_type_kind kind,
                                           mil_text detail) {
    mil_wire *wire = decoder->wire;
    const mil_type *members[2] = {
        mil_protobuf_type(decoder, mil_wire_bytes(wire, detail, WRAPPED))};
    mil_type type = {.kind = kind, .members = members, .member_count = 1};
    if (kind == MIL_TYPE_DICT)
        members[type.member_count++] =
            mil_protobuf_type(decoder, mil_wire_bytes(wire, detail, PAIR_VALUE));
    if (kind == MIL_TYPE_LIST)
        type.length = read_dim(wire, mil_wire_bytes(wire, detail, LIST_LENGTH));
    return mil_type_intern(&decoder->program.types, &type);
}

static const mil_type *read_type(mil_protobuf_decoder *decoder, mil_text type) {
    mil_text detail;
    switch (mil_wire_one_of(decoder->wire, type, TYPE_TENSOR, TYPE_STATE, &detail)) {
    case TYPE_TENSOR: return recall_tensor_type(decoder, detail);
    case TYPE_TUPLE: return read_tuple_type(decoder, detail);
    case TYPE_LIST: return read_container_type(decoder, MIL_TYPE_LIST, detail);
    case TYPE_DICT: return read_container_type(decoder, MIL_TYPE_DICT, detail);
    case TYPE_STATE: return read_container_type(decoder, MIL_TYPE_STATE, detail);
    default: mil_wire_fail(decoder->wire, "a type is missing, or of an unknown kind"); return NULL;
    }
}

const mil_type *mil_protobuf_type(mil_protobuf_decoder *decoder, mil_text type) {
    const mil_type *result = NULL;
    if (mil_wire_enter(decoder->wire)) {
        result = read_type(decoder, type);
        mil_wire_leave(decoder->wire);
    }
    return result ? result : mil_tensor_type(&decoder->program.types, MIL_BOOL, 0, NULL);
}

// Values

static void put_literal(mil_protobuf_decoder *decoder, const mil_type *type, mil_text value);

static void open_scalar(mil_protobuf_decoder *decoder, const char *before, mil_dtype dtype) {
    mil_put(&decoder->literal, before);
    mil_print_type(&decoder->literal, mil_tensor_type(&decoder->program.types, dtype, 0, NULL),
                   decoder->program.minor_version);
    mil_put_char(&decoder->literal, '(');
}

static void put_blob(mil_protobuf_decoder *decoder, mil_text blob) {
    open_scalar(decoder, "BLOBFILE(path = ", MIL_STRING);
    mil_protobuf_put_string(&decoder->literal, mil_wire_bytes(decoder->wire, blob, BLOB_PATH));
    open_scalar(decoder, "), offset = ", MIL_UINT64);
    mil_putf(&decoder->literal, "%" PRIu64 "))", mil_wire_number(decoder->wire, blob, BLOB_OFFSET));
}

// coremltools writes the items of a list of int64 as int32.
static bool can_stand_for(const mil_type *own, const mil_type *declared) {
    if (own->kind != MIL_TYPE_TENSOR || declared->kind != MIL_TYPE_TENSOR)
        return mil_type_agrees(own, declared);
    return own->dtype == declared->dtype ||
           (mil_dtype_is_integer(own->dtype) && mil_dtype_is_integer(declared->dtype));
}

// An item has a type of its own, which the text drops.
static void put_item(mil_protobuf_decoder *decoder, const mil_type *declared, mil_text item) {
    mil_buffer unfinished = decoder->literal; // a type's attributes are literals too
    decoder->literal = (mil_buffer){.arena = decoder->arena};
    const mil_type *own =
        mil_protobuf_type(decoder, mil_wire_bytes(decoder->wire, item, VALUE_TYPE));
    mil_arena_release(decoder->literal.data);
    decoder->literal = unfinished;
    if (can_stand_for(own, declared))
        put_literal(decoder, own, item);
    else
        mil_wire_fail(decoder->wire, "an item of a constant is not of the declared type");
}

static void put_pair(mil_protobuf_decoder *decoder, const mil_type *dict, mil_text pair) {
    mil_put_char(&decoder->literal, '{');
    put_item(decoder, dict->members[0], mil_wire_bytes(decoder->wire, pair, PAIR_KEY));
    mil_put(&decoder->literal, ", ");
    put_item(decoder, dict->members[1], mil_wire_bytes(decoder->wire, pair, PAIR_VALUE));
    mil_put_char(&decoder->literal, '}');
}

static void put_items(mil_protobuf_decoder *decoder, const mil_type *type, mil_text items,
                      const char *pair) {
    bool is_tuple = type->kind == MIL_TYPE_TUPLE;
    if (is_tuple && mil_wire_count(decoder->wire, items, WRAPPED) != type->member_count)
        mil_wire_fail(decoder->wire, "a tuple has more or fewer items than its type");
    mil_put_char(&decoder->literal, pair[0]);
    mil_text item;
    for (size_t i = 0; mil_wire_next(decoder->wire, &items, WRAPPED, &item); i++) {
        mil_put(&decoder->literal, i ? ", " : "");
        if (type->kind == MIL_TYPE_DICT)
            put_pair(decoder, type, item);
        else
            put_item(decoder, type->members[is_tuple ? i : 0], item);
    }
    mil_put_char(&decoder->literal, pair[1]);
}

static void put_immediate(mil_protobuf_decoder *decoder, const mil_type *type, mil_text immediate) {
    mil_text content;
    uint32_t kind =
        mil_wire_one_of(decoder->wire, immediate, IMMEDIATE_TENSOR, IMMEDIATE_DICT, &content);
    // What is empty may be left out altogether.
    if (type->kind == MIL_TYPE_TENSOR && (!kind || kind == IMMEDIATE_TENSOR))
        mil_protobuf_tensor(decoder, type, content);
    else if (type->kind == MIL_TYPE_LIST && (!kind || kind == IMMEDIATE_LIST))
        put_items(decoder, type, content, "[]");
    else if (type->kind == MIL_TYPE_DICT && (!kind || kind == IMMEDIATE_DICT))
        put_items(decoder, type, content, "{}");
    else if (type->kind == MIL_TYPE_TUPLE && kind == IMMEDIATE_TUPLE)
        put_items(decoder, type, content, "()");
    else
        mil_wire_fail(decoder->wire, "a constant is not the %s that its type says",
                      mil_type_kind_name(type->kind));
}

static void put_literal(mil_protobuf_decoder *decoder, const mil_type *type, mil_text value) {
    if (!mil_wire_enter(decoder->wire))
        return;
    mil_text content;
    if (mil_wire_one_of(decoder->wire, value, VALUE_IMMEDIATE, VALUE_BLOB, &content) != VALUE_BLOB)
        put_immediate(decoder, type, content);
    else if (type->kind == MIL_TYPE_TENSOR)
        put_blob(decoder, content);
    else
        mil_wire_fail(decoder->wire, "a %s is said to be in a weight file",
                      mil_type_kind_name(type->kind));
    mil_wire_leave(decoder->wire);
}

mil_value mil_protobuf_value(mil_protobuf_decoder *decoder, mil_text value) {
    const mil_type *type =
        mil_protobuf_type(decoder, mil_wire_bytes(decoder->wire, value, VALUE_TYPE));
    put_literal(decoder, type, value);
    return mil_protobuf_take_literal(decoder, type);
}

mil_attributes mil_protobuf_attributes(mil_protobuf_decoder *decoder, mil_text owner,
                                       uint32_t field) {
    uint32_t count = mil_wire_count(decoder->wire, owner, field);
    if (!count)
        return (mil_attributes){0};
    mil_attribute *items = MIL_NEW(decoder->arena, mil_attribute, count);
    count = 0;
    for (mil_text key, value; mil_wire_next_entry(decoder->wire, &owner, field, &key, &value);)
        items[count++] =
            (mil_attribute){mil_protobuf_name(decoder, key), mil_protobuf_value(decoder, value)};
    return (mil_attributes){items, count};
}

bool mil_prints_alike(mil_protobuf_decoder *decoder, const mil_value *a, const mil_value *b) {
    mil_buffer first = {.arena = decoder->arena}, second = {.arena = decoder->arena};
    if (decoder->wire->fault)
        return false;
    mil_print_value(&first, a, MIL_VERSION_LATEST);
    mil_print_value(&second, b, MIL_VERSION_LATEST);
    bool is_alike = mil_text_equal(mil_buffer_text(&first), mil_buffer_text(&second));
    mil_arena_release(first.data);
    mil_arena_release(second.data);
    return is_alike;
}
