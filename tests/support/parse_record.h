// Everything that a parse yields, down to each offset, as text that two parses can be compared by.
#pragma once

#include "ast/program.h"

const char *parse_record(mil_arena *arena, mil_text text, void (*parse)(mil_program *));
