// A program with other text, for checking what fixes make of it.
#pragma once

#include "ast/program.h"

// The path, weights and encoding stay. It and its checks keep at most `cap` findings of a rule.
// 0 is the usual cap. NULL if memory ran out.
mil_program *mil_program_with_text(const mil_program *program, mil_text text, size_t cap);
