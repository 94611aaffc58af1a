#include "ops/vocabulary.h"

static const char *const op_names[MIL_OP_COUNT] = {
    "",
#define OP(name, ...) #name,
#include "ops/table.def"
#undef OP
};

static const char *const parameter_names[MIL_ARG_COUNT] = {
    "",
#define PARAMETER_NAME(name) #name,
#include "ops/parameter_names.def"
#undef PARAMETER_NAME
};

const char *mil_op_kind_text(mil_op_kind kind) {
    return op_names[kind];
}

const char *mil_parameter_text(mil_parameter_name name) {
    return parameter_names[name];
}

void mil_vocabulary_tag(mil_symbols *symbols) {
    for (unsigned kind = 1; kind < MIL_OP_COUNT; kind++) {
        mil_symbol *symbol = mil_symbol_find(symbols, mil_text_of(op_names[kind]));
        if (symbol)
            symbol->op = (uint16_t)kind;
    }
    for (unsigned name = 1; name < MIL_ARG_COUNT; name++) {
        mil_symbol *symbol = mil_symbol_find(symbols, mil_text_of(parameter_names[name]));
        if (symbol)
            symbol->parameter = (uint16_t)name;
    }
}
