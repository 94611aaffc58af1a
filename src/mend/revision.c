#include "mend/revision.h"

#include "file/encoding.h"
#include "model/packing/description.h"
#include "model/text.h"

typedef struct {
    mil_program *program;
    const mil_program *original;
    mil_text text;
    size_t cap;
} revision;

static void load(void *context) {
    revision *job = context;
    mil_program *program = job->program;
    const mil_program *original = job->original;
    program->file = original->file;
    program->model_path = original->model_path;
    program->stage = original->stage;
    program->foreign_stage = original->foreign_stage;
    program->origin = original->origin;
    program->pipeline = original->pipeline;
    program->classifier = original->classifier;
    program->weight_store = original->weight_store;
    program->diagnostics.cap = job->cap;
    mil_buffer bytes = {.arena = program->arena};
    mil_encode_text(&bytes, job->text, original->source.encoding);
    mil_buffer_string(&bytes);
    mil_load_text(program, mil_buffer_text(&bytes));
    if (original->description)
        program->description = mil_revised_description(original, program);
}

mil_program *mil_program_with_text(const mil_program *program, mil_text text, size_t cap) {
    revision job = {mil_program_new(program->path), program, text, cap};
    if (job.program && mil_arena_run(job.program->arena, load, &job))
        return job.program;
    mil_program_free(job.program);
    return NULL;
}
