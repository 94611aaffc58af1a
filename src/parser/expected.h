// What the parser would have taken in place of the token that it rejected.
#pragma once

#include "parser/engine.h"

static inline bool mil_accepts(const mil_parser *p, mil_token_kind kind) {
    return mil_engine_accepts(p->engine, kind);
}

// In a person's words: "a type", "`,` or `)`".
const char *mil_expected(mil_parser *p);

typedef struct {
    mil_span span;        // of the `<`; the previous token's if none is open
    mil_token_kind owner; // the token before it; MIL_TOKEN_END if none is open
} mil_open_angle;

// The innermost `<` that is still open, within the statement or head that is being read.
mil_open_angle mil_open_angle_at(const mil_parser *p);
