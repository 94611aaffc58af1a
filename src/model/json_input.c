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

// When an allocation fails, jansson may report bad syntax or nothing, or drop a character and go
// on, so errno is the better sign. Since malloc may also set it and succeed, there is a second
// attempt.
static json_t *parse(mil_arena *arena, mil_text text, json_error_t *error) {
    for (int attempt = 0; attempt < 2; attempt++) {
        errno = 0;
        json_t *root = json_loadb(text.data, text.length, JSON_REJECT_DUPLICATES, error);
        if (errno != ENOMEM && (root || *error->text))
            return root;
        json_decref(root);
    }
    mil_arena_fail(arena);
}

const char *mil_with_json(mil_arena *arena, mil_text text,
                          void (*work)(void *context, json_t *root), void *context) {
    json_error_t error;
    guarded_work job = {work, context, parse(arena, text, &error)};
    if (!job.root) {
        mil_buffer fault = {.arena = arena};
        mil_put_printable(&fault, mil_text_of(error.text));
        mil_putf(&fault, ", at line %d, column %d", error.line, error.column);
        if (strstr(error.text, "'“") || strstr(error.text, "'”"))
            mil_put(&fault, "; write plain `\"` for typographic quotes");
        return mil_buffer_string(&fault);
    }
    bool is_object = json_is_object(job.root);
    bool had_memory = !is_object || mil_arena_run(arena, run_guarded, &job);
    json_decref(job.root);
    if (!had_memory)
        mil_arena_fail(arena);
    return is_object ? NULL : "it is an array, not an object";
}
