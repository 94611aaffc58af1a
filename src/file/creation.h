// Files and folders that are made where there were none, with a record by which just those can be
// removed again. Each function returns 0 or an error for mil_error_text.
#pragma once

#include "base/vector.h"
#include "file/open_file.h"

// Start with `mil_creations made = {.arena = arena}`.
typedef struct {
    mil_arena *arena;
    mil_strings paths; // oldest first
} mil_creations;

// The folder, and those above it. It may exist already.
int mil_create_folder(mil_creations *made, const char *path);
// Both give EEXIST rather than replace anything. The second clones where the file system can.
int mil_create_file(mil_creations *made, const char *path, mil_text content);
int mil_create_copy(mil_creations *made, const char *path, const mil_open_file *source);

// Leaves a folder that something else has been put in. Allocates nothing.
void mil_undo_creations(mil_creations *made);

enum { MIL_OPEN_FOLDERS = 16 }; // that a walk may hold at once

// Removes a folder with all that is in it. Follows no links, and allocates from no arena.
void mil_remove_tree(const char *path);
