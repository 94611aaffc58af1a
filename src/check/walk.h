// A large function is far beyond the processor's caches, and a pass would wait for memory at every
// op. So a pass takes its ops from here, which asks early for those that it will come to.
#pragma once

#include "ast/tree.h"

enum { MIL_OPS_AHEAD = 24 };

// The parser puts an op's result, arguments and attributes beside it.
static inline void mil_prefetch_op(const mil_op *op) {
    enum { BEFORE = MIL_CACHE_LINE, AFTER = 4 * MIL_CACHE_LINE };
    for (uintptr_t at = (uintptr_t)op - BEFORE; at < (uintptr_t)op + AFTER; at += MIL_CACHE_LINE)
        MIL_PREFETCH((const void *)at); // NOLINT(performance-no-int-to-ptr): it is never read
}

static inline const mil_op *mil_walk_forward(const mil_op *const *ops, uint32_t count,
                                             uint32_t index) {
    if (count - index > MIL_OPS_AHEAD)
        mil_prefetch_op(ops[index + MIL_OPS_AHEAD]);
    return ops[index];
}

static inline const mil_op *mil_walk_backward(const mil_op *const *ops, uint32_t index) {
    if (index >= MIL_OPS_AHEAD)
        mil_prefetch_op(ops[index - MIL_OPS_AHEAD]);
    return ops[index];
}

// For a pass that decodes constants, whose literals stand at the end of their statements.
static inline const mil_op *mil_walk_with_text(const mil_function *function, const char *text,
                                               uint32_t index) {
    enum { AHEAD = MIL_OPS_AHEAD / 2, SHORT_LITERAL = 8 }; // the op itself has arrived by then
    if (function->op_count - index > AHEAD)
        MIL_PREFETCH(text + function->ops[index + AHEAD]->span.end - SHORT_LITERAL);
    return mil_walk_forward(function->ops, function->op_count, index);
}
