// The model's description says which inputs are optional. Apple's compiler lists their defaults in
// the function's attribute CoreML_InputDefaultValues.
#pragma once

#include "model/protobuf/decoder.h"

// Makes that attribute from the features in `field`. False if no input is optional.
bool mil_protobuf_input_defaults(mil_protobuf_decoder *decoder, mil_text description,
                                 uint32_t field, mil_value *defaults);
