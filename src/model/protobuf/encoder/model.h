// Encodes a model: its description, and its program or its stages.
#pragma once

#include "ast/description.h"
#include "base/buffer.h"
#include "model/protobuf/wire.h"

// Writes the content of a Model message.
void mil_encode_model(mil_buffer *out, mil_wire *wire, const mil_description *model);
