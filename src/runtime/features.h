// What a package or a compiled bundle says of its functions, beyond their MIL.
#pragma once

#include "ast/program.h"

// NULL if the model names none.
const char *mil_default_function(mil_arena *arena, const mil_program *program);

// Each gives NULL if there is none.
const mil_interface *mil_described_interface(mil_arena *arena, const mil_program *program,
                                             const mil_function *function);
const mil_model_feature *mil_feature_named(const mil_model_features *features, const char *name);
const mil_model_feature *mil_input_feature(mil_arena *arena, const mil_program *program,
                                           const mil_function *function, const char *name);
const mil_classifier *mil_classifier_of(mil_arena *arena, const mil_program *program,
                                        const mil_function *function);
