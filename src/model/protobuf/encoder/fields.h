// Writes protobuf's wire format.
#pragma once

#include "base/buffer.h"
#include "model/protobuf/wire.h"

void mil_put_varint(mil_buffer *out, uint64_t number);
void mil_put_number_field(mil_buffer *out, uint32_t field, mil_wire_encoding encoding,
                          uint64_t number);
void mil_put_bytes_field(mil_buffer *out, uint32_t field, mil_text bytes);

// These two leave out 0 and "", which a reader assumes.
void mil_put_integer(mil_buffer *out, uint32_t field, int64_t number);
void mil_put_string(mil_buffer *out, uint32_t field, mil_text string);

// What is written between the two is the field's content.
size_t mil_open_field(mil_buffer *out, uint32_t field);
void mil_close_field(mil_buffer *out, size_t opened);

// The same for the value of a map's entry.
typedef struct {
    size_t entry, value;
} mil_open_entry;

mil_open_entry mil_open_map_entry(mil_buffer *out, uint32_t field, mil_text key);
void mil_close_map_entry(mil_buffer *out, mil_open_entry opened);

// Copies the fields of a message but those listed, which end with 0.
void mil_put_fields_but(mil_buffer *out, mil_wire *wire, mil_text message, const uint32_t *fields);
#define MIL_PUT_FIELDS_BUT(out, wire, message, ...)                                                \
    mil_put_fields_but(out, wire, message, (const uint32_t[]){__VA_ARGS__, 0})
