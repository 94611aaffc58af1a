// Types and small values that have been met before.
#include "base/hash.h"
#include "parser/shortcuts/reading.h"

static mil_known_phrase *slot_of(mil_known_phrase *slots, mil_text spelling, const mil_type *type) {
    return &slots[mil_hash_word(mil_hash_text(spelling), (uintptr_t)type) % MIL_PHRASE_SLOTS];
}

static void remember(mil_parser *p, mil_known_phrase *slots, mil_span span, const mil_type *key,
                     const mil_type *type) {
    if (span.end - span.start < MIL_LONGEST_PHRASE && mil_can_repeat(p, span))
        *slot_of(slots, mil_text_at(p, span), key) = (mil_known_phrase){type, span};
}

// With `]>` at its end, so that mil_take_known_phrase knows where the last two tokens are.
void mil_remember_type(mil_parser *p, mil_span spelling, const mil_type *type) {
    if (p->lexer.text[spelling.end - 2] == ']')
        remember(p, p->shortcuts.types, spelling, NULL, type);
}

void mil_remember_literal(mil_parser *p, mil_span spelling, const mil_type *type) {
    if (mil_type_is_tensor(type))
        remember(p, p->shortcuts.literals, spelling, type, type);
}

void mil_remember_blob(mil_parser *p, const mil_blob *blob) {
    if (mil_can_repeat(p, blob->span) && blob->path_span.start < blob->offset_span.start)
        p->shortcuts.blob = blob;
}

static bool read_phrase(mil_reading *r, const mil_known_phrase *known, mil_text text) {
    return known->type && known->spelling.end - known->spelling.start == text.length &&
           mil_read_again(r, known->spelling);
}

bool mil_read_known_type(mil_reading *r, mil_written_type *written) {
    const mil_program *program = r->p->program;
    if (r->text[r->at] != 't') {
        mil_token token = mil_read_token(r);
        if (token.kind != MIL_TOKEN_DTYPE || program->minor_version < MIL_VERSION_BARE_SCALARS)
            return false;
        *written = (mil_written_type){program->types.scalars[token.dtype], token.span};
        return written->type;
    }
    mil_text text = mil_text_before(r, '>');
    text.length++;
    const mil_known_phrase *known = slot_of(r->p->shortcuts.types, text, NULL);
    *written = (mil_written_type){known->type, {r->at, r->at + (uint32_t)text.length}};
    return read_phrase(r, known, text);
}

static bool read_literal(mil_reading *r, const mil_type *type) {
    // Any string fits `string`, which matters because each op's name is a new one.
    if (type->dtype == MIL_STRING && !type->rank)
        return r->text[r->at] == '"' && mil_read_token(r).kind == MIL_TOKEN_STRING;
    mil_text text = mil_text_before(r, ')');
    const mil_known_phrase *known = slot_of(r->p->shortcuts.literals, text, type);
    return known->type == type && read_phrase(r, known, text);
}

// The latest BLOBFILE, but for its offset.
static bool read_blob(mil_reading *r, const mil_type *type, mil_blob *blob) {
    const mil_blob *latest = r->p->shortcuts.blob;
    uint32_t start = r->at;
    mil_span number;
    mil_integer offset;
    if (!latest || !mil_read_again(r, (mil_span){latest->span.start, latest->offset_span.start}) ||
        !mil_read_word(r, MIL_TOKEN_INT, &number) ||
        !mil_parse_integer(mil_text_at(r->p, number), &offset) || offset.negative ||
        !mil_read_again(r, (mil_span){latest->offset_span.end, latest->span.end}))
        return false;
    uint32_t shift = start - latest->span.start;
    *blob =
        (mil_blob){.type = type,
                   .path = latest->path,
                   .offset = offset.magnitude,
                   .span = {start, r->at},
                   .path_span = {latest->path_span.start + shift, latest->path_span.end + shift},
                   .offset_span = number};
    return true;
}

static bool read_value_of(mil_reading *r, mil_written_type type, mil_value *value, mil_blob *blob) {
    if (r->text[r->at] != '(')
        return false;
    uint32_t start = ++r->at;
    bool is_blob = blob && r->text[start] == 'B';
    if (!(is_blob ? read_blob(r, type.type, blob) : read_literal(r, type.type)) ||
        r->text[r->at] != ')')
        return false;
    *value = (mil_value){.type = type.type, .span = {type.span.start, r->at + 1}};
    if (is_blob) {
        value->form = MIL_VALUE_BLOB;
        value->blob = blob;
    } else {
        value->form = MIL_VALUE_INLINE;
        value->literal = r->text + start;
        value->literal_length = r->at - start;
    }
    r->at++;
    return true;
}

bool mil_read_known_value(mil_reading *r, mil_value *value, mil_blob *blob) {
    mil_written_type type;
    return mil_read_known_type(r, &type) && read_value_of(r, type, value, blob);
}

// Every bracket of a known value could be open at once without passing the limit.
static bool has_room_to_nest(const mil_parser *p) {
    enum { PENDING = 1, DEEPEST_VALUE = 1 + MIL_LONGEST_PHRASE / 2 };
    return p->group_depth + PENDING + DEEPEST_VALUE <= MIL_MAX_NESTING;
}

// lemon acts on a token only when it is given the next, so what a token stands for is set after it.
bool mil_take_known_phrase(mil_parser *p) {
    mil_reading r = mil_reading_at(p, p->lexer.scanner.start);
    mil_written_type type;
    mil_value value;
    if (!mil_read_known_type(&r, &type))
        return false;
    if (has_room_to_nest(p) && read_value_of(&r, type, &value, NULL)) {
        if (!mil_give_shortcut(p, MIL_TOKEN_KNOWN_VALUE, value.span))
            return false;
        p->shortcuts.value = value;
        mil_token literal = {{type.span.end + 1, r.at - 1}, MIL_TOKEN_KNOWN_VALUE};
        mil_catch_up(&r, literal, MIL_TOKEN_RPAREN);
        return true;
    }
    if (p->token.kind != MIL_TOKEN_TENSOR || !mil_give_shortcut(p, MIL_TOKEN_KNOWN_TYPE, type.span))
        return false;
    p->shortcuts.type = type.type;
    r.at = type.span.end;
    mil_catch_up(&r, (mil_token){{r.at - 2, r.at - 1}, MIL_TOKEN_RBRACKET}, MIL_TOKEN_RANGLE);
    return true;
}
