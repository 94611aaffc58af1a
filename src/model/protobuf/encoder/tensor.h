// A tensor's nested literal becomes flat elements.
#pragma once

#include "ast/value.h"
#include "base/buffer.h"
#include "model/protobuf/wire.h"

// Writes the immediate field of a Value, from a literal or from bytes.
void mil_encode_tensor(mil_buffer *out, mil_wire *wire, const mil_value *tensor);
