#include "mend/revision.h"

#include "file/encoding.h"
#include "model/text.h"

typedef struct {
    mil_program *program;
    const mil_program *original;
    mil_text text;
    size_t cap;
} revision;

static void load(void *context) {
    revision *job = context;
    mil_buffer bytes = {.arena = job->program->arena};
    job->program->file = mil_arena_strdup(bytes.arena, job->original->file);
    job->program->model_path = mil_arena_strdup(bytes.arena, job->original->model_path);
    job->program->diagnostics.cap = job->cap;
    mil_encode_text(&bytes, job->text, job->original->source.encoding);
    mil_buffer_string(&bytes);
    mil_load_text(job->program, mil_buffer_text(&bytes));
}

mil_program *mil_program_with_text(const mil_program *program, mil_text text, size_t cap) {
    revision job = {mil_program_new(program->path), program, text, cap};
    if (job.program && mil_arena_run(job.program->arena, load, &job))
        return job.program;
    mil_program_free(job.program);
    return NULL;
}
