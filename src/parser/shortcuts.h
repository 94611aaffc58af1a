// A model spells the same few types and small values thousands of times, and they are most of its
// tokens. What has been parsed once without a fault goes to the parser as one token from then on.
#pragma once

#include "ast/value.h"

enum { MIL_SHORTCUT_SLOTS = 256 };

typedef struct {
    mil_text spelling; // of a type, or of a value's literal
    const mil_type *type;
} mil_known_phrase;

typedef struct {
    mil_known_phrase types[MIL_SHORTCUT_SLOTS], literals[MIL_SHORTCUT_SLOTS];
    // What the last KNOWN_TYPE and KNOWN_VALUE tokens stand for.
    const mil_type *type;
    mil_value value;
} mil_shortcuts;

struct mil_parser;

// For a tensor type without attributes.
void mil_remember_type(struct mil_parser *p, mil_span spelling, const mil_type *type);
// For an inline value that drew no finding.
void mil_remember_value(struct mil_parser *p, const mil_value *value);
// The current token is `tensor` or an element type. If something known starts there and the parser
// takes it, steps past it and returns true; all is then as if it had been given every token.
bool mil_take_shortcut(struct mil_parser *p, bool is_tensor);
