#include "ops/signature.h"

#include "ops/infer/functions.h"

#include "ops/notation.def"

const mil_op_row mil_op_table[MIL_OP_COUNT] = {
#define OP(name, function, ...)                                                                    \
    [MIL_OP_##name] = {mil_infer_##function, ARRAY(mil_definition, __VA_ARGS__),                   \
                       LENGTH(mil_definition, __VA_ARGS__)},
#include "ops/table.def"
#undef OP
};

mil_op_kind mil_op_named(mil_text name) {
    for (unsigned kind = 1; kind < MIL_OP_COUNT; kind++)
        if (mil_text_is(name, mil_op_kind_text(kind)))
            return kind;
    return MIL_OP_UNKNOWN;
}

const mil_definition *mil_definition_in(mil_op_kind kind, mil_opset opset) {
    const mil_op_row *row = &mil_op_table[kind];
    for (uint32_t i = row->infer ? row->definition_count : 0; i--;)
        if (row->definitions[i].since <= opset)
            return &row->definitions[i];
    return NULL;
}

const mil_parameter *mil_parameter_in(const mil_definition *definition, mil_parameter_name name) {
    for (uint32_t i = 0; definition && i < definition->parameter_count; i++)
        if (definition->parameters[i].name == name)
            return &definition->parameters[i];
    return NULL;
}

bool mil_parameter_allows(const mil_parameter *parameter, mil_text string) {
    for (const char *const *choice = parameter->choices; choice && *choice; choice++)
        if (strlen(*choice) == string.length &&
            (parameter->any_case ? mil_text_ends_with_any_case(string, *choice)
                                 : mil_text_is(string, *choice)))
            return true;
    return !parameter->choices;
}
