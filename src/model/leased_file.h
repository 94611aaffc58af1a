// Mapping a large file is far cheaper than reading it, but a mapping faults if the file shrinks.
// Linux can lease a file: whoever opens it for writing then waits, for up to 45 seconds by default.
// So this is for programs that are freed at once.
#pragma once

#include "ast/program.h"

// Maps the file until the program is freed; the content is followed by a NUL. False if the file is
// small or cannot be leased, and should be read instead.
bool mil_map_leased(mil_program *program, const char *path, mil_text *content);
