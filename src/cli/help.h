// The text of --help.
#pragma once

#include "cli/command.h"

void cli_put_overview(mil_buffer *out);
void cli_put_help(mil_buffer *out, const cli_command *command);
// Breaks text at spaces into lines of the help's width. The first line has been begun, and filled
// up to `indent`; the others are indented by as much.
void cli_put_wrapped(mil_buffer *out, const char *text, size_t indent);
