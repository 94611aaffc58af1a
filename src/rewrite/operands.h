// Ops that are made again with other operands.
#pragma once

#include "rewrite/rewriter.h"

typedef struct {
    const mil_operand *old; // one of the op's own
    mil_operand new;
} mil_substitution;

// Of an op with one result. It goes where `r->at` says. The changes are in the order of its
// operands.
mil_operand mil_make_copy(mil_rewriter *r, const mil_op *op, const mil_substitution *changes,
                          size_t count);

// Gives an op's operand these elements. If the operand is a `const` that nothing else reads, or a
// large one, that changes; otherwise only the op does.
void mil_set_elements(mil_rewriter *r, const mil_op *op, const mil_operand *operand,
                      const double *elements);
