// What a record can be about: an op, a form of program, or a size that is limited.
#pragma once

#include "ops/vocabulary.h"

// A mil_op_kind, or one of the values below. 0 is none.
typedef unsigned mil_construct;

enum {
    MIL_LAST_OP_CONSTRUCT = MIL_OP_COUNT - 1,
#define FORM(identifier, ...) MIL_FORM_##identifier,
#define LIMIT(identifier, ...) MIL_LIMIT_##identifier,
#include "evidence/constructs.def"
    MIL_CONSTRUCT_COUNT
};

// The size to ask about, for a limit on values that are not known.
#define MIL_FP16_LARGEST 65504
#define MIL_FP16_LEAST_NORMAL 0x1p-14

const char *mil_construct_name(mil_construct construct);
// A noun phrase; NULL for an op.
const char *mil_construct_meaning(mil_construct construct);
bool mil_construct_is_limit(mil_construct construct);
// In any case; 0 if there is none.
mil_construct mil_construct_named(mil_text name);
