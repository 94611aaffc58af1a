// Puts back the `classify` that a classifier's text lacks.
#pragma once

#include "model/protobuf/decoder.h"

// `original` is a decoded block that ends with the op. The raised `block` gets it too, and returns
// its results in the place of the probabilities.
void mil_restore_classify(mil_protobuf_decoder *decoder, mil_block *block,
                          const mil_block *original);

// Such a block for a bundle, with only that op, from what its metadata says.
const mil_block *mil_classifying_block(mil_protobuf_decoder *decoder,
                                       const mil_classifier *classifier,
                                       const mil_model_features *outputs);
