#include "model/protobuf/encoder/tensor.h"

#include "ast/escapes.h"
#include "ast/packed.h"
#include "ast/printer.h"
#include "model/protobuf/encoder/fields.h"
#include "model/protobuf/schema.h"

// The format would allow others, but Apple's loader looks in just one field for each type.
static uint32_t storage_of(mil_dtype dtype) {
    switch (dtype) {
    case MIL_BOOL: return ELEMENTS_BOOLS;
    case MIL_STRING: return ELEMENTS_STRINGS;
    case MIL_FP32: return ELEMENTS_FLOATS;
    case MIL_FP64: return ELEMENTS_DOUBLES;
    case MIL_INT16:
    case MIL_UINT16:
    case MIL_INT32: return ELEMENTS_INTS;
    case MIL_INT64:
    case MIL_UINT64: return ELEMENTS_LONGS;
    default: return ELEMENTS_BYTES;
    }
}

static bool is_utf8(mil_text text) {
    for (size_t at = 0; at < text.length;)
        if (mil_utf8_next(text, &at) == MIL_BAD_CHARACTER)
            return false;
    return true;
}

static void put_strings(mil_buffer *out, mil_wire *wire, const mil_value *tensor) {
    mil_cursor cursor = mil_value_cursor(tensor);
    for (mil_text element; mil_cursor_element(&cursor, &element);) {
        mil_text string = mil_unescaped(out->arena, mil_element_string(element));
        if (!is_utf8(string))
            mil_wire_fail(wire, "a package's strings are UTF-8, and %s is not",
                          mil_excerpt(out->arena, element));
        mil_put_bytes_field(out, WRAPPED, string);
    }
}

static void put_varints(mil_buffer *out, const mil_value *tensor) {
    if (tensor->form == MIL_VALUE_BYTES) {
        mil_elements elements = mil_value_elements(tensor);
        for (int64_t number; mil_next_int(&elements, &number);)
            mil_put_varint(out, (uint64_t)number);
        return;
    }
    // Not through int64_t, in which a uint64 would saturate.
    mil_cursor cursor = mil_value_cursor(tensor);
    mil_integer number;
    for (mil_text text; mil_cursor_element(&cursor, &text) && mil_parse_integer(text, &number);)
        mil_put_varint(out, number.negative ? 0 - number.magnitude : number.magnitude);
}

// Protobuf packs floats, doubles and bools just as a weight file does.
static void put_packed(mil_buffer *out, const mil_value *tensor) {
    mil_dtype dtype = tensor->type->dtype;
    mil_elements elements = mil_value_elements(tensor);
    size_t start = out->length, count = 0;
    for (double number; mil_next_float(&elements, &number); count++) {
        mil_put_repeated(out, '\0', start + mil_packed_size(dtype, count + 1) - out->length);
        mil_pack(dtype, (uint8_t *)out->data + start, count, number);
    }
}

void mil_encode_tensor(mil_buffer *out, mil_wire *wire, const mil_value *tensor) {
    const mil_type *type = tensor->type;
    bool is_list_of_bytes = type->rank == 1 && mil_type_has_rank(type) &&
                            (type->dtype == MIL_STRING || mil_dtype_bits(type->dtype) >= 8);
    if (mil_type_elements(type) == MIL_DIM_UNKNOWN && !is_list_of_bytes)
        mil_wire_fail(wire, "a constant of `%s` needs its sizes, since a package stores it flat",
                      mil_type_string(out->arena, type, MIL_VERSION_LATEST));
    uint32_t storage = storage_of(type->dtype);
    size_t immediate = mil_open_field(out, VALUE_IMMEDIATE);
    size_t content = mil_open_field(out, IMMEDIATE_TENSOR);
    size_t elements = mil_open_field(out, storage);
    if (storage == ELEMENTS_STRINGS) {
        put_strings(out, wire, tensor);
    } else if (mil_type_elements(type)) {
        size_t list = mil_open_field(out, WRAPPED);
        (storage == ELEMENTS_INTS || storage == ELEMENTS_LONGS ? put_varints : put_packed)(out,
                                                                                           tensor);
        mil_close_field(out, list);
    }
    mil_close_field(out, elements);
    mil_close_field(out, content);
    mil_close_field(out, immediate);
}
