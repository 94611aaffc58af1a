// A pipeline around its packed ML Programs. Its ports follow those of its stages. Stages that no
// longer fit together are a fault on the wire.
#pragma once

#include "ast/description.h"
#include "model/protobuf/wire.h"

// `programs` take the place of the pipeline's own, in order.
const mil_description *mil_revise_pipeline(mil_wire *wire, const mil_description *pipeline,
                                           mil_description *const *programs);
// `known` is from a bundle's metadata, or NULL.
const mil_description *mil_new_pipeline(mil_wire *wire, mil_description *const *programs,
                                        size_t count, const mil_description *known);
