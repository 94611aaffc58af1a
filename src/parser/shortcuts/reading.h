// Reads ahead of the lexer. A function that returns false may leave the reading anywhere.
#pragma once

#include "parser/engine.h"

enum { MIL_LONGEST_PHRASE = 64 };

// Whether what was just parsed can stand for its repeats. The lexer must meet every comment.
static inline bool mil_can_repeat(const mil_parser *p, mil_span span) {
    const mil_program *program = p->program;
    return !p->statement_broken && !p->reserved_names.count &&
           (!program->comments.count || MIL_LAST(program->comments).start < span.start);
}

typedef struct {
    mil_parser *p;
    const char *text;
    uint32_t at, end;
} mil_reading;

static inline mil_reading mil_reading_at(mil_parser *p, const char *at) {
    const char *text = p->lexer.text;
    return (mil_reading){p, text, (uint32_t)(at - text), p->program->source.length};
}

// The processor's own prefetching stops at each page of a mapped file.
static inline void mil_prefetch_text(const mil_reading *r) {
    enum { AHEAD = 2048, STATEMENT = 256 };
    for (uint32_t i = 0; r->end - r->at > AHEAD + STATEMENT && i < STATEMENT; i += MIL_CACHE_LINE)
        MIL_PREFETCH(r->text + r->at + AHEAD + i);
}

static inline void mil_read_spaces(mil_reading *r) {
    while (mil_is_space(r->text[r->at]))
        r->at++;
}

// Steps past text that repeats an earlier span.
static inline bool mil_read_again(mil_reading *r, mil_span earlier) {
    uint32_t length = earlier.end - earlier.start;
    if (length > r->end - r->at || memcmp(r->text + r->at, r->text + earlier.start, length) != 0)
        return false;
    r->at += length;
    return true;
}

// The token may be one that only the lexer can make sense of, and is then of no use here.
static inline mil_token mil_read_token(mil_reading *r) {
    mil_scanner scanner = {.cursor = r->text + r->at};
    mil_token_kind kind = mil_scan(&scanner);
    r->at = (uint32_t)(scanner.cursor - r->text);
    return (mil_token){{(uint32_t)(scanner.start - r->text), r->at}, kind, scanner.dtype};
}

// Whether the next token is of a kind, and within the limit on names and numbers.
static inline bool mil_read_word(mil_reading *r, mil_token_kind kind, mil_span *span) {
    mil_token token = mil_read_token(r);
    *span = token.span;
    return token.kind == kind && span->end - span->start <= MIL_MAX_NAME_BYTES;
}

// The text up to a mark that follows soon; empty if none does.
static inline mil_text mil_text_before(const mil_reading *r, char mark) {
    uint32_t left = r->end - r->at;
    const char *start = r->text + r->at;
    const char *end = memchr(start, mark, left < MIL_LONGEST_PHRASE ? left : MIL_LONGEST_PHRASE);
    return (mil_text){start, end ? (size_t)(end - start) : 0};
}

// False if the grammar has no place for a shortcut's token here.
static inline bool mil_give_shortcut(mil_parser *p, mil_token_kind kind, mil_span span) {
    mil_lemon(p->engine, kind, (mil_token){.span = span, .kind = kind});
    bool is_taken = !p->rejected;
    p->rejected = false;
    return is_taken;
}

// Moves the lexer up to the reading. The last two tokens are for what an error at the next says.
static inline void mil_catch_up(const mil_reading *r, mil_token last_but_one, mil_token_kind last) {
    r->p->lexer.scanner.cursor = r->text + r->at;
    r->p->previous = last_but_one;
    r->p->token = (mil_token){.span = {r->at - 1, r->at}, .kind = last};
}

// phrases.c
bool mil_read_known_type(mil_reading *r, mil_written_type *written);
// A BLOBFILE is put in `*blob`, which the value then points at.
bool mil_read_known_value(mil_reading *r, mil_value *value, mil_blob *blob);
