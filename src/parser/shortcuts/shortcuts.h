// A model spells the same few types, values and forms of statement thousands of times. What the
// grammar has once accepted without a fault is recognised by its bytes from then on, and reaches
// lemon as one token. A shortcut that does not apply changes nothing, and the tokens go one by one.
#pragma once

#include "ast/tree.h"

enum { MIL_PHRASE_SLOTS = 512, MIL_MODEL_SETS = 128, MIL_MODELS_PER_SET = 4 };

typedef struct {
    const mil_type *type;
    mil_span spelling; // of the type, or of a literal that fits it
} mil_known_phrase;

typedef struct {
    mil_known_phrase types[MIL_PHRASE_SLOTS], literals[MIL_PHRASE_SLOTS];
    const mil_blob *blob;                                     // the latest
    const mil_op *models[MIL_MODEL_SETS][MIL_MODELS_PER_SET]; // the latest first
    // What the last KNOWN_TYPE and KNOWN_VALUE tokens stand for.
    const mil_type *type;
    mil_value value;
} mil_shortcuts;

struct mil_parser;

// For a tensor type without attributes.
void mil_remember_type(struct mil_parser *p, mil_span spelling, const mil_type *type);
// For a value that drew no finding.
void mil_remember_value(struct mil_parser *p, const mil_value *value);
void mil_remember_statement(struct mil_parser *p, const mil_op *op);

// Each steps past what it takes; all is then as if the parser had been given every token.

// At `tensor` or an element type, before the parser has it. False if nothing known starts there.
bool mil_take_known_phrase(struct mil_parser *p);
// After the parser has taken a `;` inside a block.
void mil_take_known_statements(struct mil_parser *p);
// After the parser has taken a `,` inside a literal.
void mil_take_elements(struct mil_parser *p);
