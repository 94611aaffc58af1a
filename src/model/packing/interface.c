#include "model/packing/interface.h"

#include <math.h>

#include "model/packing/ports.h"
#include "model/protobuf/decoder.h"

typedef struct {
    mil_wire *wire;
    const mil_function *function;
    const char *role;
    mil_port_features ports, before;
    bool had_function;
    bool renews_choices;
    mil_symbols placed;
    mil_model_features *features, *states;
} describer;

void mil_index_features(mil_symbols *index, const mil_model_features *features) {
    for (size_t i = 0; i < features->count; i++)
        mil_intern(index, features->items[i].name)->meaning = &features->items[i];
}

static bool is_unchanged(const describer *d, const mil_port_feature *port) {
    const mil_model_feature *now = &port->feature;
    const mil_port_feature *was = mil_meaning_of(&d->before.by_name, now->name);
    return was && mil_type_equal(was->type, port->type) && mil_same_shapes(&was->feature, now) &&
           was->feature.is_optional == now->is_optional &&
           (was->feature.default_float == now->default_float ||
            (isnan(was->feature.default_float) && isnan(now->default_float)));
}

// The lists of enumerated shapes are paired by position, so they are kept or renewed together.
static bool has_new_choices(const describer *d) {
    for (size_t i = 0; i < d->ports.list.count; i++)
        if (d->ports.list.items[i].feature.choices.count &&
            !is_unchanged(d, &d->ports.list.items[i]))
            return true;
    return false;
}

static mil_sizes height_and_width(mil_sizes sizes) {
    return sizes.rank < 2 ? (mil_sizes){0} : (mil_sizes){sizes.sizes + sizes.rank - 2, 2};
}

static bool fits_image(const mil_port_feature *port, mil_pixel_kind pixels) {
    const mil_type *type = port->type;
    int64_t channels = pixels == MIL_PIXELS_RGB || pixels == MIL_PIXELS_BGR ? 3 : 1;
    return port->feature.kind == MIL_HOLDS_ARRAY && port->feature.shape.rank == type->rank &&
           type->rank >= 3 && port->feature.shape.sizes[type->rank - 3] == channels;
}

static void make_image(mil_arena *arena, mil_model_feature *feature,
                       const mil_model_feature *known) {
    mil_model_feature array = *feature;
    *feature = (mil_model_feature){array.name,
                                   MIL_HOLDS_IMAGE,
                                   known->is_optional,
                                   .pixels = known->pixels,
                                   .shape = height_and_width(array.shape),
                                   .flexibility = array.flexibility,
                                   .is_revised = true};
    for (size_t i = 0; i < array.choices.count; i++)
        MIL_PUSH(arena, feature->choices, height_and_width(array.choices.items[i]));
    for (size_t axis = 0; axis < array.ranges.count; axis++)
        if (axis + 2 >= array.ranges.count)
            MIL_PUSH(arena, feature->ranges, array.ranges.items[axis]);
}

static mil_model_feature feature_for(const describer *d, const mil_port_feature *port,
                                     const mil_model_feature *known) {
    if (known && is_unchanged(d, port) && !(d->renews_choices && port->feature.choices.count))
        return *known;
    mil_model_feature feature = port->feature;
    if (known && known->kind == MIL_HOLDS_IMAGE && fits_image(port, known->pixels))
        make_image(d->wire->arena, &feature, known);
    else if (port->fault)
        mil_wire_fail(d->wire, "the %s `%.*s` of `%s` %s", d->role, MIL_TEXT_ARGS(feature.name),
                      d->function->name->text, port->fault);
    if (known) {
        feature.summary = known->summary;
        feature.message = known->message;
    }
    return feature;
}

static void place(describer *d, mil_model_feature feature) {
    mil_model_features *list =
        feature.kind == MIL_HOLDS_STATE && d->states ? d->states : d->features;
    MIL_PUSH(d->wire->arena, *list, feature);
    mil_intern(&d->placed, feature.name);
}

// A feature that never matched a port is none of the revision's business, and stays.
static void place_known(describer *d, const mil_model_features *known) {
    for (size_t i = 0; i < known->count; i++) {
        const mil_model_feature *feature = &known->items[i];
        const mil_port_feature *port = mil_meaning_of(&d->ports.by_name, feature->name);
        if (port)
            place(d, feature_for(d, port, feature));
        else if (d->had_function && !mil_symbol_find(&d->before.by_name, feature->name))
            place(d, *feature);
    }
}

// Likewise, a port that the package did not describe stays so.
static void place_new(describer *d) {
    for (size_t i = 0; i < d->ports.list.count; i++) {
        const mil_port_feature *port = &d->ports.list.items[i];
        if (!mil_symbol_find(&d->placed, port->feature.name) &&
            !mil_symbol_find(&d->before.by_name, port->feature.name))
            place(d, feature_for(d, port, NULL));
    }
}

static void name_classifier_outputs(mil_interface *interface, const mil_block *block) {
    for (uint32_t i = 0; i < block->output_count; i++) {
        const mil_variable *output = block->outputs[i].variable;
        if (output->op && mil_op_is(output->op, "classify"))
            *(output == output->op->results ? &interface->label : &interface->probabilities) =
                mil_symbol_text(output->name);
    }
}

mil_interface mil_describe_function(mil_wire *wire, mil_function_forms function,
                                    mil_function_forms before, const mil_interface *known) {
    static const mil_interface nothing;
    mil_arena *arena = wire->arena;
    known = known ? known : &nothing;
    mil_interface made = {mil_symbol_text(function.parsed->name), .label = known->label,
                          .probabilities = known->probabilities, .message = known->message};

    describer inputs = {wire,
                        function.parsed,
                        "input",
                        mil_input_features(arena, function.parsed, function.raised),
                        .had_function = before.parsed,
                        .placed = {.arena = arena},
                        .features = &made.inputs,
                        .states = &made.states};
    describer outputs = {wire,
                         function.parsed,
                         "output",
                         mil_output_features(arena, function.raised),
                         .had_function = before.parsed,
                         .placed = {.arena = arena},
                         .features = &made.outputs};
    if (before.parsed) {
        inputs.before = mil_input_features(arena, before.parsed, before.raised);
        outputs.before = mil_output_features(arena, before.raised);
    } else {
        name_classifier_outputs(&made, mil_function_block(function.raised));
    }
    inputs.renews_choices = has_new_choices(&inputs);
    place_known(&inputs, &known->inputs);
    place_known(&inputs, &known->states);
    place_new(&inputs);
    place_known(&outputs, &known->outputs);
    place_new(&outputs);
    if (!outputs.ports.list.count)
        mil_wire_fail(wire, "`%s` returns nothing, and Core ML needs an output",
                      function.parsed->name->text);
    return made;
}

static bool features_differ(const mil_model_features *now, const mil_model_features *before) {
    for (size_t i = 0; i < now->count; i++)
        if (now->items[i].is_revised)
            return true;
    return now->count != before->count;
}

bool mil_interface_differs(const mil_interface *now, const mil_interface *before) {
    return features_differ(&now->inputs, &before->inputs) ||
           features_differ(&now->outputs, &before->outputs) ||
           features_differ(&now->states, &before->states);
}

static mil_opset first_opset_with(const mil_model_feature *feature) {
    if (feature->dtype == MIL_INT8)
        return MIL_IOS19;
    if (feature->kind == MIL_HOLDS_STATE)
        return MIL_IOS18;
    return feature->dtype == MIL_FP16 || feature->pixels == MIL_PIXELS_GRAY_FP16 ? MIL_IOS16
                                                                                 : MIL_IOS15;
}

int32_t mil_specification_for(const mil_interface *interface) {
    const mil_model_features *lists[] = {&interface->inputs, &interface->outputs,
                                         &interface->states};
    mil_opset needed = interface->inputs.count || interface->message.data ? MIL_IOS15 : MIL_IOS18;
    size_t enumerated = 0;
    for (size_t list = 0; list < MIL_COUNT(lists); list++) {
        for (size_t i = 0; i < lists[list]->count; i++) {
            const mil_model_feature *feature = &lists[list]->items[i];
            if (!feature->is_revised)
                continue;
            enumerated += feature->flexibility == MIL_ENUMERATED;
            if (first_opset_with(feature) > needed)
                needed = first_opset_with(feature);
        }
    }
    return mil_specification_of(enumerated > 1 && needed < MIL_IOS18 ? MIL_IOS18 : needed);
}
