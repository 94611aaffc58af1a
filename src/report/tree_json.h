// The tree as JSON, for `show --format json`. docs/library.md describes it.
#pragma once

#include "ast/program.h"

// The program must be whole.
void mil_put_tree_json(mil_buffer *out, const mil_program *program);
