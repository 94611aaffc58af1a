// Lists of paths, one a line, as `--files-from` reads them and `classify --paths` writes them.
#pragma once

#include "base/buffer.h"
#include "base/vector.h"

// The bytes are followed by a NUL. Returns NULL, or what the file is instead of a list. Blank
// lines, `#` comments, spaces round a path, single quotes and Git's quoting are understood, unless
// a file really has the name that the line spells.
const char *mil_parse_path_list(mil_arena *arena, mil_text bytes, mil_strings *paths);
// One line. A path that is not plain text is quoted as Git would.
void mil_put_listed_path(mil_buffer *out, const char *path);
