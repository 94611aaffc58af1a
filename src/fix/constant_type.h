// A constant of another element type than its op needs, such as an fp32 beside an fp16.
#pragma once

#include "ast/program.h"

// For a `mil/argument-type` in the op. If the signature decides the type, and the constant is
// written in the text, gives the finding the edits that change it.
void mil_retype_constant(const mil_program *program, const mil_op *op, mil_diagnostic *finding);
