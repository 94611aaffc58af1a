#include "model/protobuf/encoder/fields.h"

#include "model/protobuf/schema.h"

enum { TYPE_VARINT = 0, TYPE_FIXED64 = 1, TYPE_BYTES = 2, TYPE_FIXED32 = 5, LONGEST_VARINT = 10 };

static size_t spell_varint(uint64_t number, char bytes[static LONGEST_VARINT]) {
    size_t length = 0;
    for (; number >= 0x80; number >>= 7)
        bytes[length++] = (char)(number | 0x80);
    bytes[length++] = (char)number;
    return length;
}

void mil_put_varint(mil_buffer *out, uint64_t number) {
    char *room = mil_buffer_reserve(out, LONGEST_VARINT);
    out->length += spell_varint(number, room);
}

static void put_tag(mil_buffer *out, uint32_t field, unsigned type) {
    mil_put_varint(out, (uint64_t)field << 3 | type);
}

void mil_put_number_field(mil_buffer *out, uint32_t field, mil_wire_encoding encoding,
                          uint64_t number) {
    if (encoding == MIL_WIRE_VARINT) {
        put_tag(out, field, TYPE_VARINT);
        mil_put_varint(out, number);
        return;
    }
    bool is_wide = encoding == MIL_WIRE_FIXED64;
    put_tag(out, field, is_wide ? TYPE_FIXED64 : TYPE_FIXED32);
    for (int shift = 0; shift < (is_wide ? 64 : 32); shift += 8)
        mil_put_char(out, (char)(number >> shift));
}

void mil_put_bytes_field(mil_buffer *out, uint32_t field, mil_text bytes) {
    put_tag(out, field, TYPE_BYTES);
    mil_put_varint(out, bytes.length);
    mil_put_text(out, bytes);
}

void mil_put_integer(mil_buffer *out, uint32_t field, int64_t number) {
    if (number)
        mil_put_number_field(out, field, MIL_WIRE_VARINT, (uint64_t)number);
}

void mil_put_string(mil_buffer *out, uint32_t field, mil_text string) {
    if (string.length)
        mil_put_bytes_field(out, field, string);
}

size_t mil_open_field(mil_buffer *out, uint32_t field) {
    put_tag(out, field, TYPE_BYTES);
    return out->length;
}

// The content moves up to make room for its length.
void mil_close_field(mil_buffer *out, size_t opened) {
    char head[LONGEST_VARINT];
    size_t length = out->length - opened, head_length = spell_varint(length, head);
    mil_buffer_reserve(out, head_length);
    memmove(out->data + opened + head_length, out->data + opened, length);
    memcpy(out->data + opened, head, head_length);
    out->length += head_length;
}

mil_open_entry mil_open_map_entry(mil_buffer *out, uint32_t field, mil_text key) {
    size_t entry = mil_open_field(out, field);
    mil_put_bytes_field(out, MAP_KEY, key);
    return (mil_open_entry){entry, mil_open_field(out, MAP_VALUE)};
}

void mil_close_map_entry(mil_buffer *out, mil_open_entry opened) {
    mil_close_field(out, opened.value);
    mil_close_field(out, opened.entry);
}

void mil_put_fields_but(mil_buffer *out, mil_wire *wire, mil_text message, const uint32_t *fields) {
    for (mil_wire_field field; mil_wire_next_field(wire, &message, &field);) {
        const uint32_t *listed = fields;
        while (*listed && *listed != field.number)
            listed++;
        if (!*listed)
            mil_put_text(out, field.whole);
    }
}
