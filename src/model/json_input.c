#include "model/json_input.h"

#include <errno.h>

#include "base/buffer.h"

typedef struct {
    void (*work)(void *context, json_t *root);
    void *context;
    json_t *root;
} guarded_work;

static void run_guarded(void *context) {
    const guarded_work *job = context;
    job->work(job->context, job->root);
}

const char *mil_with_json(mil_arena *arena, mil_text text,
                          void (*work)(void *context, json_t *root), void *context) {
    json_error_t error;
    errno = 0;
    guarded_work job = {work, context,
                        json_loadb(text.data, text.length, JSON_REJECT_DUPLICATES, &error)};
    if (!job.root) {
        // jansson reports most failed allocations as bad syntax, or with no text at all.
        if (errno == ENOMEM || !*error.text)
            mil_arena_fail(arena);
        mil_buffer fault = {.arena = arena};
        mil_put_printable(&fault, mil_text_of(error.text));
        mil_putf(&fault, ", at line %d, column %d", error.line, error.column);
        return mil_buffer_string(&fault);
    }
    bool is_object = json_is_object(job.root);
    bool had_memory = !is_object || mil_arena_run(arena, run_guarded, &job);
    json_decref(job.root);
    if (!had_memory)
        mil_arena_fail(arena);
    return is_object ? NULL : "it is an array, not an object";
}
