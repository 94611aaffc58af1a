#include "runtime/values.h"

#include "ast/printer.h"
#include "runtime/choice.h"
#include "runtime/conversion.h"
#include "runtime/port.h"

mil_named_tensor *mil_tensor_named(mil_named_tensors tensors, const char *name) {
    for (size_t i = tensors.count; i--;)
        if (strcmp(tensors.items[i].name, name) == 0)
            return &tensors.items[i];
    return NULL;
}

const char *mil_convert_for_input(mil_arena *arena, const mil_variable *input,
                                  mil_named_tensor *value) {
    const char *fault = mil_require_passable(arena, input);
    mil_dtype dtype = mil_passed_type(input)->dtype;
    if (fault || value->tensor.dtype == dtype)
        return fault;
    if (!mil_is_convertible(dtype) || !mil_is_convertible(value->tensor.dtype))
        return mil_arena_printf(arena, "input `%s` must be %s, and %s is not converted to that",
                                value->name, mil_dtype_name(dtype),
                                mil_dtype_name(value->tensor.dtype));
    const char *lost = mil_convert_tensor(arena, &value->tensor, dtype);
    return lost ? mil_arena_printf(arena, "input `%s` is %s, which has no %s", value->name,
                                   mil_dtype_name(dtype), lost)
                : NULL;
}

bool mil_find_default(const mil_function *function, const mil_variable *input, double *number) {
    const mil_value *defaults = mil_attribute_named(function->attributes, MIL_INPUT_DEFAULTS);
    if (!defaults || defaults->type->kind != MIL_TYPE_DICT ||
        defaults->type->members[0]->dtype != MIL_STRING ||
        defaults->type->members[1]->dtype != MIL_FP32)
        return false;
    mil_cursor cursor = mil_value_cursor(defaults);
    for (mil_text key, value;
         mil_cursor_element(&cursor, &key) && mil_cursor_element(&cursor, &value);) {
        if (key.data[0] == '"' &&
            mil_text_equal(mil_element_string(key), mil_symbol_text(input->name))) {
            *number = mil_element_float(value, MIL_FP32);
            return true;
        }
    }
    return false;
}

bool mil_is_optional(const mil_function *function, const mil_variable *input) {
    return input->type->kind == MIL_TYPE_STATE || mil_find_default(function, input, &(double){0});
}

static const char *fill(mil_arena *arena, const mil_variable *input, const mil_input_shape *shape,
                        double number, mil_named_tensor *value) {
    *value = (mil_named_tensor){input->name->text, {MIL_FP64, .data = &number, sizeof number}};
    const char *fault = mil_convert_for_input(arena, input, value);
    if (fault)
        return fault;
    size_t count =
        (size_t)mil_type_elements(&(mil_type){.rank = shape->rank, .dims = shape->sizes});
    size_t width = value->tensor.size;
    char *data = mil_arena_alloc(arena, count, width);
    for (size_t i = 0; i < count; i++)
        memcpy(data + i * width, value->tensor.data, width);
    value->tensor =
        (mil_host_tensor){value->tensor.dtype, shape->rank, shape->sizes, data, count * width};
    return NULL;
}

static const char *fill_defaults(mil_arena *arena, const mil_function *function,
                                 const mil_input_shapes *shapes, mil_named_tensors *inputs) {
    const char *fault = NULL;
    for (uint32_t i = 0; !fault && i < function->input_count; i++) {
        const mil_variable *input = &function->inputs[i];
        double number;
        if (input->type->kind == MIL_TYPE_STATE || mil_tensor_named(*inputs, input->name->text))
            continue;
        if (!mil_find_default(function, input, &number))
            return mil_arena_printf(arena, "input `%s` is missing", input->name->text);
        MIL_PUSH(arena, *inputs, (mil_named_tensor){0});
        fault = fill(arena, input, &shapes->items[i], number, &MIL_LAST(*inputs));
    }
    return fault;
}

static const char *take_inputs(mil_arena *arena, const mil_function *function,
                               mil_named_tensors values, mil_named_tensors *inputs,
                               mil_input_shapes *shapes) {
    mil_ane_shape *given = MIL_NEW(arena, mil_ane_shape, function->input_count);
    for (uint32_t i = 0; i < function->input_count; i++) {
        const mil_named_tensor *value = mil_tensor_named(values, function->inputs[i].name->text);
        if (!value)
            continue;
        given[inputs->count] = (mil_ane_shape){value->name, value->tensor.dims, value->tensor.rank};
        MIL_PUSH(arena, *inputs, *value);
        const char *fault = mil_convert_for_input(arena, &function->inputs[i], &MIL_LAST(*inputs));
        if (fault)
            return fault;
    }
    const char *fault = mil_choose_shapes(arena, function, given, inputs->count, shapes);
    return fault ? fault : fill_defaults(arena, function, shapes, inputs);
}

const char *mil_inputs_of_stage(mil_arena *arena, const mil_model_stage *stage,
                                mil_named_tensors values, mil_named_tensors *inputs,
                                mil_input_shapes *shapes) {
    *inputs = (mil_named_tensors){0};
    const char *fault = take_inputs(arena, stage->function, values, inputs, shapes);
    return fault && stage->program->stage
               ? mil_arena_printf(arena, "in stage `%s`, %s", stage->program->stage, fault)
               : fault;
}
