// The weight files that a program has in memory. Whatever opens a weight file looks here first.
#pragma once

#include "ast/program.h"
#include "file/open_file.h"

// The file that rewrites add their weights to. It never reaches a disk under this name.
#define MIL_ADDED_WEIGHTS_PATH "@model_path/(added weights)"

typedef struct {
    const char *path; // as mil_weight_path gives it
    const mil_open_file *file;
    const void *bytes; // all of it; NULL for a file that is put together as it is read
} mil_memory_file;

struct mil_weight_store {
    MIL_VECTOR(mil_memory_file) files;
    // NULL where there is nowhere to put new weights; see weight_additions.h.
    struct mil_weight_additions *additions;
};

// In these three, `path` is as mil_weight_path gives it. The first two give NULL for a file that is
// to be sought on disk. The store may be NULL.
mil_memory_file *mil_find_memory_file(const mil_weight_store *store, const char *path);
const mil_open_file *mil_weights_in_memory(const mil_program *program, const char *path);
// Like mil_with_file, for a weight file in memory or on disk.
int mil_with_weight_file(mil_arena *arena, const mil_program *program, const char *path,
                         void (*work)(void *context, const mil_open_file *file), void *context);

// Whether a rewrite made the blob. Once written, it is in the program's own weight file.
bool mil_blob_is_added(const mil_program *program, const mil_blob *blob);
