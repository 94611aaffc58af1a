// Encodes functions, blocks and operations.
#pragma once

#include "model/protobuf/decoder.h"

// Writes the content of a Program message from a raised tree. Whatever the `original` message has
// and the tree has no place for is kept. Faults go to the wire.
void mil_encode_program(mil_buffer *out, mil_protobuf_decoder *decoder, const mil_program *raised,
                        mil_text original);
