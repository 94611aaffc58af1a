// A program with other text, for checking what fixes make of it.
#pragma once

#include "ast/program.h"

// All else stays, but for the later stages, and it borrows that from the program. It and its checks
// keep at most `cap` findings of a rule; 0 is the usual cap. NULL if memory ran out.
mil_program *mil_program_with_text(const mil_program *program, mil_text text, size_t cap);
