// Fields may be added; none may change.
#include "report/interface_json.h"

#include "base/json.h"
#include "runtime/interface.h"
#include "runtime/port.h"
#include "runtime/values.h"

static const char *const kind_names[] = {
    [MIL_PASSES_ARRAY] = "array",
    [MIL_PASSES_IMAGE] = "image",
    [MIL_PASSES_STATE] = "state",
    [MIL_PASSES_LABEL] = "label",
    [MIL_PASSES_PROBABILITIES] = "probabilities",
};

// As coremltools names them.
static const char *const color_layouts[] = {
    [MIL_PIXELS_GRAY] = "GRAYSCALE",
    [MIL_PIXELS_RGB] = "RGB",
    [MIL_PIXELS_BGR] = "BGR",
    [MIL_PIXELS_GRAY_FP16] = "GRAYSCALE_FLOAT16",
};

static void put_classes(mil_json *json, const mil_classifier *classifier) {
    mil_json_array(json, "classes");
    for (size_t i = 0; i < classifier->classes.count; i++) {
        if (classifier->has_numbers) {
            mil_json_key(json, NULL);
            mil_put(json->out, classifier->classes.items[i]);
        } else {
            mil_json_string(json, NULL, classifier->classes.items[i]);
        }
    }
    mil_json_end_array(json);
}

// NULL if it holds no numbers.
static const char *dtype_of(const mil_caller_port *port) {
    if (port->classifier)
        return NULL;
    if (port->described && port->described->has_dtype)
        return mil_dtype_name(port->described->dtype);
    const mil_type *type = mil_passed_type(port->variable);
    return mil_type_is_tensor(type) ? mil_dtype_name(type->dtype) : NULL;
}

static void put_ports(mil_json *json, const char *key, const mil_caller_ports *ports,
                      const mil_stage_list *stages) {
    mil_json_array(json, key);
    for (size_t i = 0; i < ports->count; i++) {
        const mil_caller_port *port = &ports->items[i];
        mil_json_object(json, NULL);
        mil_json_string(json, "name", port->name);
        mil_json_string(json, "kind", kind_names[port->kind]);
        mil_json_string(json, "dtype", dtype_of(port));
        mil_json_int(json, "stage", port->stage - stages->items);
        mil_json_string(json, "value", port->variable->name->text);
        if (port->kind == MIL_PASSES_IMAGE)
            mil_json_string(json, "color_layout", color_layouts[port->described->pixels]);
        if (port->classifier)
            put_classes(json, port->classifier);
        mil_json_end_object(json);
    }
    mil_json_end_array(json);
}

static void put_stage(mil_json *json, const mil_model_stage *stage, int64_t position) {
    const mil_function *function = stage->function;
    mil_json_object(json, NULL);
    mil_json_string(json, "name", stage->program->stage);
    mil_json_int(json, "position", position);
    mil_json_string(json, "function", function->name->text);
    mil_json_array(json, "inputs");
    for (uint32_t i = 0; i < function->input_count; i++)
        mil_json_string(json, NULL, function->inputs[i].name->text);
    mil_json_end_array(json);
    mil_json_object(json, "defaults");
    double number;
    for (uint32_t i = 0; i < function->input_count; i++)
        if (mil_find_default(function, &function->inputs[i], &number))
            mil_json_float(json, function->inputs[i].name->text, number);
    mil_json_end_object(json);
    mil_json_end_object(json);
}

// A stage's position counts from the model's first program, and includes those that are not run.
static void put_stages(mil_json *json, const mil_program *model, const mil_stage_list *stages) {
    mil_json_array(json, "stages");
    size_t next = 0;
    for (int64_t position = 0; next < stages->count; model = model->next_stage, position++)
        if (stages->items[next].program == model)
            put_stage(json, &stages->items[next++], position);
    mil_json_end_array(json);
}

void mil_put_interface_json(mil_buffer *out, const mil_program *model, const char *function) {
    mil_caller_interface found;
    const char *fault = mil_find_interface(out->arena, model, function, &found);
    mil_json json = {.out = out};
    mil_json_object(&json, NULL);
    if (fault) {
        mil_json_string(&json, "error", fault);
    } else {
        put_stages(&json, model, &found.stages);
        put_ports(&json, "inputs", &found.inputs, &found.stages);
        put_ports(&json, "outputs", &found.outputs, &found.stages);
    }
    mil_json_end_object(&json);
}
