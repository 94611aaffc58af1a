// Ops that pass values on as they are: control flow and states.
#include "ast/printer.h"
#include "eval/kernels/kernels.h"
#include "eval/machine.h"

void mil_kernel_identity(mil_step *step) {
    mil_step_assign(step, step->op->results, mil_step_operand(step, MIL_ARG_x));
}

void mil_kernel_cond(mil_step *step) {
    const mil_block *branch = &step->op->extras->blocks[!mil_step_flag(step, MIL_ARG_pred)];
    mil_run_block(step->machine, branch);
    for (uint32_t i = 0; i < branch->output_count; i++)
        mil_step_assign(step, &step->op->results[i], mil_step_read(step, &branch->outputs[i]));
}

// Between turns, the loop's values wait in the op's results.
static void carry(mil_step *step, const mil_operand *operands) {
    for (uint32_t i = 0; i < step->op->result_count; i++)
        mil_datum_replace(&step->machine->values[step->op->results[i].index],
                          mil_datum_retain(mil_step_read(step, &operands[i])));
}

static void assign_carried(mil_step *step, const mil_variable *variables) {
    for (uint32_t i = 0; i < step->op->result_count; i++)
        mil_step_assign(step, &variables[i], step->machine->values[step->op->results[i].index]);
}

static bool goes_on(mil_step *step, const mil_block *condition) {
    assign_carried(step, condition->inputs);
    mil_run_block(step->machine, condition);
    const mil_datum *answer = mil_step_read(step, condition->outputs);
    if (answer->count != 1)
        mil_step_fail(step, MIL_EVAL_FAULT, "the condition has %" PRId64 " elements",
                      answer->count);
    return answer->elements[0];
}

void mil_kernel_while_loop(mil_step *step) {
    const mil_block *condition = &step->op->extras->blocks[0], *body = condition + 1;
    carry(step, mil_given(step->call, MIL_ARG_loop_vars)->operands);
    while (goes_on(step, condition)) {
        if (++step->machine->loop_turns > MIL_MAX_LOOP_TURNS)
            mil_step_fail(step, MIL_EVAL_NO_RESOURCE, "the run is stopped after %d turns of loops",
                          MIL_MAX_LOOP_TURNS);
        assign_carried(step, body->inputs);
        mil_run_block(step->machine, body);
        carry(step, body->outputs);
    }
    assign_carried(step, step->op->results);
}

void mil_kernel_read_state(mil_step *step) {
    mil_step_assign(step, step->op->results, mil_step_operand(step, MIL_ARG_input)->content);
}

void mil_kernel_write_state(mil_step *step) {
    mil_datum *state = mil_step_operand(step, MIL_ARG_input);
    mil_datum *data = mil_step_operand(step, MIL_ARG_data);
    if (!mil_type_equal(&data->type, &state->content->type))
        mil_step_fail(
            step, MIL_EVAL_FAULT, "`data` has shape %s, but the state has %s",
            mil_dims_string(step->scratch, data->dims, data->type.rank),
            mil_dims_string(step->scratch, state->content->dims, state->content->type.rank));
    mil_datum_replace(&state->content, mil_datum_retain(data));
}
