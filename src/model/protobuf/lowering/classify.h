// Core ML picks a classifier's label itself, so the function's text ends with the probabilities.
#pragma once

#include "model/protobuf/decoder.h"

// Returns the op that it dropped, or NULL.
const mil_op *mil_drop_classify(mil_protobuf_decoder *decoder, mil_block *block);
// What that op said, or NULL.
const mil_classifier *mil_dropped_classifier(mil_arena *arena, const mil_op *op);
