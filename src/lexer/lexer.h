// Splits text into tokens, comments among them. It allocates nothing, and a copy of a lexer looks
// ahead without disturbing the original.
#pragma once

#include "lexer/scanner.h"

typedef struct {
    mil_scanner scanner;
    const char *text, *end;
    const char *no_long_string_before;
    unsigned minor_version; // decides which words are reserved
} mil_lexer;

mil_lexer mil_lexer_at(const mil_source *source, uint32_t offset, unsigned minor_version);

// Settles what the scanner alone cannot.
mil_token_kind mil_lexer_refine(mil_lexer *lexer, mil_token_kind kind);

// At the end of the text, gives MIL_TOKEN_END for ever.
static inline mil_token mil_lex(mil_lexer *lexer) {
    mil_token_kind kind = mil_scan(&lexer->scanner);
    switch (kind) {
    case MIL_TOKEN_NUL:
    case MIL_TOKEN_OPEN_STRING:
    case MIL_TOKEN_STATE:
    case MIL_TOKEN_TENSOR_BUFFER:
    case MIL_TOKEN_CIRCULAR_BUFFER:
    case MIL_TOKEN_PIXEL_BUFFER: kind = mil_lexer_refine(lexer, kind); break;
    default: break;
    }
    mil_span span = {(uint32_t)(lexer->scanner.start - lexer->text),
                     (uint32_t)(lexer->scanner.cursor - lexer->text)};
    return (mil_token){span, kind, lexer->scanner.dtype};
}

// The next token that is not a comment.
mil_token mil_lex_code(mil_lexer *lexer);

// Whether only spaces and tabs lie between the last line break and the offset.
bool mil_starts_line(const mil_source *source, uint32_t offset);
