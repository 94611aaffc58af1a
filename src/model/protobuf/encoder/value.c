#include "model/protobuf/encoder/value.h"

#include "ast/escapes.h"
#include "ast/printer.h"
#include "model/protobuf/encoder/fields.h"
#include "model/protobuf/encoder/tensor.h"
#include "model/protobuf/value.h"

static const char *type_string(const mil_protobuf_decoder *decoder, const mil_type *type) {
    return mil_type_string(decoder->arena, type, MIL_VERSION_LATEST);
}

// Types

static void put_type_field(mil_buffer *out, mil_protobuf_decoder *decoder, uint32_t field,
                           const mil_type *type) {
    size_t opened = mil_open_field(out, field);
    mil_encode_type(out, decoder, type, (mil_text){0});
    mil_close_field(out, opened);
}

static void put_dim(mil_buffer *out, uint32_t field, int64_t dim) {
    size_t opened = mil_open_field(out, field);
    size_t detail = mil_open_field(out, dim < 0 ? DIM_UNKNOWN : DIM_CONSTANT);
    mil_put_integer(out, WRAPPED, dim < 0 ? dim == MIL_DIM_ANY : dim);
    mil_close_field(out, detail);
    mil_close_field(out, opened);
}

static void put_tensor_type(mil_buffer *out, mil_protobuf_decoder *decoder, const mil_type *type) {
    mil_put_integer(out, TENSOR_DTYPE, mil_protobuf_dtypes[type->dtype]);
    mil_put_integer(out, TENSOR_RANK, mil_type_has_rank(type) ? (int64_t)type->rank : -1);
    for (uint32_t axis = 0; axis < type->rank; axis++)
        put_dim(out, TENSOR_DIMS, type->dims[axis]);
    mil_encode_attributes(out, decoder, TENSOR_ATTRIBUTES, type->attributes, (mil_text){0});
}

// 0 for the buffers, which only text has.
static uint32_t field_of_type(const mil_type *type) {
    switch (type->kind) {
    case MIL_TYPE_TENSOR: return TYPE_TENSOR;
    case MIL_TYPE_LIST: return TYPE_LIST;
    case MIL_TYPE_TUPLE: return TYPE_TUPLE;
    case MIL_TYPE_DICT: return TYPE_DICT;
    case MIL_TYPE_STATE: return TYPE_STATE;
    default: return 0;
    }
}

static bool is_type_of(mil_protobuf_decoder *decoder, const mil_type *type, mil_text message) {
    const mil_type *decoded = mil_protobuf_type(decoder, message);
    return !decoder->wire->fault &&
           strcmp(type_string(decoder, type), type_string(decoder, decoded)) == 0;
}

void mil_encode_type(mil_buffer *out, mil_protobuf_decoder *decoder, const mil_type *type,
                     mil_text original) {
    if (original.data && is_type_of(decoder, type, original)) {
        mil_put_text(out, original);
        return;
    }
    if (!field_of_type(type)) {
        mil_wire_fail(decoder->wire, "a package has no type `%s`; make it a tensor",
                      mil_type_kind_name(type->kind));
        return;
    }
    size_t opened = mil_open_field(out, field_of_type(type));
    if (type->kind == MIL_TYPE_TENSOR)
        put_tensor_type(out, decoder, type);
    for (uint32_t i = 0; i < type->member_count; i++)
        put_type_field(out, decoder, i && type->kind == MIL_TYPE_DICT ? PAIR_VALUE : WRAPPED,
                       type->members[i]);
    if (type->kind == MIL_TYPE_LIST)
        put_dim(out, LIST_LENGTH, type->length);
    mil_close_field(out, opened);
}

// Values

static void put_literal(mil_buffer *out, mil_protobuf_decoder *decoder, const mil_type *type,
                        mil_cursor *cursor);

static void put_blob(mil_buffer *out, mil_text path, uint64_t offset) {
    size_t opened = mil_open_field(out, VALUE_BLOB);
    mil_put_string(out, BLOB_PATH, mil_unescaped(out->arena, path));
    mil_put_integer(out, BLOB_OFFSET, (int64_t)offset);
    mil_close_field(out, opened);
}

// Within a list, tuple or dict, a BLOBFILE is still text, with one string and one number in it.
static void put_written_blob(mil_buffer *out, mil_text blob) {
    mil_cursor cursor = {blob.data + strlen("BLOBFILE"), blob.data + blob.length};
    mil_text path = {0};
    mil_integer offset = {0};
    for (mil_text token; mil_cursor_element(&cursor, &token);) {
        if (token.data[0] == '"')
            path = mil_element_string(token);
        else if (mil_is_digit(token.data[0]))
            mil_parse_integer(token, &offset);
    }
    put_blob(out, path, offset.magnitude);
}

static mil_piece peek(mil_cursor cursor) {
    return mil_cursor_next(&cursor);
}

// Takes one tensor's literal off the cursor.
static mil_value take_tensor(const mil_type *type, mil_cursor *cursor) {
    const char *start = cursor->at;
    size_t depth = 0;
    do {
        mil_piece_kind kind = mil_cursor_next(cursor).kind;
        depth = depth + (kind == MIL_PIECE_OPEN) - (kind == MIL_PIECE_CLOSE);
    } while (depth);
    return (mil_value){.type = type,
                       .literal = start,
                       .literal_length = (uint32_t)(cursor->at - start),
                       .form = MIL_VALUE_INLINE};
}

static void put_item(mil_buffer *out, mil_protobuf_decoder *decoder, uint32_t field,
                     const mil_type *type, mil_cursor *cursor) {
    size_t opened = mil_open_field(out, field);
    put_type_field(out, decoder, VALUE_TYPE, type);
    put_literal(out, decoder, type, cursor);
    mil_close_field(out, opened);
}

static void put_pair(mil_buffer *out, mil_protobuf_decoder *decoder, const mil_type *dict,
                     mil_cursor *cursor) {
    size_t opened = mil_open_field(out, WRAPPED);
    mil_cursor_next(cursor);
    put_item(out, decoder, PAIR_KEY, dict->members[0], cursor);
    put_item(out, decoder, PAIR_VALUE, dict->members[1], cursor);
    mil_cursor_next(cursor);
    mil_close_field(out, opened);
}

static void put_items(mil_buffer *out, mil_protobuf_decoder *decoder, const mil_type *type,
                      mil_cursor *cursor) {
    bool is_dict = type->kind == MIL_TYPE_DICT, is_tuple = type->kind == MIL_TYPE_TUPLE;
    size_t immediate = mil_open_field(out, VALUE_IMMEDIATE);
    size_t items = mil_open_field(out, is_dict    ? IMMEDIATE_DICT
                                       : is_tuple ? IMMEDIATE_TUPLE
                                                  : IMMEDIATE_LIST);
    mil_cursor_next(cursor);
    for (size_t i = 0; peek(*cursor).kind != MIL_PIECE_CLOSE && !decoder->wire->fault; i++) {
        if (is_dict)
            put_pair(out, decoder, type, cursor);
        else
            put_item(out, decoder, WRAPPED, type->members[is_tuple ? i : 0], cursor);
    }
    mil_cursor_next(cursor);
    mil_close_field(out, items);
    mil_close_field(out, immediate);
}

static void put_literal(mil_buffer *out, mil_protobuf_decoder *decoder, const mil_type *type,
                        mil_cursor *cursor) {
    if (peek(*cursor).kind == MIL_PIECE_BLOB) {
        put_written_blob(out, mil_cursor_next(cursor).text);
    } else if (type->kind == MIL_TYPE_TENSOR) {
        mil_value tensor = take_tensor(type, cursor);
        mil_encode_tensor(out, decoder->wire, &tensor);
    } else if (type->member_count && type->kind != MIL_TYPE_STATE) {
        put_items(out, decoder, type, cursor);
    } else {
        mil_wire_fail(decoder->wire, "a package has no constant of `%s`",
                      type_string(decoder, type));
    }
}

void mil_encode_value(mil_buffer *out, mil_protobuf_decoder *decoder, const mil_value *value,
                      mil_text original) {
    if (original.data) {
        size_t room = decoder->room; // it was counted when the program was decoded
        mil_value decoded = mil_protobuf_value(decoder, original);
        decoder->room = room;
        if (mil_prints_alike(decoder, value, &decoded)) {
            mil_put_text(out, original);
            return;
        }
    }
    put_type_field(out, decoder, VALUE_TYPE, value->type);
    mil_cursor cursor = mil_value_cursor(value);
    if (value->form == MIL_VALUE_BLOB)
        put_blob(out, mil_symbol_text(value->blob->path), value->blob->offset);
    else if (value->type->kind == MIL_TYPE_TENSOR)
        mil_encode_tensor(out, decoder->wire, value);
    else
        put_literal(out, decoder, value->type, &cursor);
    MIL_PUT_FIELDS_BUT(out, decoder->wire, original, VALUE_TYPE, VALUE_IMMEDIATE, VALUE_BLOB);
}

mil_text mil_entry_named(mil_wire *wire, mil_text owner, uint32_t field, mil_text key) {
    for (mil_text name, value; mil_wire_next_entry(wire, &owner, field, &name, &value);)
        if (mil_text_equal(name, key))
            return value;
    return (mil_text){0};
}

void mil_encode_attributes(mil_buffer *out, mil_protobuf_decoder *decoder, uint32_t field,
                           mil_attributes attributes, mil_text owner) {
    for (uint32_t i = 0; i < attributes.count; i++) {
        mil_text name = mil_symbol_text(attributes.items[i].name);
        mil_open_entry opened = mil_open_map_entry(out, field, name);
        mil_encode_value(out, decoder, &attributes.items[i].value,
                         mil_entry_named(decoder->wire, owner, field, name));
        mil_close_map_entry(out, opened);
    }
}
