// What one prediction runs: a function of a program, or each stage of a pipeline in turn. A
// function that returns a string gives NULL, or a sentence that says what is wrong.
#pragma once

#include "ast/program.h"

typedef struct {
    const mil_program *program;
    const mil_function *function;
} mil_model_stage;

typedef MIL_VECTOR(mil_model_stage) mil_stage_list;

// A bundle may hold other programs, which Core ML does not run.
bool mil_is_spare_program(const mil_program *program);

// `function` is as for mil_choose_function. A lone program is a list of one.
const char *mil_plan_stages(mil_arena *arena, const mil_program *program, const char *function,
                            mil_stage_list *stages);

// An input that the caller gives, with the first stage that takes it.
typedef struct {
    const mil_model_stage *stage;
    const mil_variable *variable;
} mil_model_input;

typedef MIL_VECTOR(mil_model_input) mil_model_inputs;

// Those that no earlier stage yields, each once.
mil_model_inputs mil_inputs_of_model(mil_arena *arena, const mil_stage_list *stages);

// Whether the caller gets the value of this name that a stage yields. It must be a state or an
// output that the pipeline declares; or, without a description, one that no later stage takes.
bool mil_is_model_output(const mil_program *model, const mil_stage_list *stages, size_t stage,
                         const char *name);
