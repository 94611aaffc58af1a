// Encodes types and values, as coremltools stores them.
//
// `original` is the message that stood in the same place, or has NULL data. It is copied if it
// says the same; else it supplies the fields that the tree has no place for. Faults go to the wire.
#pragma once

#include "model/protobuf/decoder.h"

// Each writes the content of a message.
void mil_encode_type(mil_buffer *out, mil_protobuf_decoder *decoder, const mil_type *type,
                     mil_text original);
void mil_encode_value(mil_buffer *out, mil_protobuf_decoder *decoder, const mil_value *value,
                      mil_text original);

// Writes the entries of a map. `owner` is the original message that has that field.
void mil_encode_attributes(mil_buffer *out, mil_protobuf_decoder *decoder, uint32_t field,
                           mil_attributes attributes, mil_text owner);
// The value of a map's entry; its data is NULL if there is none.
mil_text mil_entry_named(mil_wire *wire, mil_text owner, uint32_t field, mil_text key);
