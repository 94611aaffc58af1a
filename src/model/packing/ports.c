#include "model/packing/ports.h"

#include <math.h>

#include "ast/flexible.h"
#include "ast/printer.h"
#include "model/protobuf/decoder.h"
#include "model/protobuf/description.h"

static const char *describe_type(mil_arena *arena, mil_model_feature *feature,
                                 const mil_type *type) {
    const mil_type *tensor = type->member_count ? type->members[0] : type;
    bool is_key = mil_type_is_tensor(tensor) && !tensor->rank &&
                  (tensor->dtype == MIL_STRING || tensor->dtype == MIL_INT64);
    feature->dtype = tensor->dtype;
    if (is_key && type == tensor) {
        feature->kind = tensor->dtype == MIL_STRING ? MIL_HOLDS_STRING : MIL_HOLDS_INT64;
        return NULL;
    }
    feature->has_dtype = true;
    if (is_key && type->kind == MIL_TYPE_DICT) {
        feature->kind = MIL_HOLDS_DICT;
        return NULL;
    }
    if (!mil_type_is_tensor(tensor) || (type != tensor && type->kind != MIL_TYPE_STATE))
        return mil_arena_printf(arena, "is a `%s`, and Core ML has no such port; make it a tensor",
                                mil_type_kind_name(type->kind));
    feature->kind = type == tensor ? MIL_HOLDS_ARRAY : MIL_HOLDS_STATE;
    if (mil_type_elements(tensor) != MIL_DIM_UNKNOWN)
        feature->shape = (mil_sizes){tensor->dims, tensor->rank};
    if (feature->kind == MIL_HOLDS_STATE &&
        (!feature->shape.rank || (tensor->dtype != MIL_FP16 && tensor->dtype != MIL_INT8)))
        return "is not fp16 or int8 of a fixed shape, as a state must be in Core ML";
    if (!mil_protobuf_array_dtypes[tensor->dtype])
        return mil_arena_printf(arena,
                                "is %s, and Core ML has no such array; make it fp16, fp32 or "
                                "int32, and `cast` inside the function",
                                mil_dtype_name(tensor->dtype));
    return NULL;
}

static mil_port_features describe(mil_arena *arena, const mil_variable *const *variables,
                                  uint32_t count) {
    mil_port_features ports = {{MIL_NEW(arena, mil_port_feature, count), count, count},
                               {.arena = arena}};
    for (uint32_t i = 0; i < count; i++) {
        mil_port_feature *port = &ports.list.items[i];
        port->type = variables[i]->type;
        port->feature =
            (mil_model_feature){mil_symbol_text(variables[i]->name), .is_revised = true};
        port->fault = describe_type(arena, &port->feature, port->type);
        mil_symbol *name = mil_intern(&ports.by_name, port->feature.name);
        if (name->meaning)
            ((mil_port_feature *)name->meaning)->fault =
                "is returned twice, and each output needs a name of its own";
        else
            name->meaning = port;
    }
    return ports;
}

// NULL unless it is an array that has an unknown size.
static mil_model_feature *flexible_input(const mil_port_features *inputs,
                                         const mil_input_shape *shape) {
    mil_port_feature *port = mil_meaning_of(&inputs->by_name, mil_symbol_text(shape->input));
    return port && port->feature.kind == MIL_HOLDS_ARRAY &&
                   mil_type_elements(port->type) == MIL_DIM_UNKNOWN
               ? &port->feature
               : NULL;
}

static void add_ranges(mil_arena *arena, mil_model_feature *input, const mil_input_shape *ranges) {
    int64_t *lowest = MIL_NEW(arena, int64_t, ranges->rank);
    for (size_t axis = 0; axis < ranges->rank; axis++) {
        lowest[axis] = ranges->sizes[2 * axis];
        MIL_PUSH(arena, input->ranges, (mil_size_range){lowest[axis], ranges->sizes[2 * axis + 1]});
    }
    input->flexibility = MIL_RANGED;
    if (!input->shape.rank)
        input->shape = (mil_sizes){lowest, ranges->rank};
}

// Core ML pairs the lists of several inputs by position, so each gets a shape for each combination.
static void add_combination(mil_arena *arena, const mil_port_features *inputs,
                            const mil_input_shapes *combination) {
    for (uint32_t i = 0; i < combination->count; i++) {
        const mil_input_shape *shape = &combination->items[i];
        mil_model_feature *input = flexible_input(inputs, shape);
        if (!input || input->flexibility == MIL_RANGED)
            continue;
        input->flexibility = MIL_ENUMERATED;
        MIL_PUSH(arena, input->choices, (mil_sizes){shape->sizes, shape->rank});
        if (!input->shape.rank)
            input->shape = MIL_LAST(input->choices);
    }
}

static void add_flexibility(mil_arena *arena, const mil_port_features *inputs,
                            const mil_flexible_shapes *flexible) {
    for (uint32_t i = 0; i < flexible->defaults.count; i++) {
        const mil_input_shape *shape = &flexible->defaults.items[i];
        mil_model_feature *input = flexible_input(inputs, shape);
        if (input)
            input->shape = (mil_sizes){shape->sizes, shape->rank};
    }
    for (uint32_t i = 0; i < flexible->ranges.count; i++) {
        mil_model_feature *input = flexible_input(inputs, &flexible->ranges.items[i]);
        if (input && !input->flexibility)
            add_ranges(arena, input, &flexible->ranges.items[i]);
    }
    // The default comes first, as coremltools lists it.
    mil_shape_cases cases = mil_shape_cases_of(arena, flexible);
    for (size_t i = 0; flexible->enumerated_count && i < cases.count; i++)
        if (cases.items[i].role == MIL_SHAPE_DEFAULT || cases.items[i].role == MIL_SHAPE_ENUMERATED)
            add_combination(arena, inputs, &cases.items[i].inputs);
}

static void add_defaults(const mil_port_features *inputs, const mil_value *defaults) {
    if (!defaults || defaults->type->kind != MIL_TYPE_DICT)
        return;
    mil_cursor cursor = mil_value_cursor(defaults);
    for (mil_text key, value;
         mil_cursor_element(&cursor, &key) && mil_cursor_element(&cursor, &value);) {
        mil_port_feature *port = key.data[0] == '"' && value.data[0] != '"'
                                     ? mil_meaning_of(&inputs->by_name, mil_element_string(key))
                                     : NULL;
        if (!port || port->feature.kind != MIL_HOLDS_ARRAY)
            continue;
        mil_model_feature *input = &port->feature;
        input->is_optional = input->has_default = true;
        input->default_float = mil_element_float(value, MIL_FP32);
        input->default_dtype = input->dtype == MIL_FP64           ? MIL_FP64
                               : mil_dtype_is_float(input->dtype) ? MIL_FP32
                                                                  : MIL_INT32;
        if (input->default_dtype == MIL_INT32)
            input->default_int = (int32_t)fmax(INT32_MIN, fmin(INT32_MAX, input->default_float));
    }
}

static const char *input_fault(const mil_port_feature *port) {
    if (port->feature.kind != MIL_HOLDS_ARRAY)
        return port->feature.kind == MIL_HOLDS_STATE
                   ? NULL
                   : "is no tensor of numbers, as an ML Program needs";
    if (port->feature.shape.rank)
        return NULL;
    return port->type->rank ? "has an unknown size; give its shapes in " MIL_FLEXIBLE_SHAPES
                            : "is a scalar, and Core ML needs a shape; give it [1]";
}

mil_port_features mil_input_features(mil_arena *arena, const mil_function *function,
                                     const mil_function *raised) {
    const mil_variable **variables = MIL_NEW(arena, const mil_variable *, raised->input_count);
    for (uint32_t i = 0; i < raised->input_count; i++)
        variables[i] = &raised->inputs[i];
    mil_port_features inputs = describe(arena, variables, raised->input_count);
    if (function->flexible)
        add_flexibility(arena, &inputs, function->flexible);
    add_defaults(&inputs, mil_attribute_named(function->attributes, MIL_INPUT_DEFAULTS));
    for (size_t i = 0; i < inputs.list.count; i++)
        if (!inputs.list.items[i].fault)
            inputs.list.items[i].fault = input_fault(&inputs.list.items[i]);
    return inputs;
}

mil_port_features mil_output_features(mil_arena *arena, const mil_function *raised) {
    const mil_block *block = mil_function_block(raised);
    const mil_variable **variables = MIL_NEW(arena, const mil_variable *, block->output_count);
    for (uint32_t i = 0; i < block->output_count; i++)
        variables[i] = block->outputs[i].variable;
    mil_port_features outputs = describe(arena, variables, block->output_count);
    for (size_t i = 0; i < outputs.list.count; i++)
        if (outputs.list.items[i].feature.kind == MIL_HOLDS_STATE)
            outputs.list.items[i].fault = "is a state, which Core ML cannot return";
    return outputs;
}

bool mil_same_shapes(const mil_model_feature *a, const mil_model_feature *b) {
    bool is_same = mil_sizes_equal(a->shape, b->shape) && a->choices.count == b->choices.count &&
                   a->ranges.count == b->ranges.count;
    for (size_t i = 0; is_same && i < a->choices.count; i++)
        is_same = mil_sizes_equal(a->choices.items[i], b->choices.items[i]);
    for (size_t i = 0; is_same && i < a->ranges.count; i++)
        is_same = a->ranges.items[i].low == b->ranges.items[i].low &&
                  a->ranges.items[i].high == b->ranges.items[i].high;
    return is_same;
}
