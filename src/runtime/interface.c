#include "runtime/interface.h"

#include "runtime/features.h"
#include "runtime/layouts.h"

typedef struct {
    mil_arena *arena;
    const mil_program *model;
    const mil_interface *described; // of the whole model; empty for text
    mil_caller_interface *found;
    mil_symbols outputs; // the names of those found so far
} search;

const char *mil_require_whole(mil_arena *arena, const mil_program *program) {
    if (mil_program_is_whole(program))
        return NULL;
    for (size_t i = 0; i < program->diagnostics.kept.count; i++) {
        const mil_diagnostic *fault = program->diagnostics.kept.items[i];
        if (fault->severity == MIL_ERROR)
            return mil_arena_printf(arena, "%s [%s]", fault->message, fault->rule->id);
    }
    return "the program cannot be read; a check says why";
}

const char *mil_require_typed_ports(const mil_function *function) {
    return mil_has_typed_ports(function) ? NULL
                                         : "an input or output is not defined; a check says where";
}

static const char *find_stages(mil_arena *arena, const mil_program *model, const char *function,
                               mil_stage_list *stages) {
    const char *fault = NULL;
    for (const mil_program *stage = model; !fault && stage; stage = stage->next_stage)
        fault = mil_is_spare_program(stage) && model->next_stage ? NULL
                                                                 : mil_require_whole(arena, stage);
    if (!fault)
        fault = mil_plan_stages(arena, model, function, stages);
    for (size_t i = 0; !fault && i < stages->count; i++)
        fault = mil_require_typed_ports(stages->items[i].function);
    return fault;
}

static mil_caller_port port_of(const mil_model_features *features, const mil_model_stage *stage,
                               const mil_variable *variable) {
    const mil_model_feature *described = mil_feature_named(features, variable->name->text);
    bool is_image = described && described->kind == MIL_HOLDS_IMAGE && described->pixels;
    mil_caller_port_kind kind = variable->type->kind == MIL_TYPE_STATE ? MIL_PASSES_STATE
                                : is_image                             ? MIL_PASSES_IMAGE
                                                                       : MIL_PASSES_ARRAY;
    return (mil_caller_port){variable->name->text, kind, stage, variable, described};
}

static void add_output(search *job, mil_caller_port port) {
    if (mil_symbol_find(&job->outputs, mil_text_of(port.name)))
        return;
    mil_intern(&job->outputs, mil_text_of(port.name));
    MIL_PUSH(job->arena, job->found->outputs, port);
}

// NULL if the model gives a label alone.
static const char *name_of_probabilities(const search *job, const mil_variable *scores) {
    mil_text name = job->described->probabilities;
    const mil_model_features *outputs = &job->described->outputs;
    for (size_t i = 0; !name.length && i < outputs->count; i++)
        if (outputs->items[i].kind == MIL_HOLDS_DICT)
            name = outputs->items[i].name;
    if (name.length)
        return mil_arena_string(job->arena, name.data, name.length);
    return scores->type->kind == MIL_TYPE_DICT ? scores->name->text : NULL;
}

// The scores themselves are an output only if the description lists them as one.
static void add_classification(search *job, const mil_classifier *classifier,
                               mil_caller_port scores) {
    const char *probabilities = name_of_probabilities(job, scores.variable);
    mil_caller_port port = {classifier->label, MIL_PASSES_LABEL, scores.stage, scores.variable,
                            .classifier = classifier};
    add_output(job, port);
    port.name = probabilities;
    port.kind = MIL_PASSES_PROBABILITIES;
    if (probabilities)
        add_output(job, port);
    if (scores.described)
        add_output(job, scores);
}

// A pipeline may keep a stage's label to itself.
static const mil_classifier *visible_classifier(const search *job, const mil_model_stage *stage) {
    const mil_classifier *classifier =
        mil_classifier_of(job->arena, stage->program, stage->function);
    if (classifier && job->model->pipeline &&
        !mil_feature_named(&job->described->outputs, classifier->label))
        return NULL;
    return classifier;
}

static void add_outputs_of_stage(search *job, size_t index) {
    const mil_model_stage *stage = &job->found->stages.items[index];
    const mil_classifier *classifier = visible_classifier(job, stage);
    const mil_block *block = mil_function_block(stage->function);
    for (uint32_t i = 0; i < block->output_count; i++) {
        mil_caller_port port = port_of(&job->described->outputs, stage, block->outputs[i].variable);
        if (!mil_is_model_output(job->model, &job->found->stages, index, port.name))
            continue;
        if (classifier && strcmp(port.name, classifier->scores) == 0)
            add_classification(job, classifier, port);
        else if (!classifier || strcmp(port.name, classifier->label) != 0)
            add_output(job, port);
    }
}

const char *mil_find_interface(mil_arena *arena, const mil_program *model, const char *function,
                               mil_caller_interface *found) {
    static const mil_interface undescribed;
    *found = (mil_caller_interface){0};
    const char *fault = find_stages(arena, model, function, &found->stages);
    if (fault)
        return fault;
    const mil_model_stage *first = found->stages.items;
    const mil_interface *described =
        model->pipeline ? &model->pipeline->whole
                        : mil_described_interface(arena, first->program, first->function);
    search job = {arena, model, described ? described : &undescribed, found, {.arena = arena}};

    mil_model_inputs inputs = mil_inputs_of_model(arena, &found->stages);
    for (size_t i = 0; i < inputs.count; i++)
        MIL_PUSH(arena, found->inputs,
                 port_of(&job.described->inputs, inputs.items[i].stage, inputs.items[i].variable));
    // Backwards, since a later stage's value replaces an earlier one of the same name.
    for (size_t index = found->stages.count; index--;)
        add_outputs_of_stage(&job, index);
    return NULL;
}
