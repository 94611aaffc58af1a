// The escapes that a package's strings are given as they are written out: `\"`, `\\` and `\x0a`.
#pragma once

#include "base/arena.h"
#include "base/text.h"

// Any other backslash stays. The result is followed by a NUL.
mil_text mil_unescaped(mil_arena *arena, mil_text text);
