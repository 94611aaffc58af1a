// Finding programs in a tree of folders. A search goes in rounds: the caller lists the round's
// folders, on as many threads as it likes, and hands the listings back in order. So the outcome
// does not depend on timing.
#pragma once

#include "base/vector.h"

typedef struct mil_search mil_search;
typedef struct mil_listing mil_listing;

typedef struct {
    const char *path;
    int error;
} mil_unlisted;

typedef MIL_VECTOR(mil_unlisted) mil_unlisted_folders;

typedef struct {
    // Every .mil, .mlmodelc, .mlpackage, .mlmodel and .aimodel, in the byte order of each folder's
    // names. A folder that links lead to as well counts once, under its own path if that is in the
    // tree.
    mil_strings programs;
    mil_unlisted_folders unlisted; // folders that could not be read, in the same order
} mil_found;

// NAME.mlmodelc, or NAME.mlmodelc.bundle as some of the system's own models are called.
bool mil_is_bundle_name(const char *path);
// NAME.aimodel, or NAME.aimodelc once compiled.
bool mil_is_core_ai_name(const char *path);

// Whether the path is a folder to search, and not itself a program.
bool mil_is_plain_folder(const char *path);

// `.`, `..`, `.git`, the `.#name` by which Emacs locks a file, and the `._name` and `__MACOSX` that
// macOS leaves on other systems' disks.
bool mil_is_never_searched(const char *name);

// The folder that has the files of a bundle or package. Unzipping `m.mlpackage.zip` into a folder
// of its name gives `m.mlpackage/m.mlpackage`.
const char *mil_model_folder(mil_arena *arena, const char *folder);

// `excluded` is as for mil_path_matches.
mil_search *mil_search_new(mil_arena *arena, const char *root, mil_strings excluded);
// Starts a round, and returns how many folders it has; 0 at the end.
size_t mil_search_next_round(mil_search *search);
// On any thread, with an arena of the caller's.
mil_listing *mil_search_list(const mil_search *search, size_t index, mil_arena *arena);
// Allocates from the search's arena.
void mil_search_take(mil_search *search, const mil_listing *listing);
mil_found mil_search_finish(mil_search *search);

// Keeps the first of the paths that name one program, as `m.mlmodelc` and `./m.mlmodelc/model.mil`
// do.
void mil_drop_repeated_programs(mil_arena *arena, mil_strings *paths);
