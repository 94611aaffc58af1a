// The parser that lemon generates from grammar/mil.y, and what engine.inc adds to it.
#pragma once

#include "parser/parser.h"

size_t mil_engine_size(void);
void mil_lemonInit(void *engine, mil_parser *p);
// Gives it a token. One that does not fit sets p->rejected, and is dropped.
void mil_lemon(void *engine, int kind, mil_token token);

// How many of these tokens it would take next. Nothing changes, and no action runs.
size_t mil_engine_try(const void *engine, const mil_token_kind *kinds, size_t count);

static inline bool mil_engine_accepts(const void *engine, mil_token_kind kind) {
    return mil_engine_try(engine, &kind, 1);
}

// Drops unfinished rules until it would take a token of this kind.
void mil_engine_unwind(void *engine, mil_token_kind kind);
// Drops the innermost block, with its statements.
void mil_engine_drop_block(void *engine);
