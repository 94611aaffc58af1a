#include "verify/cases.h"

#include "ast/flexible.h"
#include "eval/difference.h"
#include "runtime/choice.h"
#include "verify/counterparts.h"

static const char *why_not_taken(mil_arena *arena, const mil_function *function,
                                 const mil_verify_request *request) {
    mil_ane_shape *given = MIL_NEW(arena, mil_ane_shape, request->input_count);
    for (size_t i = 0; i < request->input_count; i++) {
        const mil_array *input = &request->inputs[i];
        const mil_variable *port = mil_input_named(function, input->name);
        mil_type type;
        given[i] = port && mil_array_type(input, &type) && mil_is_in_digits(port->type, &type)
                       ? (mil_ane_shape){input->name, port->type->dims, port->type->rank}
                       : (mil_ane_shape){input->name, input->dims, input->rank};
    }
    mil_input_shapes shapes;
    return mil_choose_shapes(arena, function, given, request->input_count, &shapes);
}

const char *mil_stages_to_verify(mil_arena *arena, const mil_program *program, const char *function,
                                 mil_stage_list *stages) {
    const char *fault = mil_plan_stages(arena, program, function, stages);
    if (!fault || function || program->stage || !program->functions.count || stages->count != 1)
        return fault;
    stages->items[0].function = program->functions.items;
    return NULL;
}

static const char *why_not_taken_by_pipeline(mil_arena *arena, const mil_stage_list *stages,
                                             const mil_verify_request *request) {
    mil_model_inputs inputs = mil_inputs_of_model(arena, stages);
    for (size_t i = 0; i < request->input_count; i++) {
        const char *name = request->inputs[i].name;
        size_t at = 0;
        while (at < inputs.count && strcmp(inputs.items[at].variable->name->text, name) != 0)
            at++;
        if (at == inputs.count)
            return mil_arena_printf(arena, "the pipeline has no input `%s`", name);
    }
    return NULL;
}

static const char *choose_only(mil_arena *arena, const mil_stage_list *stages,
                               const mil_verify_request *request, mil_verify_cases *cases) {
    const mil_function *function = stages->items[0].function;
    MIL_PUSH(arena, cases->list, (mil_verify_case){function});
    return stages->count > 1 ? why_not_taken_by_pipeline(arena, stages, request)
                             : why_not_taken(arena, function, request);
}

static const char *choose_takers(mil_arena *arena, const mil_program *program,
                                 const mil_verify_request *request, mil_verify_cases *cases,
                                 mil_strings *omissions) {
    const char *first_fault = NULL;
    for (size_t i = 0; i < program->functions.count; i++) {
        const mil_function *function = &program->functions.items[i];
        const char *fault = why_not_taken(arena, function, request);
        first_fault = first_fault ? first_fault : fault;
        if (fault)
            MIL_PUSH(arena, *omissions,
                     mil_arena_printf(arena, "`%s` was not run: %s.", function->name->text, fault));
        else
            MIL_PUSH(arena, cases->list, (mil_verify_case){function});
    }
    return cases->list.count ? NULL : first_fault;
}

static void add_shapes(mil_arena *arena, const mil_function *function, bool has_inputs,
                       mil_verify_cases *cases, mil_strings *omissions) {
    const char *name = function->name->text;
    mil_shape_cases shapes = mil_shape_cases_of(arena, function->flexible);
    if (function->flexible && function->flexible->ranges.count)
        MIL_PUSH(arena, *omissions,
                 mil_arena_printf(arena, "`%s` takes a range of sizes, and was run at one.", name));
    else if (has_inputs && shapes.count > 1)
        MIL_PUSH(arena, *omissions,
                 mil_arena_printf(arena,
                                  "`%s` was run at 1 of its %zu shapes; without inputs, all are.",
                                  name, shapes.count));
    for (size_t i = 1; !has_inputs && i < shapes.count; i++)
        if (shapes.items[i].role == MIL_SHAPE_ENUMERATED)
            MIL_PUSH(arena, cases->list, (mil_verify_case){function, &shapes.items[i].inputs});
}

const char *mil_choose_cases(mil_arena *arena, const mil_stage_list *stages,
                             const mil_verify_request *request, mil_verify_cases *cases,
                             mil_strings *omissions) {
    const mil_model_stage *first = stages->items;
    if (request->expected_count && !request->input_count && first->function->input_count)
        return "outputs are expected, but not the inputs that they follow from";
    const char *fault = request->function || request->expected_count || stages->count > 1
                            ? choose_only(arena, stages, request, cases)
                            : choose_takers(arena, first->program, request, cases, omissions);
    size_t others = first->program->functions.count - 1;
    if (request->expected_count && !request->function && others)
        MIL_PUSH(
            arena, *omissions,
            mil_arena_printf(
                arena,
                "Outputs are expected of `%s`, so its model's %zu other function%s did not run.",
                first->function->name->text, others, mil_plural(others)));
    cases->essential = cases->list.count;
    for (size_t i = 0; !fault && i < cases->essential; i++)
        add_shapes(arena, cases->list.items[i].function, request->input_count, cases, omissions);
    return fault;
}
