// Arguments that are given by position, as in Python.
#pragma once

#include "ast/program.h"

// For a `syntax/positional-argument` in the op. Names all such arguments of the op after the
// parameters of its signature, in their order.
void mil_name_arguments(const mil_program *program, const mil_op *op, mil_diagnostic *finding);
