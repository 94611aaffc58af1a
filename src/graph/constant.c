#include "graph/constant.h"

#include "ast/packed.h"
#include "graph/edit.h"
#include "graph/node.h"
#include "graph/weight.h"
#include "ops/query.h"

static mil_operand operand_of(mil_graph *graph, mil_value value) {
    return (mil_operand){.value = mil_arena_copy(graph->workspace, &value, 1, sizeof value)};
}

static void expect_held(mil_graph *graph, mil_dtype dtype, double number) {
    if (mil_packed_holds(dtype, number))
        return;
    mil_buffer text = {.arena = graph->workspace};
    mil_put_decimal(&text, number, 15);
    mil_graph_refuse(graph, "%s cannot be written as %s", mil_buffer_string(&text),
                     mil_dtype_name(dtype));
}

mil_operand mil_graph_tensor(mil_graph *graph, const mil_type *type, const double *elements) {
    for (int64_t i = 0, count = mil_type_elements(type); i < count; i++)
        expect_held(graph, type->dtype, elements[i]);
    return operand_of(graph, mil_tensor_value(graph->workspace, type, elements));
}

mil_operand mil_graph_int_tensor(mil_graph *graph, const mil_type *type, const int64_t *elements) {
    size_t count = (size_t)mil_type_elements(type);
    double *numbers = MIL_NEW(graph->workspace, double, count);
    for (size_t i = 0; i < count; i++)
        numbers[i] = (double)elements[i];
    return mil_graph_tensor(graph, type, numbers);
}

mil_operand mil_graph_scalar(mil_graph *graph, mil_dtype dtype, double number) {
    return mil_graph_tensor(graph, mil_tensor_type(&graph->types, dtype, 0, NULL), &number);
}

mil_operand mil_graph_ints(mil_graph *graph, const int64_t *items, size_t count) {
    const mil_type *type = mil_tensor_type(&graph->types, MIL_INT32, 1, &(int64_t){(int64_t)count});
    return mil_graph_int_tensor(graph, type, items);
}

mil_operand mil_graph_string(mil_graph *graph, const char *text) {
    mil_text copy = mil_text_of(mil_arena_strdup(graph->workspace, text));
    return operand_of(graph, mil_string_value(&graph->types, copy));
}

const mil_value *mil_graph_constant(mil_graph *graph, const mil_operand *operand) {
    const mil_value *value = mil_operand_constant(operand);
    if (!value || value->form != MIL_VALUE_BLOB)
        return value;
    const uint8_t *bytes = mil_graph_bytes(graph, graph->workspace, operand);
    mil_value read = {.type = value->type, .bytes = bytes, .form = MIL_VALUE_BYTES};
    return bytes ? operand_of(graph, read).value : NULL;
}
