// Text under construction. Start with `mil_buffer out = {.arena = arena}`.
#pragma once

#include "base/arena.h"
#include "base/text.h"

typedef struct {
    mil_arena *arena;
    char *data;
    size_t length, capacity;
} mil_buffer;

void mil_buffer_grow(mil_buffer *out, size_t more);

// Makes room for `more` bytes, and returns where they go. The caller adds to `length`.
static inline char *mil_buffer_reserve(mil_buffer *out, size_t more) {
    if (more >= out->capacity - out->length)
        mil_buffer_grow(out, more);
    return out->data + out->length;
}

// The content, NUL-terminated. Valid until the next write.
char *mil_buffer_string(mil_buffer *out);

static inline mil_text mil_buffer_text(const mil_buffer *out) {
    return (mil_text){out->data ? out->data : "", out->length};
}

static inline void mil_put_text(mil_buffer *out, mil_text text) {
    if (text.length)
        memcpy(mil_buffer_reserve(out, text.length), text.data, text.length);
    out->length += text.length;
}

static inline void mil_put(mil_buffer *out, const char *string) {
    mil_put_text(out, mil_text_of(string));
}

static inline void mil_put_char(mil_buffer *out, char c) {
    *mil_buffer_reserve(out, 1) = c;
    out->length++;
}

void mil_put_repeated(mil_buffer *out, char c, size_t count);
void mil_put_int(mil_buffer *out, int64_t number);
void mil_putf(mil_buffer *out, const char *format, ...) MIL_PRINTF(2, 3);
// What goes before item `index` of `count` in a sentence: "a, b or c" for the word "or".
void mil_put_list_separator(mil_buffer *out, size_t index, size_t count, const char *word);
// Users' text for a terminal: control codes and malformed bytes become visible escapes.
void mil_put_printable(mil_buffer *out, mil_text text);

// Users' text cut to a length that fits in a message.
const char *mil_excerpt(mil_arena *arena, mil_text text);

static inline const char *mil_plural(size_t count) {
    return count == 1 ? "" : "s";
}
