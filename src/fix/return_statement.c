#include "fix/return_statement.h"

#include "fix/changes.h"
#include "lexer/lexer.h"

// Where the word begins, if no more than blanks and a `(` lie between it and the offset.
static bool find_keyword(const mil_source *source, uint32_t offset, uint32_t *start) {
    enum { WIDEST_GAP = 8 };
    static const char keyword[] = "return";
    for (unsigned gap = 0; offset && gap < WIDEST_GAP && strchr(" \t(", source->text[offset - 1]);
         gap++)
        offset--;
    if (offset <= strlen(keyword))
        return false;
    *start = offset - (uint32_t)strlen(keyword);
    return memcmp(source->text + *start, keyword, strlen(keyword)) == 0 &&
           strchr(" \t\n;{", source->text[*start - 1]);
}

// Names and commas, perhaps in brackets, and perhaps a `;`. Gives the token after them.
static mil_token read_values(const mil_source *source, mil_lexer *lexer, mil_buffer *names,
                             uint32_t *end) {
    mil_token token = mil_lex_code(lexer);
    bool has_brackets = token.kind == MIL_TOKEN_LPAREN || token.kind == MIL_TOKEN_LBRACKET;
    if (has_brackets)
        token = mil_lex_code(lexer);
    for (bool goes_on = true; goes_on && token.kind == MIL_TOKEN_ID;) {
        mil_putf(names, "%s%.*s", names->length ? ", " : "",
                 MIL_TEXT_ARGS(mil_source_slice(source, token.span)));
        *end = token.span.end;
        token = mil_lex_code(lexer);
        goes_on = token.kind == MIL_TOKEN_COMMA;
        if (goes_on) {
            *end = token.span.end;
            token = mil_lex_code(lexer);
        }
    }
    if (has_brackets && (token.kind == MIL_TOKEN_RPAREN || token.kind == MIL_TOKEN_RBRACKET)) {
        *end = token.span.end;
        token = mil_lex_code(lexer);
    }
    if (token.kind != MIL_TOKEN_SEMICOLON)
        return token;
    *end = token.span.end;
    return mil_lex_code(lexer);
}

bool mil_move_returned_values(const mil_program *program, mil_diagnostic *finding) {
    const mil_source *source = &program->source;
    mil_span statement;
    if (!find_keyword(source, finding->span.start, &statement.start))
        return false;
    mil_lexer lexer = mil_lexer_at(source, statement.start, program->minor_version);
    statement.end = mil_lex_code(&lexer).span.end;
    mil_buffer names = {.arena = finding->list->arena};
    mil_token brace = read_values(source, &lexer, &names, &statement.end);
    mil_token_kind after = mil_lex_code(&lexer).kind;
    if (!names.length || brace.kind != MIL_TOKEN_RBRACE || after == MIL_TOKEN_ARROW)
        return false;
    const char *outputs = mil_buffer_string(&names);
    mil_help(finding, "MIL has no `return`: end the function with `} -> (%s);`",
             mil_excerpt(finding->list->arena, mil_text_of(outputs)));
    mil_fix(finding, MIL_FIX_SAFE, mil_span_to_delete(source, statement), "%s", "");
    mil_fix(finding, MIL_FIX_SAFE, brace.span, "} -> (%s)%s", outputs,
            after == MIL_TOKEN_SEMICOLON ? "" : ";");
    return true;
}
