#include "report/owned_text.h"

#include <milgate/milgate.h>
#include <stdlib.h>

typedef struct {
    void (*put)(mil_buffer *out, const void *context);
    const void *context;
    mil_arena *arena;
    char *text;
} writing;

static void write_text(void *context) {
    writing *job = context;
    mil_buffer out = {.arena = job->arena};
    job->put(&out, job->context);
    const char *text = mil_buffer_string(&out);
    job->text = malloc(out.length + 1);
    if (job->text)
        memcpy(job->text, text, out.length + 1);
}

char *mil_owned_text(void (*put)(mil_buffer *out, const void *context), const void *context) {
    writing job = {put, context, mil_arena_new()};
    if (job.arena)
        mil_arena_run(job.arena, write_text, &job);
    mil_arena_free(job.arena);
    return job.text;
}

void mil_string_free(char *string) {
    free(string);
}
