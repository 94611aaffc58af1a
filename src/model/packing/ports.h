// How Core ML would describe each port of a function, from the program alone.
#pragma once

#include "ast/description.h"
#include "ast/tree.h"

typedef struct {
    const mil_type *type;
    mil_model_feature feature;
    const char *fault; // why Core ML cannot describe it, to follow its name; or NULL
} mil_port_feature;

// Both are in order. The symbols mean the items, by name.
typedef struct {
    MIL_VECTOR(mil_port_feature) list;
    mil_symbols by_name;
} mil_port_features;

// States included. `function` is parsed, and `raised` is what raising made of it.
mil_port_features mil_input_features(mil_arena *arena, const mil_function *function,
                                     const mil_function *raised);
mil_port_features mil_output_features(mil_arena *arena, const mil_function *raised);

// Whether the two have the same sizes, choices and ranges.
bool mil_same_shapes(const mil_model_feature *a, const mil_model_feature *b);
