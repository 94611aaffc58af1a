// Functions, blocks and operations, as the protobuf has them.
#pragma once

#include "model/protobuf/decoder.h"

// Fills decoder->program. A function's blocks for other opsets than its own are left out.
void mil_protobuf_program(mil_protobuf_decoder *decoder, mil_text message);
