// A model spells the same few tensor types thousands of times, and they are most of its tokens.
// A spelling that has been parsed once goes to the parser as a single token from then on.
#pragma once

#include "ast/type.h"
#include "lexer/token.h"

enum { MIL_KNOWN_TYPES = 256 };

typedef struct {
    mil_text spelling;
    const mil_type *type;
} mil_known_type;

struct mil_parser;

// For a tensor type without attributes, which was parsed without a fault.
void mil_remember_type(struct mil_parser *p, mil_span spelling, const mil_type *type);
// The current token is `tensor`. If a known type starts there and the parser takes it, steps past
// it and returns true; the parser's state is then as if it had been given every token.
bool mil_give_known_type(struct mil_parser *p);
