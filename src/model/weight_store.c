#include "model/weight_store.h"

#include "model/weight_file.h"

static mil_memory_file *find(const mil_weight_store *store, const char *path) {
    for (size_t i = 0; store && i < store->files.count; i++)
        if (strcmp(store->files.items[i].path, path) == 0)
            return &store->files.items[i];
    return NULL;
}

const mil_open_file *mil_weights_in_memory(const mil_program *program, const char *path) {
    const mil_memory_file *found = find(program->weight_store, path);
    return found ? found->file : NULL;
}

int mil_with_weight_file(mil_arena *arena, const mil_program *program, const char *path,
                         void (*work)(void *context, const mil_open_file *file), void *context) {
    const mil_open_file *file = mil_weights_in_memory(program, path);
    if (!file)
        return mil_with_file(arena, path, work, context);
    work(context, file);
    return 0;
}

bool mil_blob_is_added(const mil_program *program, const mil_blob *blob) {
    return program->weight_store && program->weight_store->additions &&
           mil_text_is(mil_symbol_text(blob->path), MIL_ADDED_WEIGHTS_PATH);
}

typedef struct {
    mil_program *program;
    const char *path;
    mil_open_file file;
} supply;

static void add_file(void *context) {
    const supply *job = context;
    mil_program *program = job->program;
    mil_memory_file added = {mil_weight_path(program->arena, program, job->path),
                             mil_arena_copy(program->arena, &job->file, 1, sizeof job->file)};
    if (!program->weight_store)
        program->weight_store = MIL_NEW(program->arena, mil_weight_store, 1);
    mil_memory_file *earlier = find(program->weight_store, added.path);
    if (earlier)
        *earlier = added;
    else
        MIL_PUSH(program->arena, program->weight_store->files, added);
}

bool mil_program_set_weights(mil_program *program, const char *path, const void *bytes,
                             size_t size) {
    if (!program || !path || (size && !bytes))
        return false;
    supply job = {program, path, mil_file_in_memory((mil_text){bytes, size})};
    for (; job.program; job.program = job.program->next_stage)
        if (!mil_arena_run(job.program->arena, add_file, &job))
            return false;
    return true;
}
