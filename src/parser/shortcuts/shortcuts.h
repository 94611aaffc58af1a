// Ways past lemon for the text that makes up most of a large program.
//
// A program spells the same few types, values and forms of statement thousands of times. What the
// grammar has once accepted without a finding is recognised by its bytes from then on. The elements
// in the middle of a row need no precedent, since they form a plain list.
//
// Each shortcut first offers lemon a token of its own, so the grammar decides where it may apply.
// If lemon refuses, the real tokens follow one by one. The offer is harmless: before refusing,
// lemon makes only its default reductions, which it would make for any token that it cannot shift.
#pragma once

#include "ast/tree.h"

enum { MIL_PHRASE_SLOTS = 512, MIL_PRECEDENT_SETS = 128, MIL_PRECEDENTS_PER_SET = 4 };

typedef struct {
    const mil_type *type;
    mil_span spelling; // of the type, or of a literal that fits it
} mil_known_phrase;

typedef struct {
    mil_known_phrase types[MIL_PHRASE_SLOTS], literals[MIL_PHRASE_SLOTS];
    const mil_blob *blob;                                                 // the latest
    const mil_op *precedents[MIL_PRECEDENT_SETS][MIL_PRECEDENTS_PER_SET]; // the latest first
    // What the last KNOWN_TYPE and KNOWN_VALUE tokens stand for.
    const mil_type *type;
    mil_value value;
} mil_shortcuts;

struct mil_parser;

// For a tensor type without attributes.
void mil_remember_type(struct mil_parser *p, mil_span spelling, const mil_type *type);
// For a literal that drew no finding.
void mil_remember_literal(struct mil_parser *p, mil_span spelling, const mil_type *type);
void mil_remember_blob(struct mil_parser *p, const mil_blob *blob);
void mil_remember_statement(struct mil_parser *p, const mil_op *op);

// Each steps past what it takes; all is then as if the parser had been given every token.

// At `tensor` or an element type, before the parser has it. False if nothing known starts there.
bool mil_take_known_phrase(struct mil_parser *p);
// After the parser has taken a `;` inside a block.
void mil_take_known_statements(struct mil_parser *p);
// After the parser has taken a `,` inside a literal.
void mil_take_elements(struct mil_parser *p);
