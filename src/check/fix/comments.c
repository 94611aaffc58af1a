#include "check/fix/comments.h"

#include "base/buffer.h"
#include "lexer/lexer.h"

enum { MAX_INDENT = 128 };

static size_t first_comment_from(const mil_program *program, uint32_t offset) {
    size_t low = 0, high = program->comments.count;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (program->comments.items[middle].start < offset)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static bool has_comment(const char *text, unsigned minor_version) {
    mil_lexer lexer = mil_lexer_at(&(mil_source){text, (uint32_t)strlen(text)}, 0, minor_version);
    for (mil_token token; (token = mil_lex(&lexer)).kind != MIL_TOKEN_END;)
        if (token.kind == MIL_TOKEN_COMMENT)
            return true;
    return false;
}

mil_text mil_indent_at(const mil_source *source, uint32_t offset) {
    uint32_t start = mil_source_line(source, offset, MAX_INDENT).start, end = start;
    while (end < offset && (source->text[end] == ' ' || source->text[end] == '\t'))
        end++;
    return mil_source_slice(source, (mil_span){start, end});
}

void mil_keep_comments(mil_arena *arena, const mil_program *program, mil_edit *edit) {
    size_t first = first_comment_from(program, edit->span.start);
    size_t end = first_comment_from(program, edit->span.end);
    // A replacement that has comments is a copy of the text that it replaces, with all of them.
    if (first == end || has_comment(edit->replacement, program->minor_version))
        return;
    mil_text indent = mil_indent_at(&program->source, edit->span.start);
    mil_buffer out = {.arena = arena};
    for (size_t i = first; i < end; i++) {
        mil_text comment = mil_source_slice(&program->source, program->comments.items[i]);
        mil_put_text(&out, comment);
        if (mil_text_starts_with(comment, "//"))
            mil_putf(&out, "\n%.*s", MIL_TEXT_ARGS(indent));
        else
            mil_put_char(&out, ' ');
    }
    mil_put(&out, edit->replacement);
    edit->replacement = mil_buffer_string(&out);
}
