#include "model/packing/pipeline.h"

#include "model/packing/interface.h"
#include "model/protobuf/decoder.h"

// What the stages of a pipeline take from outside and give, by name.
typedef struct {
    mil_symbols taken; // each means the feature of the first stage that takes it
    mil_symbols given; // each means that of the last stage that gives it
    mil_symbols passed_on;
} flow;

static void take(flow *f, const mil_model_features *features) {
    for (size_t i = 0; i < features->count; i++) {
        mil_model_feature *feature = &features->items[i];
        if (mil_symbol_find(&f->given, feature->name))
            mil_intern(&f->passed_on, feature->name);
        else if (!mil_symbol_find(&f->taken, feature->name))
            mil_intern(&f->taken, feature->name)->meaning = feature;
    }
}

static flow flow_of(mil_arena *arena, const mil_description *pipeline) {
    flow f = {{.arena = arena}, {.arena = arena}, {.arena = arena}};
    for (size_t i = 0; i < pipeline->stages.count; i++) {
        const mil_interface *stage = &pipeline->stages.items[i]->whole;
        take(&f, &stage->inputs);
        take(&f, &stage->states);
        mil_index_features(&f.given, &stage->outputs);
    }
    return f;
}

static void add_port(mil_arena *arena, mil_interface *ports, bool is_output,
                     mil_model_feature feature) {
    mil_model_features *list = is_output                         ? &ports->outputs
                               : feature.kind == MIL_HOLDS_STATE ? &ports->states
                                                                 : &ports->inputs;
    MIL_PUSH(arena, *list, feature);
}

// Each port of the pipeline stays, changes or goes with the stage's port of its name.
static void follow(mil_arena *arena, mil_interface *ports, bool is_output,
                   const mil_model_features *own, const mil_symbols *now,
                   const mil_symbols *before) {
    for (size_t i = 0; i < own->count; i++) {
        mil_model_feature feature = own->items[i];
        const mil_model_feature *stages = mil_meaning_of(now, feature.name);
        if (stages && stages->is_revised) {
            feature = *stages;
            feature.message = own->items[i].message;
        }
        if (stages || (own->items[i].message.data && !mil_symbol_find(before, feature.name)))
            add_port(arena, ports, is_output, feature);
    }
}

static bool fit_together(const mil_model_feature *a, const mil_model_feature *b) {
    bool are_fixed = !a->flexibility && !b->flexibility && a->shape.rank && b->shape.rank;
    return a->kind == b->kind && a->dtype == b->dtype && a->pixels == b->pixels &&
           (!are_fixed || mil_sizes_equal(a->shape, b->shape));
}

// `offered` is all that the stage may take. A new input that nothing feeds becomes the pipeline's.
static void feed(mil_wire *wire, mil_interface *ports, mil_symbols *offered, const flow *before,
                 const mil_model_features *inputs) {
    for (size_t i = 0; i < inputs->count; i++) {
        mil_model_feature *input = &inputs->items[i];
        const mil_model_feature *source = mil_meaning_of(offered, input->name);
        if (source ? (source->is_revised || input->is_revised) && !fit_together(source, input)
                   : mil_symbol_find(&before->passed_on, input->name) != NULL) {
            mil_wire_fail(wire, "the stages of the pipeline would not agree on `%.*s`",
                          MIL_TEXT_ARGS(input->name));
        } else if (!source && input->is_revised) {
            add_port(wire->arena, ports, false, *input);
            mil_intern(offered, input->name)->meaning = input;
        }
    }
}

// A new output that no later stage takes becomes the pipeline's.
static void expose(mil_arena *arena, mil_interface *ports, const mil_symbols *exposed,
                   const flow *now, const flow *before, const mil_model_features *outputs) {
    for (size_t i = 0; i < outputs->count; i++) {
        const mil_model_feature *output = &outputs->items[i];
        if (mil_meaning_of(&now->given, output->name) == output &&
            !mil_symbol_find(exposed, output->name) &&
            !mil_symbol_find(&before->given, output->name) &&
            !mil_symbol_find(&now->passed_on, output->name))
            add_port(arena, ports, true, *output);
    }
}

static void follow_stages(mil_wire *wire, mil_description *pipeline,
                          const mil_description *original) {
    mil_arena *arena = wire->arena;
    const mil_interface *own = &original->whole;
    flow now = flow_of(arena, pipeline), before = flow_of(arena, original);
    mil_interface ports = {own->name, .label = own->label, .probabilities = own->probabilities,
                           .message = own->message};
    follow(arena, &ports, false, &own->inputs, &now.taken, &before.taken);
    follow(arena, &ports, false, &own->states, &now.taken, &before.taken);
    follow(arena, &ports, true, &own->outputs, &now.given, &before.given);

    mil_symbols offered = {.arena = arena}, exposed = {.arena = arena};
    mil_model_features inputs = {MIL_COPY(arena, ports.inputs, 0), ports.inputs.count};
    mil_model_features states = {MIL_COPY(arena, ports.states, 0), ports.states.count};
    mil_index_features(&offered, &inputs);
    mil_index_features(&offered, &states);
    mil_index_features(&exposed, &own->outputs);
    for (size_t i = 0; i < pipeline->stages.count; i++) {
        const mil_description *stage = pipeline->stages.items[i];
        feed(wire, &ports, &offered, &before, &stage->whole.inputs);
        feed(wire, &ports, &offered, &before, &stage->whole.states);
        mil_index_features(&offered, &stage->whole.outputs);
        // Where a bundle lists the outputs, there are no others.
        if (own->message.data || !own->outputs.count)
            expose(arena, &ports, &exposed, &now, &before, &stage->whole.outputs);
        bool has_grown = i >= original->stages.count ||
                         stage->specification > original->stages.items[i]->specification;
        if (has_grown && stage->specification > pipeline->specification)
            pipeline->specification = stage->specification;
    }
    pipeline->whole = ports;
}

static const mil_description *revise(mil_wire *wire, const mil_description *model,
                                     mil_description *const **programs) {
    if (!model->is_pipeline)
        return model->program.data ? *(*programs)++ : model;
    mil_description *made = mil_arena_copy(wire->arena, model, 1, sizeof *model);
    made->stages.items = MIL_COPY(wire->arena, model->stages, 0);
    for (size_t i = 0; i < model->stages.count; i++) {
        made->stages.items[i] = revise(wire, model->stages.items[i], programs);
        made->is_revised |= made->stages.items[i]->is_revised;
    }
    if (made->is_revised)
        follow_stages(wire, made, model);
    return made;
}

const mil_description *mil_revise_pipeline(mil_wire *wire, const mil_description *pipeline,
                                           mil_description *const *programs) {
    return revise(wire, pipeline, &programs);
}

const mil_description *mil_new_pipeline(mil_wire *wire, mil_description *const *programs,
                                        size_t count, const mil_description *known) {
    static const mil_description nothing;
    known = known ? known : &nothing;
    mil_description *made = MIL_NEW(wire->arena, mil_description, 1);
    *made = (mil_description){.is_pipeline = true, .metadata = known->metadata, .is_revised = true};
    for (size_t i = 0; i < count; i++) {
        if (mil_lists_functions(programs[i]))
            mil_wire_fail(wire, "a stage of a pipeline can have only the function `main`");
        MIL_PUSH(wire->arena, made->stages, programs[i]);
    }
    follow_stages(wire, made, known);
    mil_symbols outputs = {.arena = wire->arena};
    mil_index_features(&outputs, &made->whole.outputs);
    for (size_t i = 0; i < known->whole.outputs.count; i++)
        if (!mil_symbol_find(&outputs, known->whole.outputs.items[i].name))
            mil_wire_fail(wire, "no stage of the bundle gives its output `%.*s`",
                          MIL_TEXT_ARGS(known->whole.outputs.items[i].name));
    return made;
}
