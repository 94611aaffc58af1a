#include "report/mend/diff.h"
#include "report/mend/formats.h"

typedef struct {
    const mil_mending *mending;
    const char *format;
    mil_arena *arena;
    char *text;
} rendering;

static void render(void *context) {
    rendering *job = context;
    mil_buffer out = {.arena = job->arena};
    if (strcmp(job->format, "text") == 0)
        mil_put_mending_text(&out, job->mending, NULL, (mil_style){0});
    else if (strcmp(job->format, "json") == 0)
        mil_json_mending(&(mil_json){&out}, job->mending, NULL);
    else if (strcmp(job->format, "diff") == 0)
        mil_put_diff(&out, job->mending, (mil_style){0});
    else
        return;
    job->text = strdup(mil_buffer_string(&out));
}

char *mil_mending_render(const mil_mending *mending, const char *format) {
    rendering job = {mending, format};
    if (mending && !mending->status && format && (job.arena = mil_arena_new()))
        mil_arena_run(job.arena, render, &job);
    mil_arena_free(job.arena);
    return job.text;
}
