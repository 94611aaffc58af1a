// The folders and files that staging makes.
#pragma once

#include "ane/outcome.h"

// A new private folder under TMPDIR, with an absolute path. *folder is set once it exists.
bool mil_make_temporary_folder(mil_arena *arena, const char **folder, mil_outcome *outcome);

// Neither follows the links inside, or allocates from an arena.
void mil_empty_folder(const char *path);
void mil_remove_folder(const char *path);

// These return 0 or an errno value. Files are never overwritten: that gives EEXIST.
int mil_make_folders(mil_arena *arena, const char *path);
int mil_create_file(const char *path, mil_text content);
// Clones the file where the file system can. ENOTSUP if it is not a regular file.
int mil_copy_file(const char *from, const char *to);
