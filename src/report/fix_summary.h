// What fixing a program changed, and what it left.
#pragma once

#include "mend/rounds.h"

// Lines for stderr: the fixes counted by rule, then what each unsafe one assumes. Nothing if no fix
// was tried.
void mil_put_fix_summary(mil_buffer *out, const mil_program *program, const mil_fixed_text *fixed,
                         bool is_written);
