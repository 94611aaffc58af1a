#include "parser/shortcuts.h"

#include "base/hash.h"
#include "parser/engine.h"

enum { LONGEST_SPELLING = 64 };

static mil_known_phrase *slot_of(mil_known_phrase *slots, mil_text spelling, const mil_type *type) {
    return &slots[mil_hash_word(mil_hash_text(spelling), (uintptr_t)type) % MIL_SHORTCUT_SLOTS];
}

static bool is_worth_keeping(const mil_parser *p, mil_text text) {
    return !p->statement_broken && text.length < LONGEST_SPELLING &&
           !memchr(text.data, '/', text.length);
}

void mil_remember_type(mil_parser *p, mil_span spelling, const mil_type *type) {
    mil_text text = mil_text_at(p, spelling);
    if (is_worth_keeping(p, text) && text.data[text.length - 2] == ']')
        *slot_of(p->shortcuts.types, text, NULL) = (mil_known_phrase){text, type};
}

void mil_remember_value(mil_parser *p, const mil_value *value) {
    mil_text text = {value->literal, value->literal_length};
    if (is_worth_keeping(p, text) && mil_type_is_tensor(value->type))
        *slot_of(p->shortcuts.literals, text, value->type) = (mil_known_phrase){text, value->type};
}

// The text from `start` up to a mark that follows soon; empty if none does.
static mil_text text_before(const mil_parser *p, const char *start, char mark) {
    size_t left = (size_t)(p->lexer.end - start);
    const char *end = memchr(start, mark, left < LONGEST_SPELLING ? left : LONGEST_SPELLING);
    return (mil_text){start, end ? (size_t)(end - start) : 0};
}

static uint32_t offset_of(const mil_parser *p, const char *at) {
    return (uint32_t)(at - p->lexer.text);
}

// Empty unless `start` opens a literal that is known to fit the type, and a `)` follows it.
static mil_text known_literal(mil_parser *p, const char *start, const mil_type *type) {
    // Any string fits `string`, which matters because each op's name is a new one.
    if (*start == '"' && type->dtype == MIL_STRING && !type->rank) {
        mil_scanner ahead = {.cursor = start};
        bool fits = mil_scan(&ahead) == MIL_TOKEN_STRING && *ahead.cursor == ')';
        return (mil_text){start, fits ? (size_t)(ahead.cursor - start) : 0};
    }
    mil_text text = text_before(p, start, ')');
    const mil_known_phrase *known = slot_of(p->shortcuts.literals, text, type);
    return known->type == type && mil_text_equal(known->spelling, text) ? text : (mil_text){0};
}

// The phrase's last two tokens are noted, for what an error at the next one says.
static bool give(mil_parser *p, mil_token_kind kind, mil_span span, mil_token last_but_one,
                 mil_token_kind last) {
    mil_lemon(p->engine, kind, (mil_token){.span = span, .kind = kind});
    if (p->rejected) {
        p->rejected = false;
        return false;
    }
    p->lexer.scanner.cursor = p->lexer.text + span.end;
    p->previous = last_but_one;
    p->token = (mil_token){.span = {span.end - 1, span.end}, .kind = last};
    return true;
}

static bool give_value(mil_parser *p, uint32_t start, const mil_type *type, mil_text literal) {
    mil_span inside = {offset_of(p, literal.data), offset_of(p, literal.data + literal.length)};
    mil_span whole = {start, inside.end + 1};
    p->shortcuts.value = (mil_value){.type = type,
                                     .literal = literal.data,
                                     .span = whole,
                                     .literal_length = (uint32_t)literal.length,
                                     .form = MIL_VALUE_INLINE};
    return give(p, MIL_TOKEN_KNOWN_VALUE, whole,
                (mil_token){.span = inside, .kind = MIL_TOKEN_KNOWN_VALUE}, MIL_TOKEN_RPAREN);
}

bool mil_take_shortcut(mil_parser *p, bool is_tensor) {
    const char *start = p->lexer.scanner.start, *end = p->lexer.scanner.cursor;
    const mil_type *type = NULL;
    if (is_tensor) {
        mil_text spelling = text_before(p, start, '>');
        end = start + ++spelling.length;
        const mil_known_phrase *known = slot_of(p->shortcuts.types, spelling, NULL);
        type = mil_text_equal(known->spelling, spelling) ? known->type : NULL;
    } else if (p->program->minor_version >= MIL_VERSION_BARE_SCALARS) {
        type = p->program->types.scalars[p->lexer.scanner.dtype];
    }
    if (!type)
        return false;

    mil_span span = {offset_of(p, start), offset_of(p, end)};
    mil_text literal = *end == '(' ? known_literal(p, end + 1, type) : (mil_text){0};
    if (literal.length)
        return give_value(p, span.start, type, literal);
    if (!is_tensor)
        return false;
    p->shortcuts.type = type;
    mil_token bracket = {.span = {span.end - 2, span.end - 1}, .kind = MIL_TOKEN_RBRACKET};
    return give(p, MIL_TOKEN_KNOWN_TYPE, span, bracket, MIL_TOKEN_RANGLE);
}
