// Encodes the description of an input, an output or a state.
#pragma once

#include "ast/description.h"
#include "base/buffer.h"
#include "model/protobuf/wire.h"

void mil_encode_features(mil_buffer *out, mil_wire *wire, uint32_t field,
                         const mil_model_features *features);
