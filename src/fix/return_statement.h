// `return a, b;` at the end of a function, in place of `} -> (a, b);`.
#pragma once

#include "ast/program.h"

// For any `syntax/` finding. If it is at the start of such a statement's values, gives it the fix
// and returns true.
bool mil_move_returned_values(const mil_program *program, mil_diagnostic *finding);
