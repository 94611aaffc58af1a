// Runs of tokens that lemon is given as one: a type or small value that it has accepted before, a
// name with what its `=` binds to it, and the numbers in the middle of a row. Statements always go
// through the grammar.
//
// Each shortcut first offers a token of its own, so the grammar decides where it applies. If lemon
// refuses, it has made only its default reductions, as it would for the real token, which follows
// in the usual way. Afterwards all is as if it had been given every token.
#pragma once

#include "parser/parser.h"

// At `tensor` or an element type, before lemon has it. False if nothing known starts there.
bool mil_take_cached_spelling(mil_parser *p);
// At a name that starts an item of a list, before lemon has it. False unless ` = ` follows, and
// then a name or a known value.
bool mil_take_named_item(mil_parser *p);
// After lemon has taken a `,` inside a literal.
void mil_take_elements(mil_parser *p);
