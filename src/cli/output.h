// Results go to stdout, everything else to stderr.
#pragma once

#include "cli/command.h"

// Writes the buffer and empties it. If stdout takes no more, the process ends with status 2.
void cli_flush(mil_buffer *out);
// Prints "milgate: …" on stderr. The formatted text is made printable. Returns CLI_BAD_USAGE.
cli_status cli_complain(mil_arena *arena, const char *format, ...) MIL_PRINTF(2, 3);
