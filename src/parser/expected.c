#include "parser/expected.h"

static const char *expected_phrase(const mil_parser *p) {
    if (p->lacks_equals)
        return "`=`";
    if (mil_accepts(p, MIL_TOKEN_SKIPPED_STATEMENT))
        return "a statement or `}`";
    if (mil_accepts(p, MIL_TOKEN_STRING) && p->group_depth &&
        p->groups[p->group_depth - 1].kind != MIL_GROUP_BLOB)
        return "a literal";
    if (mil_accepts(p, MIL_TOKEN_STRING) && !mil_accepts(p, MIL_TOKEN_ID))
        return "a typed value such as `int32(1)`";
    if (mil_accepts(p, MIL_TOKEN_STRING) && p->previous.kind != MIL_TOKEN_EQUALS &&
        !p->operands.count)
        return "an argument such as `x = y`";
    if (mil_accepts(p, MIL_TOKEN_STRING))
        return "a name, or a typed value such as `int32(1)`";
    if (mil_accepts(p, MIL_TOKEN_TENSOR))
        return "a type";
    if (mil_accepts(p, MIL_TOKEN_DTYPE))
        return "an element type such as `fp16`";
    if (mil_accepts(p, MIL_TOKEN_FLOAT))
        return "a version such as `1.3`";
    if (mil_accepts(p, MIL_TOKEN_QUESTION))
        return "a size or `?`";
    if (mil_accepts(p, MIL_TOKEN_ID) && p->previous.kind == MIL_TOKEN_EQUALS)
        return "the name of an op";
    if (mil_accepts(p, MIL_TOKEN_ID))
        return p->previous.kind == MIL_TOKEN_LANGLE ? "a name such as `ios18`" : "a name";
    return p->has_end ? "the end of the file" : NULL;
}

const char *mil_expected(mil_parser *p) {
    static const mil_token_kind marks[] = {MIL_TOKEN_PROGRAM,  MIL_TOKEN_FUNC,     MIL_TOKEN_EQUALS,
                                           MIL_TOKEN_ARROW,    MIL_TOKEN_COMMA,    MIL_TOKEN_LPAREN,
                                           MIL_TOKEN_LBRACKET, MIL_TOKEN_LBRACE,   MIL_TOKEN_LANGLE,
                                           MIL_TOKEN_RPAREN,   MIL_TOKEN_RBRACKET, MIL_TOKEN_RBRACE,
                                           MIL_TOKEN_RANGLE,   MIL_TOKEN_SEMICOLON};
    const char *phrase = expected_phrase(p);
    if (phrase)
        return phrase;
    mil_token_kind possible[MIL_COUNT(marks)];
    size_t count = 0;
    for (size_t i = 0; i < MIL_COUNT(marks); i++)
        if (mil_accepts(p, marks[i]))
            possible[count++] = marks[i];
    mil_buffer list = {.arena = p->scratch};
    for (size_t i = 0; i < count; i++) {
        mil_put_list_separator(&list, i, count, "or");
        mil_putf(&list, "`%s`", mil_token_spelling(possible[i]));
    }
    return mil_buffer_string(&list);
}

mil_open_angle mil_open_angle_at(const mil_parser *p) {
    uint32_t start = p->frame_depth   ? p->frames[p->frame_depth - 1].statement_start
                     : p->in_function ? p->function.span.start
                                      : 0;
    mil_lexer lexer = mil_lexer_at(&p->program->source, start, p->program->minor_version);
    mil_open_angle open[MIL_MAX_NESTING] = {0};
    size_t depth = 0;
    mil_token_kind previous = MIL_TOKEN_END;
    for (mil_token token; (token = mil_lex_code(&lexer)).span.start < p->token.span.start;) {
        if (token.kind == MIL_TOKEN_LANGLE)
            open[depth++ % MIL_MAX_NESTING] = (mil_open_angle){token.span, previous};
        if (token.kind == MIL_TOKEN_RANGLE && depth)
            depth--;
        previous = token.kind;
    }
    return depth ? open[(depth - 1) % MIL_MAX_NESTING] : (mil_open_angle){.span = p->previous.span};
}
