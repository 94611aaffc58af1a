#include "model/protobuf/encoder/model.h"

#include "model/protobuf/encoder/feature.h"
#include "model/protobuf/encoder/fields.h"
#include "model/protobuf/schema.h"

typedef struct {
    uint32_t inputs, outputs, states, label, probabilities;
} interface_fields;

static void put_interface(mil_buffer *out, mil_wire *wire, const mil_interface *interface,
                          interface_fields fields) {
    mil_encode_features(out, wire, fields.inputs, &interface->inputs);
    mil_encode_features(out, wire, fields.outputs, &interface->outputs);
    mil_encode_features(out, wire, fields.states, &interface->states);
    mil_put_string(out, fields.label, interface->label);
    mil_put_string(out, fields.probabilities, interface->probabilities);
}

static void put_function(mil_buffer *out, mil_wire *wire, const mil_interface *function) {
    interface_fields fields = {FUNCTION_DESCRIPTION_INPUTS, FUNCTION_DESCRIPTION_OUTPUTS,
                               FUNCTION_DESCRIPTION_STATES, FUNCTION_DESCRIPTION_LABEL,
                               FUNCTION_DESCRIPTION_PROBABILITIES};
    size_t opened = mil_open_field(out, DESCRIPTION_FUNCTIONS);
    mil_put_string(out, FUNCTION_DESCRIPTION_NAME, function->name);
    put_interface(out, wire, function, fields);
    MIL_PUT_FIELDS_BUT(out, wire, function->message, FUNCTION_DESCRIPTION_NAME, fields.inputs,
                       fields.outputs, fields.states, fields.label, fields.probabilities);
    mil_close_field(out, opened);
}

static void put_metadata(mil_buffer *out, const mil_model_metadata *metadata) {
    size_t opened = mil_open_field(out, DESCRIPTION_METADATA);
    mil_put_string(out, METADATA_SUMMARY, metadata->summary);
    mil_put_string(out, METADATA_VERSION, metadata->version);
    mil_put_string(out, METADATA_AUTHOR, metadata->author);
    mil_put_string(out, METADATA_LICENCE, metadata->licence);
    for (size_t i = 0; i < metadata->entries.count; i++) {
        mil_metadata_entry entry = metadata->entries.items[i];
        mil_open_entry value = mil_open_map_entry(out, METADATA_ENTRIES, entry.key);
        mil_put_text(out, entry.value);
        mil_close_map_entry(out, value);
    }
    mil_close_field(out, opened);
}

static void put_description(mil_buffer *out, mil_wire *wire, const mil_description *model) {
    interface_fields fields = {DESCRIPTION_INPUTS, DESCRIPTION_OUTPUTS, DESCRIPTION_STATES,
                               DESCRIPTION_LABEL, DESCRIPTION_PROBABILITIES};
    size_t opened = mil_open_field(out, MODEL_DESCRIPTION);
    put_interface(out, wire, &model->whole, fields);
    for (size_t i = 0; i < model->functions.count; i++)
        put_function(out, wire, &model->functions.items[i]);
    mil_put_string(out, DESCRIPTION_DEFAULT_FUNCTION, model->default_function);
    if (model->metadata)
        put_metadata(out, model->metadata);
    MIL_PUT_FIELDS_BUT(out, wire, model->whole.message, DESCRIPTION_FUNCTIONS,
                       DESCRIPTION_DEFAULT_FUNCTION, fields.inputs, fields.outputs, fields.states,
                       fields.label, fields.probabilities);
    mil_close_field(out, opened);
}

static void put_pipeline(mil_buffer *out, mil_wire *wire, uint32_t field,
                         const mil_description *pipeline, mil_text original) {
    size_t opened = mil_open_field(out, field);
    for (size_t i = 0; i < pipeline->stages.count; i++) {
        size_t stage = mil_open_field(out, PIPELINE_MODELS);
        mil_encode_model(out, wire, pipeline->stages.items[i]);
        mil_close_field(out, stage);
    }
    MIL_PUT_FIELDS_BUT(out, wire, original, PIPELINE_MODELS);
    mil_close_field(out, opened);
}

void mil_encode_model(mil_buffer *out, mil_wire *wire, const mil_description *model) {
    if (!model->is_revised) {
        mil_put_text(out, model->message);
        return;
    }
    mil_text original;
    uint32_t kind = mil_wire_one_of(wire, model->message, KIND_FIRST, KIND_LAST, &original);
    mil_put_integer(out, MODEL_SPECIFICATION, model->specification);
    put_description(out, wire, model);
    if (!model->is_pipeline) {
        mil_put_bytes_field(out, KIND_PROGRAM, model->program);
    } else if (!kind || kind == KIND_PIPELINE) {
        put_pipeline(out, wire, KIND_PIPELINE, model, original);
    } else { // a classifier or a regressor, around a pipeline
        size_t opened = mil_open_field(out, kind);
        put_pipeline(out, wire, WRAPPED, model, mil_wire_bytes(wire, original, WRAPPED));
        MIL_PUT_FIELDS_BUT(out, wire, original, WRAPPED);
        mil_close_field(out, opened);
    }
    MIL_PUT_FIELDS_BUT(out, wire, model->message, MODEL_SPECIFICATION, MODEL_DESCRIPTION, kind);
}
