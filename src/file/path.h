// File names.
#pragma once

#include "base/arena.h"
#include "base/text.h"
#include "base/vector.h"

const char *mil_path_join(mil_arena *arena, const char *folder, const char *name);
// "." for a bare name.
const char *mil_path_folder(mil_arena *arena, const char *path);
// The last component, without trailing slashes.
mil_text mil_path_name(const char *path);
// In any case, and with or without trailing slashes. The extension includes its dot.
bool mil_path_has_extension(const char *path, const char *extension);
// Whether the path is relative, and has no `..`.
bool mil_path_stays_inside(const char *path);
// Whether it is the folder or lies below it. Both are as realpath gives them.
bool mil_path_lies_in(const char *path, const char *folder);
// The patterns are the shell's, for the last components of a path: `build`, `tests/*.bad.mil`.
bool mil_path_matches(mil_strings patterns, const char *path);

// Both follow symbolic links.
bool mil_is_folder(const char *path);
bool mil_is_file(const char *path);

bool mil_is_link(const char *path);
