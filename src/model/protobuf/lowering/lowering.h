// The changes that Apple's compiler makes to a program as it writes it out as text.
#pragma once

#include "model/protobuf/decoder.h"

#define MIL_BUILD_INFO "buildInfo"

// Changes decoder->program in place. Returns the `classify` that it dropped, or NULL.
const mil_op *mil_lower_program(mil_protobuf_decoder *decoder, mil_text description);
