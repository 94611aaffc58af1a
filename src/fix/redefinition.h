// A name that is assigned again, as a variable is in Python.
#pragma once

#include "ast/program.h"

// Gives each `mil/redefined-name` of the list a fix: a free name for one of the two values, at its
// definition and its uses. There is none while a syntax error may hide a use.
void mil_rename_redefinitions(const mil_program *program, mil_diagnostics *findings);
