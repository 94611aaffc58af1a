#include "lexer/token.h"

bool mil_token_starts_type(mil_token_kind kind) {
    switch (kind) {
    case MIL_TOKEN_DTYPE:
    case MIL_TOKEN_TENSOR:
    case MIL_TOKEN_LIST:
    case MIL_TOKEN_TUPLE:
    case MIL_TOKEN_DICT:
    case MIL_TOKEN_STATE:
    case MIL_TOKEN_TENSOR_BUFFER:
    case MIL_TOKEN_CIRCULAR_BUFFER:
    case MIL_TOKEN_PIXEL_BUFFER: return true;
    default: return false;
    }
}

bool mil_token_is_reserved_word(mil_token_kind kind) {
    return mil_token_starts_type(kind) || kind == MIL_TOKEN_PROGRAM || kind == MIL_TOKEN_FUNC ||
           kind == MIL_TOKEN_BOOLEAN || kind == MIL_TOKEN_ANY;
}

const char *mil_token_spelling(mil_token_kind kind) {
    switch (kind) {
    case MIL_TOKEN_PROGRAM: return "program";
    case MIL_TOKEN_FUNC: return "func";
    case MIL_TOKEN_LPAREN: return "(";
    case MIL_TOKEN_RPAREN: return ")";
    case MIL_TOKEN_LBRACKET: return "[";
    case MIL_TOKEN_RBRACKET: return "]";
    case MIL_TOKEN_LBRACE: return "{";
    case MIL_TOKEN_RBRACE: return "}";
    case MIL_TOKEN_LANGLE: return "<";
    case MIL_TOKEN_RANGLE: return ">";
    case MIL_TOKEN_COMMA: return ",";
    case MIL_TOKEN_SEMICOLON: return ";";
    case MIL_TOKEN_EQUALS: return "=";
    case MIL_TOKEN_QUESTION: return "?";
    case MIL_TOKEN_ARROW: return "->";
    default: return NULL;
    }
}
