#include "model/plain_text.h"

#include "model/encoding.h"

// Known by how they start.
static const struct {
    const char *start, *what;
} other_files[] = {
    {"version https://git-lfs.", "this is a Git LFS pointer; run `git lfs pull`"},
    {"PK\3\4", "this is a zip archive, or an office document; save it as plain text"},
    {"\x1F\x8B", "this is a gzip archive; unpack it"},
    {"{\\rtf", "this is rich text; save it as plain text"},
    {"<!DOCTYPE", "this is an HTML page; download the raw file"},
    {"<!doctype", "this is an HTML page; download the raw file"},
    {"<html", "this is an HTML page; download the raw file"},
    {"```", "this is Markdown; keep only what is between the ``` lines"},
    {"program(", "this is a MIL program"},
};

static const char *recognise(mil_text text) {
    text = mil_text_trim(text);
    for (size_t i = 0; i < MIL_COUNT(other_files); i++)
        if (mil_text_starts_with(text, other_files[i].start))
            return other_files[i].what;
    return NULL;
}

static const char *find_conflict(mil_arena *arena, mil_text text) {
    mil_text line;
    for (size_t number = 1; mil_take_line(&text, &line); number++)
        if (mil_text_starts_with(line, "<<<<<<< "))
            return mil_arena_printf(arena, "this file has a merge conflict at line %zu", number);
    return NULL;
}

const char *mil_decode_plain_text(mil_arena *arena, mil_text bytes, mil_text *text) {
    mil_source source;
    if (!mil_decode_text(arena, bytes, &source))
        return "this file starts like UTF-16, but is damaged or binary";
    *text = (mil_text){source.text, source.length};
    const char *other = recognise(*text);
    if (other)
        return other;
    if (memchr(text->data, '\0', text->length))
        return "this file has NUL bytes, so it is not plain text";
    return find_conflict(arena, *text);
}

bool mil_take_line(mil_text *rest, mil_text *line) {
    if (!rest->length)
        return false;
    size_t end = 0;
    while (end < rest->length && rest->data[end] != '\n' && rest->data[end] != '\r')
        end++;
    *line = (mil_text){rest->data, end};
    mil_text after = {rest->data + end, rest->length - end};
    size_t line_break = mil_text_starts_with(after, "\r\n") ? 2 : after.length > 0;
    *rest = (mil_text){after.data + line_break, after.length - line_break};
    return true;
}
