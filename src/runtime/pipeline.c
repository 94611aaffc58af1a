#include "runtime/pipeline.h"

#include "file/path.h"
#include "runtime/choice.h"
#include "runtime/features.h"

bool mil_is_spare_program(const mil_program *program) {
    return program->stage && mil_path_has_extension(program->stage, ".mil");
}

static const char *add_stage(mil_arena *arena, const mil_program *program, const char *function,
                             mil_stage_list *stages) {
    MIL_PUSH(arena, *stages, (mil_model_stage){program});
    return mil_choose_function(arena, program, function, &MIL_LAST(*stages).function);
}

const char *mil_plan_stages(mil_arena *arena, const mil_program *program, const char *function,
                            mil_stage_list *stages) {
    *stages = (mil_stage_list){0};
    if (program->foreign_stage)
        return mil_arena_printf(arena,
                                "stage `%s` of this pipeline is no ML Program, so only Core ML can "
                                "run the whole; `milgate compile --stage-only DIR` makes a folder "
                                "of each stage that is one",
                                program->foreign_stage);
    if (!program->stage || !program->next_stage)
        return add_stage(arena, program, function, stages);
    for (const mil_program *stage = program; stage; stage = stage->next_stage) {
        const char *fault =
            mil_is_spare_program(stage) ? NULL : add_stage(arena, stage, function, stages);
        if (fault)
            return mil_arena_printf(arena, "in stage `%s`, %s", stage->stage, fault);
    }
    return stages->count ? NULL : "this bundle has several programs, and none is its model.mil";
}

// False if it was there already.
static bool add_name(mil_symbols *names, const mil_variable *variable) {
    mil_text name = mil_symbol_text(variable->name);
    bool is_new = !mil_symbol_find(names, name);
    mil_intern(names, name);
    return is_new;
}

mil_model_inputs mil_inputs_of_model(mil_arena *arena, const mil_stage_list *stages) {
    mil_model_inputs inputs = {0};
    mil_symbols known = {.arena = mil_arena_child(arena)};
    for (const mil_model_stage *stage = stages->items; stage < stages->items + stages->count;
         stage++) {
        const mil_function *function = stage->function;
        for (uint32_t i = 0; i < function->input_count; i++)
            if (add_name(&known, &function->inputs[i]))
                MIL_PUSH(arena, inputs, (mil_model_input){stage, &function->inputs[i]});
        const mil_block *block = mil_function_block(function);
        for (uint32_t i = 0; i < block->output_count; i++)
            add_name(&known, block->outputs[i].variable);
    }
    mil_arena_free(known.arena);
    return inputs;
}

bool mil_is_model_output(const mil_program *model, const mil_stage_list *stages, size_t stage,
                         const char *name) {
    const mil_variable *input = mil_input_named(stages->items[stage].function, name);
    if (stages->count == 1 || (input && input->type->kind == MIL_TYPE_STATE))
        return true;
    if (model->pipeline) {
        const mil_classifier *classifier = stages->items[stage].program->classifier;
        if (classifier && strcmp(classifier->scores, name) == 0 &&
            mil_feature_named(&model->pipeline->whole.outputs, classifier->label))
            return true;
        return mil_feature_named(&model->pipeline->whole.outputs, name);
    }
    while (++stage < stages->count)
        if (mil_input_named(stages->items[stage].function, name))
            return false;
    return true;
}
