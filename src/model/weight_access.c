// The public calls about a program's weight files.
#include "model/blob_data.h"
#include "model/weight_store.h"

typedef struct {
    mil_program *program;
    const char *path;
    mil_open_file file;
} supply;

static void add_file(void *context) {
    const supply *job = context;
    mil_program *program = job->program;
    mil_memory_file added = {mil_weight_path(program->arena, program, job->path),
                             mil_arena_copy(program->arena, &job->file, 1, sizeof job->file),
                             job->file.content};
    if (!program->weight_store)
        program->weight_store = MIL_NEW(program->arena, mil_weight_store, 1);
    mil_memory_file *earlier = mil_find_memory_file(program->weight_store, added.path);
    if (earlier)
        *earlier = added;
    else
        MIL_PUSH(program->arena, program->weight_store->files, added);
}

typedef struct {
    mil_arena *arena;
    const mil_program *program;
    const char *path;
    const mil_memory_file *found;
} search;

static void find_file(void *context) {
    search *job = context;
    job->found = mil_find_memory_file(job->program->weight_store,
                                      mil_weight_path(job->arena, job->program, job->path));
}

const void *mil_program_weights(const mil_program *program, const char *path, size_t *size) {
    search job = {mil_arena_new(), program, path};
    if (job.arena)
        mil_arena_run(job.arena, find_file, &job);
    mil_arena_free(job.arena);
    *size = job.found ? (size_t)job.found->file->size : 0;
    return job.found ? job.found->bytes : NULL;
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

typedef struct {
    mil_blob_reader reader;
    size_t index;
    const char *path;
} enumeration;

static void find_file_on_disk(void *context) {
    enumeration *job = context;
    mil_note_weight_versions(&job->reader);
    for (size_t i = 0, seen = 0; !job->path && i < job->reader.files.count; i++) {
        const mil_weight_version *file = job->reader.files.items[i];
        if (!file->memory && seen++ == job->index)
            job->path = file->path;
    }
}

char *mil_program_weight_file(const mil_program *program, size_t index) {
    enumeration job = {{.arena = mil_arena_new(), .program = program}, index};
    if (job.reader.arena)
        mil_arena_run(job.reader.arena, find_file_on_disk, &job);
    char *path = job.path ? strdup(job.path) : NULL;
    mil_arena_free(job.reader.arena);
    return path;
}
