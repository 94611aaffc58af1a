// Builds an access from ops that the ANE takes: a one-hot mask of the position, and `select`.
#pragma once

#include "rewrite/islands/access.h"

// A position in a long axis has two digits in this base.
enum { MIL_POSITION_BASE = 1024 };

// In fp16, with the shape of the access's own.
typedef struct {
    mil_operand low;
    mil_operand high; // empty unless the access is long
    bool may_be_negative;
} mil_digits;

// The number that they stand for, rounded to fp16.
mil_operand mil_make_from_digits(mil_rewriter *r, mil_digits position);

// The masks that one edit has made, for later accesses to the same places. Start with `{0}`.
typedef MIL_VECTOR(struct mil_mask_set *) mil_mask_sets;

// The access's result, made at `r->at`.
mil_operand mil_make_blend(mil_rewriter *r, const mil_access *access, mil_digits position,
                           mil_mask_sets *made);
