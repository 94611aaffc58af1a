#include "runtime/features.h"

#include "model/bundle_metadata.h"
#include "ops/query.h"

static const mil_description *description_of(mil_arena *arena, const mil_program *program) {
    return program->description ? program->description
                                : mil_read_bundle_metadata(arena, program).description;
}

const char *mil_default_function(mil_arena *arena, const mil_program *program) {
    const mil_description *description = description_of(arena, program);
    mil_text name = description ? description->default_function : (mil_text){0};
    return name.length ? mil_arena_string(arena, name.data, name.length) : NULL;
}

const mil_model_feature *mil_feature_named(const mil_model_features *features, const char *name) {
    for (size_t i = 0; i < features->count; i++)
        if (mil_text_is(features->items[i].name, name))
            return &features->items[i];
    return NULL;
}

const mil_interface *mil_described_interface(mil_arena *arena, const mil_program *program,
                                             const mil_function *function) {
    const mil_description *description = description_of(arena, program);
    if (!description)
        return NULL;
    for (size_t i = 0; i < description->functions.count; i++)
        if (mil_text_equal(description->functions.items[i].name, mil_symbol_text(function->name)))
            return &description->functions.items[i];
    return &description->whole;
}

const mil_model_feature *mil_input_feature(mil_arena *arena, const mil_program *program,
                                           const mil_function *function, const char *name) {
    const mil_interface *described = mil_described_interface(arena, program, function);
    return described ? mil_feature_named(&described->inputs, name) : NULL;
}

// The evaluator gives a dictionary as its values, so that stands for the scores.
static const mil_classifier *from_classify(mil_arena *arena, const mil_block *block) {
    for (uint32_t i = 0; i < block->output_count; i++) {
        const mil_variable *output = block->outputs[i].variable;
        const mil_op *op = output->op;
        if (mil_op_kind_of(op) != MIL_OP_classify || output->type->kind != MIL_TYPE_DICT)
            continue;
        const mil_value *classes = mil_op_constant(op, MIL_ARG_classes);
        return classes ? mil_classifier_new(arena, op->results[0].name, output->name, classes)
                       : NULL;
    }
    return NULL;
}

static const mil_classifier *from_bundle(mil_arena *arena, const mil_program *program,
                                         const mil_block *block) {
    mil_classifier *classifier = mil_read_bundle_metadata(arena, program).classifier;
    return classifier && mil_find_scores(classifier, block) ? classifier : NULL;
}

const mil_classifier *mil_classifier_of(mil_arena *arena, const mil_program *program,
                                        const mil_function *function) {
    const mil_block *block = mil_function_block(function);
    const mil_classifier *classifier = from_classify(arena, block);
    if (!classifier)
        classifier = program->classifier;
    return classifier ? classifier : from_bundle(arena, program, block);
}
