#include "parser/shortcuts.h"

#include "parser/actions.h"
#include "parser/engine.h"

static bool offer(mil_parser *p, mil_token_kind kind, mil_span span) {
    mil_lemon(p->engine, kind, (mil_token){span, kind});
    bool is_taken = !p->rejected;
    p->rejected = false;
    return is_taken;
}

static mil_token mark_before(uint32_t end, mil_token_kind kind) {
    return (mil_token){{end - 1, end}, kind};
}

// The last two tokens are for what an error at the next one says.
static void resume_at(mil_parser *p, mil_token last_but_one, mil_token last) {
    p->lexer.scanner.cursor = p->lexer.text + last.span.end;
    p->previous = last_but_one;
    p->token = last;
}

static mil_token scan_from(const mil_parser *p, uint32_t offset) {
    mil_scanner scanner = {.cursor = p->lexer.text + offset};
    mil_token_kind kind = mil_scan(&scanner);
    mil_span span = {(uint32_t)(scanner.start - p->lexer.text),
                     (uint32_t)(scanner.cursor - p->lexer.text)};
    return (mil_token){span, kind, scanner.dtype};
}

static bool is_short(mil_token token) {
    return token.span.end - token.span.start <= MIL_MAX_NAME_BYTES;
}

static bool has_equals_at(const mil_parser *p, uint32_t offset) {
    const char *at = p->lexer.text + offset;
    return at[0] == ' ' && at[1] == '=' && at[2] == ' ';
}

// Types and values

// The type that starts with this token, if it needs no parsing.
static mil_written_type known_type(const mil_parser *p, mil_token first) {
    const mil_program *program = p->program;
    mil_written_type known = {.span = first.span};
    if (first.kind == MIL_TOKEN_TENSOR)
        known.type =
            mil_spelling_find(&p->types, &program->source, first.span.start, '>', &known.span.end);
    else if (first.kind == MIL_TOKEN_DTYPE && program->minor_version >= MIL_VERSION_BARE_SCALARS)
        known.type = program->types.scalars[first.dtype];
    return known;
}

static bool fits(const mil_parser *p, mil_token element, mil_dtype dtype) {
    mil_integer integer;
    if (dtype == MIL_STRING)
        return element.kind == MIL_TOKEN_STRING;
    return element.kind == MIL_TOKEN_INT && is_short(element) &&
           mil_parse_integer(mil_text_at(p, element.span), &integer) &&
           mil_dtype_holds(dtype, integer);
}

// Where the value of this type ends, if it needs no parsing; else 0.
static uint32_t end_of_known_value(const mil_parser *p, mil_written_type written) {
    const mil_type *type = written.type;
    uint32_t literal = written.span.end + 1, end;
    // The brackets that are passed over must be unable to reach the limit on nesting.
    if (p->lexer.text[written.span.end] != '(' ||
        p->group_depth + MIL_LONGEST_SPELLING / 2 >= MIL_MAX_NESTING)
        return 0;
    if (!mil_is_seldom_repeated(type))
        return mil_spelling_find(&p->values, &p->program->source, written.span.start, ')', &end)
                   ? end
                   : 0;
    mil_token element = scan_from(p, literal);
    bool is_tight = element.span.start == literal && fits(p, element, type->dtype) &&
                    p->lexer.text[element.span.end] == ')';
    return is_tight ? element.span.end + 1 : 0;
}

// lemon reduces a token when it is given the next, so what it stands for is set after the offer.
static bool take_value(mil_parser *p, mil_token_kind kind, mil_written_type written) {
    uint32_t end = end_of_known_value(p, written);
    if (!end || !offer(p, kind, p->token.span))
        return false;
    mil_span literal = {written.span.end + 1, end - 1};
    p->cached_value = (mil_value){.type = written.type,
                                  .literal = p->lexer.text + literal.start,
                                  .span = {written.span.start, end},
                                  .literal_length = literal.end - literal.start,
                                  .form = MIL_VALUE_INLINE};
    resume_at(p, (mil_token){literal, MIL_TOKEN_CACHED_VALUE}, mark_before(end, MIL_TOKEN_RPAREN));
    return true;
}

static bool take_result(mil_parser *p, mil_written_type written) {
    if (p->lexer.text[written.span.end] != ' ' || p->previous.kind != MIL_TOKEN_SEMICOLON)
        return false;
    mil_token name = scan_from(p, written.span.end + 1);
    if (name.kind != MIL_TOKEN_ID || !is_short(name) || !has_equals_at(p, name.span.end) ||
        !offer(p, MIL_TOKEN_TYPED_RESULT, name.span))
        return false;
    p->cached_type = written;
    resume_at(p, name, mark_before(name.span.end + 2, MIL_TOKEN_EQUALS));
    return true;
}

bool mil_take_cached_spelling(mil_parser *p) {
    mil_written_type written = known_type(p, p->token);
    if (!written.type)
        return false;
    if (take_result(p, written) || take_value(p, MIL_TOKEN_CACHED_VALUE, written))
        return true;
    if (p->token.kind != MIL_TOKEN_TENSOR || !offer(p, MIL_TOKEN_CACHED_TYPE, written.span))
        return false;
    p->cached_type = written;
    resume_at(p, mark_before(written.span.end - 1, MIL_TOKEN_RBRACKET),
              mark_before(written.span.end, MIL_TOKEN_RANGLE));
    return true;
}

// Named items

bool mil_take_named_item(mil_parser *p) {
    if (!has_equals_at(p, p->token.span.end) || p->reserved_names.count)
        return false;
    uint32_t equals_end = p->token.span.end + 2;
    mil_token first = scan_from(p, equals_end + 1);
    if (first.kind != MIL_TOKEN_ID) {
        mil_written_type written = known_type(p, first);
        return written.type && take_value(p, MIL_TOKEN_NAMED_VALUE, written);
    }
    if (!is_short(first) || !offer(p, MIL_TOKEN_NAMED_OPERAND, p->token.span))
        return false;
    p->cached_operand = first.span;
    resume_at(p, mark_before(equals_end, MIL_TOKEN_EQUALS), first);
    return true;
}

// Rows

static bool is_open_row(const mil_group *group) {
    return group->kind == MIL_GROUP_ARRAY && mil_type_is_tensor(group->type) &&
           group->axis + 1 == group->type->rank && !group->value->malformed;
}

// Whether the next token is a number or a bool with a comma straight after it.
static bool peek_element(const mil_parser *p, mil_token *element) {
    *element = scan_from(p, p->token.span.end);
    mil_token_kind kind = element->kind;
    return (kind == MIL_TOKEN_INT || kind == MIL_TOKEN_FLOAT || kind == MIL_TOKEN_BOOLEAN) &&
           is_short(*element) && p->lexer.text[element->span.end] == ',';
}

void mil_take_elements(mil_parser *p) {
    mil_group *row = &p->groups[p->group_depth - 1];
    mil_token element;
    if (!is_open_row(row) || !peek_element(p, &element) ||
        !offer(p, MIL_TOKEN_ELEMENTS, element.span))
        return;
    do {
        row->count++;
        mil_check_element(p, row->type->dtype, element);
        resume_at(p, element, mark_before(element.span.end + 1, MIL_TOKEN_COMMA));
    } while (!row->value->malformed && peek_element(p, &element));
}
