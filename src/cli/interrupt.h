// Puts off Ctrl-C and its kin until temporary files are gone.
#pragma once

#include "base/arena.h"

// Calls work(context), and then any clean_up(context), even if memory ran out; clean_up allocates
// nothing. A signal that came meanwhile then ends the process. For one thread at a time.
void cli_with_clean_up(mil_arena *arena, void (*work)(void *context),
                       void (*clean_up)(void *context), void *context);

// Whether a signal is waiting, so that the work should end soon.
bool cli_is_interrupted(void);
