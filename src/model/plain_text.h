// The small text files that people write beside their programs: settings, lists and baselines.
#pragma once

#include "base/arena.h"
#include "base/text.h"

// Decodes bytes that are followed by a NUL; so is the text, which holds no other. Returns NULL, or
// what the file is instead, as a sentence that starts "this".
const char *mil_decode_plain_text(mil_arena *arena, mil_text bytes, mil_text *text);

// Takes a line off the front of *rest, without its LF, CRLF or CR. False when none is left.
bool mil_take_line(mil_text *rest, mil_text *line);
