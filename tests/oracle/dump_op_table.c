// Prints the table of ops as JSON: op, then opset, then parameter.
#include <stdio.h>

#include "base/json.h"
#include "ops/signature.h"

static void put_parameter(mil_json *json, const mil_parameter *parameter) {
    mil_json_object(json, mil_parameter_text(parameter->name));
    mil_json_array(json, "dtypes");
    for (unsigned dtype = 0; dtype < MIL_DTYPE_COUNT; dtype++)
        if (mil_dtype_set_has(parameter->dtypes, dtype))
            mil_json_string(json, NULL, mil_dtype_name(dtype));
    mil_json_end_array(json);
    mil_json_int(json, "variable", parameter->variable);
    mil_json_bool(json, "constant", parameter->is_constant);
    mil_json_bool(json, "variadic", parameter->is_variadic);
    mil_json_bool(json, "required", parameter->presence == MIL_REQUIRED);
    mil_json_string(json, "default", parameter->default_element);
    mil_json_end_object(json);
}

static void put_op(mil_json *json, mil_op_kind kind) {
    mil_json_object(json, mil_op_kind_text(kind));
    for (unsigned opset = MIL_IOS15; opset <= MIL_OPSET_LATEST; opset++) {
        const mil_definition *definition = mil_definition_in(kind, opset);
        if (!definition)
            continue;
        mil_json_object(json, mil_opset_tag(opset));
        for (uint32_t i = 0; i < definition->parameter_count; i++)
            put_parameter(json, &definition->parameters[i]);
        mil_json_end_object(json);
    }
    mil_json_end_object(json);
}

static void dump(void *arena) {
    mil_buffer out = {.arena = arena};
    mil_json json = {.out = &out};
    mil_json_object(&json, NULL);
    for (unsigned kind = 1; kind < MIL_OP_COUNT; kind++)
        put_op(&json, kind);
    mil_json_end_object(&json);
    puts(mil_buffer_string(&out));
}

int main(void) {
    mil_arena *arena = mil_arena_new();
    bool done = arena && mil_arena_run(arena, dump, arena);
    mil_arena_free(arena);
    return !done;
}
