// The description of a model in protobuf.
#pragma once

#include "ast/description.h"
#include "model/protobuf/wire.h"

// The numbers in FeatureTypes.proto; 0 for what it lacks.
extern const uint32_t mil_protobuf_array_dtypes[MIL_DTYPE_COUNT];
extern const uint8_t mil_protobuf_colors[MIL_PIXELS_GRAY_FP16 + 1];

// `model` is a Model message. What is returned lives in `arena`, and borrows from it.
const mil_description *mil_protobuf_description(mil_arena *arena, mil_wire *wire, mil_text model);
