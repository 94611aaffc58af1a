// Do the weight files hold what the program's BLOBFILE values say? Only headers are read.
#pragma once

#include "ast/program.h"

extern const mil_rule *const mil_weights_rules[];

// `scratch` is a child of the arena of the diagnostics.
void mil_check_weights(const mil_program *program, mil_diagnostics *diagnostics,
                       mil_arena *scratch);
