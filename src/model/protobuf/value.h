// Types and values, each of which can contain the other.
#pragma once

#include "model/protobuf/decoder.h"

// The number of each in MIL.proto.
extern const uint8_t mil_protobuf_dtypes[MIL_DTYPE_COUNT];

// Never NULL.
const mil_type *mil_protobuf_type(mil_protobuf_decoder *decoder, mil_text type);
mil_value mil_protobuf_value(mil_protobuf_decoder *decoder, mil_text value);
mil_attributes mil_protobuf_attributes(mil_protobuf_decoder *decoder, mil_text owner,
                                       uint32_t field);

// Whether two values, decoded or parsed, have one type and one content.
bool mil_prints_alike(mil_protobuf_decoder *decoder, const mil_value *a, const mil_value *b);
