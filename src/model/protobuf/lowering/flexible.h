// In protobuf a function's inputs only have unknown dimensions. The sizes that they may take are
// in the model's description, from which Apple's compiler makes FlexibleShapeInformation.
#pragma once

#include "model/protobuf/decoder.h"

// Makes that attribute from the features in `field`. False if no input is flexible.
bool mil_protobuf_flexible_shapes(mil_protobuf_decoder *decoder, const mil_function *function,
                                  mil_text description, uint32_t field, mil_value *shapes);
