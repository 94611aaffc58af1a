#include "eval/machine.h"

#include "ast/printer.h"
#include "eval/admission.h"
#include "eval/kernels/kernels.h"
#include "ops/query.h"

static mil_kernel *const kernels[MIL_OP_COUNT] = {
#define KERNEL(op, function) [MIL_OP_##op] = mil_kernel_##function,
#include "eval/kernels/table.def"
#undef KERNEL
};

static bool is_supported(const mil_type *type) {
    if (type->kind == MIL_TYPE_LIST || type->kind == MIL_TYPE_STATE || type->kind == MIL_TYPE_DICT)
        type = type->members[type->member_count - 1];
    return mil_holds_elements(type) && mil_can_evaluate(type->dtype);
}

static void require_types(mil_context *context, const mil_variable *variables, uint32_t count) {
    for (const mil_variable *variable = variables; count--; variable++)
        if (!is_supported(variable->type))
            mil_fail_request(context, MIL_EVAL_UNSUPPORTED,
                             "`%s` on line %u: the type `%s` is not supported by the evaluator",
                             variable->name->text,
                             mil_locate(&context->locator, variable->name_start).line,
                             mil_type_string(context->request, variable->type, MIL_VERSION_LATEST));
}

// Ops come before types, since an op is the more telling cause.
static void require_support(mil_context *context, const mil_block *block) {
    require_types(context, block->inputs, block->input_count);
    for (uint32_t i = 0; i < block->op_count; i++) {
        const mil_op *op = block->ops[i];
        if (!kernels[mil_op_kind_of(op)])
            mil_fail_at_op(context, op, MIL_EVAL_UNSUPPORTED,
                           "this op is not supported by the evaluator");
        for (uint32_t j = 0; j < mil_op_block_count(op); j++)
            require_support(context, &op->extras->blocks[j]);
    }
    for (uint32_t i = 0; i < block->op_count; i++)
        require_types(context, block->ops[i]->results, block->ops[i]->result_count);
}

mil_machine *mil_machine_new(mil_context *context, const mil_function *function) {
    if (mil_function_block(function)->input_count)
        mil_fail_request(context, MIL_EVAL_UNSUPPORTED,
                         "a function whose block has inputs of its own is not supported");
    require_types(context, function->inputs, function->input_count);
    require_support(context, mil_function_block(function));
    mil_machine *machine = MIL_NEW(context->arena, mil_machine, 1);
    machine->context = context;
    machine->function = function;
    machine->dying = mil_find_lifetimes(context->arena, function);
    machine->values = MIL_NEW(context->arena, mil_datum *, function->variable_count);
    return machine;
}

static void release_from(mil_data *data, size_t first) {
    while (data->count > first)
        mil_datum_replace(&data->items[--data->count], NULL);
}

// Kernels are spared this case, so they may count on a result with elements.
static bool yields_nothing(const mil_step *step) {
    for (uint32_t i = 0; i < step->op->result_count; i++) {
        const mil_type *type = mil_step_result_type(step, i);
        if (!mil_type_is_tensor(type) || mil_type_elements(type))
            return false;
    }
    return step->op->result_count && !mil_op_block_count(step->op);
}

static void evaluate(mil_machine *machine, const mil_op *op) {
    mil_step step = {machine,
                     op,
                     mil_op_kind_of(op),
                     &machine->call,
                     &machine->context->simd,
                     mil_arena_child(machine->call.arena)};
    size_t held = machine->held.count;
    mil_admit(&step);
    if (yields_nothing(&step))
        for (uint32_t i = 0; i < op->result_count; i++)
            mil_step_result(&step, i);
    else
        kernels[step.kind](&step);
    mil_dismiss(&step);
    release_from(&machine->held, held);
    mil_arena_free(step.scratch);
}

static void show(const mil_machine *machine, const mil_variable *variables, uint32_t count) {
    const mil_context *context = machine->context;
    for (uint32_t i = 0; context->observe && i < count; i++)
        context->observe(context->observer_context, &variables[i],
                         machine->values[variables[i].index]);
}

static bool is_done_already(const mil_machine *machine, const mil_op *op) {
    return op->result_count && machine->values[op->results[0].index] && mil_op_is_kept(op);
}

void mil_run_block(mil_machine *machine, const mil_block *block) {
    show(machine, block->inputs, block->input_count);
    for (uint32_t i = 0; i < block->op_count; i++) {
        const mil_op *op = block->ops[i];
        if (!is_done_already(machine, op)) {
            machine->unfinished = op;
            evaluate(machine, op);
            machine->unfinished = NULL;
        }
        show(machine, op->results, op->result_count);
        for (const mil_dying *dying = machine->dying[op->index]; dying; dying = dying->next)
            mil_datum_replace(&machine->values[dying->variable], NULL);
    }
}

void mil_machine_run(mil_machine *machine) {
    mil_context *context = machine->context;
    machine->types = (mil_types){.arena = context->request};
    machine->call = (mil_call){.arena = context->request,
                               .types = &machine->types,
                               .minor_version = context->program->minor_version};
    machine->loop_turns = 0;
    show(machine, machine->function->inputs, machine->function->input_count);
    mil_run_block(machine, mil_function_block(machine->function));
}

static void clear_variables(mil_machine *machine, const mil_variable *variables, uint32_t count) {
    for (uint32_t i = 0; i < count; i++)
        mil_datum_replace(&machine->values[variables[i].index], NULL);
}

void mil_machine_clear(mil_machine *machine) {
    const mil_function *function = machine->function;
    clear_variables(machine, function->inputs, function->input_count);
    for (uint32_t i = 0; i < function->op_count; i++) {
        const mil_op *op = function->ops[i];
        if (!mil_op_is_kept(op) || op == machine->unfinished)
            clear_variables(machine, op->results, op->result_count);
        for (uint32_t j = 0; j < mil_op_block_count(op); j++)
            clear_variables(machine, op->extras->blocks[j].inputs,
                            op->extras->blocks[j].input_count);
    }
    machine->unfinished = NULL;
    release_from(&machine->held, 0);
    release_from(&machine->list_items, 0);
}
