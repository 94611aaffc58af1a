// The names of ops and of their parameters, as enums. A program's symbols are tagged with them
// once, so that asking what an op is, or finding an argument, compares no strings.
#pragma once

#include "base/symbol.h"

typedef enum {
    MIL_OP_UNKNOWN,
#define OP(name, ...) MIL_OP_##name,
#include "ops/table.def"
#undef OP
    MIL_OP_COUNT
} mil_op_kind;

typedef enum {
    MIL_ARG_UNKNOWN,
#define PARAMETER_NAME(name) MIL_ARG_##name,
#include "ops/parameter_names.def"
#undef PARAMETER_NAME
    MIL_ARG_COUNT
} mil_parameter_name;

const char *mil_op_kind_text(mil_op_kind kind);
const char *mil_parameter_text(mil_parameter_name name);

// Tags the symbols that exist. The cost does not depend on the size of the program.
void mil_vocabulary_tag(mil_symbols *symbols);
