#include "parser/known_types.h"

#include "base/hash.h"
#include "parser/engine.h"

enum { LONGEST_SPELLING = 64 };

static uint32_t slot_of(mil_text spelling) {
    return mil_hash_text(spelling) % MIL_KNOWN_TYPES;
}

void mil_remember_type(mil_parser *p, mil_span spelling, const mil_type *type) {
    mil_text text = mil_text_at(p, spelling);
    bool has_comment = memchr(text.data, '/', text.length);
    if (!p->statement_broken && !has_comment && mil_text_ends_with_any_case(text, "]>"))
        p->known_types[slot_of(text)] = (mil_known_type){text, type};
}

bool mil_give_known_type(mil_parser *p) {
    const char *start = p->lexer.scanner.start;
    size_t left = (size_t)(p->lexer.end - start);
    const char *closing = memchr(start, '>', left < LONGEST_SPELLING ? left : LONGEST_SPELLING);
    if (!closing)
        return false;
    mil_text spelling = {start, (size_t)(closing + 1 - start)};
    uint32_t slot = slot_of(spelling);
    if (!mil_text_equal(p->known_types[slot].spelling, spelling))
        return false;

    uint32_t begin = (uint32_t)(start - p->lexer.text), end = begin + (uint32_t)spelling.length;
    mil_lemon(p->engine, MIL_TOKEN_KNOWN_TYPE,
              (mil_token){{begin, end}, MIL_TOKEN_KNOWN_TYPE, {.slot = slot}});
    if (p->rejected) {
        p->rejected = false;
        return false;
    }
    p->lexer.scanner.cursor = closing + 1;
    p->previous = (mil_token){.span = {end - 2, end - 1}, .kind = MIL_TOKEN_RBRACKET};
    p->token = (mil_token){.span = {end - 1, end}, .kind = MIL_TOKEN_RANGLE};
    return true;
}
