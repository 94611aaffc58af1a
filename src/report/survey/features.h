// What sets a program apart from a plain graph of fixed tensors.
#pragma once

#include "ast/program.h"

typedef enum {
    MIL_FEATURE_MULTI_FUNCTION,
    MIL_FEATURE_ENUMERATED_SHAPES,
    MIL_FEATURE_RANGES,
    MIL_FEATURE_STATE,
    MIL_FEATURE_PIXEL_BUFFER,
    MIL_FEATURE_TENSOR_BUFFER,
    MIL_FEATURE_CONTROL_FLOW,
    MIL_FEATURE_QUANTISATION,
    MIL_FEATURE_COUNT
} mil_feature;

// Ends with NULL.
extern const char *const mil_feature_names[];

// A bit for each feature.
unsigned mil_features_of(const mil_program *program, const mil_function *function);
