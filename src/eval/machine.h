// Runs one function, op by op.
#pragma once

#include "eval/context.h"
#include "eval/lifetimes.h"
#include "eval/step.h"

typedef MIL_VECTOR(mil_datum *) mil_data;

struct mil_machine {
    mil_context *context;
    const mil_function *function;
    const mil_dying *const *dying;
    mil_datum **values; // by variable index; constants stay from run to run
    mil_data held;      // for the steps under way
    uint64_t random_state;

    // For one run.
    mil_types types;
    mil_call call;
    mil_data list_items;
    int64_t loop_turns;
    const mil_op *unfinished; // its results are not to be kept, should it fail
};

// Fails if the function has an op or a type that cannot be evaluated.
mil_machine *mil_machine_new(mil_context *context, const mil_function *function);

// The caller has put the inputs in `values`, and finds the outputs there.
void mil_machine_run(mil_machine *machine);
// Releases all but the constants. It allocates nothing, and follows a failed run too.
void mil_machine_clear(mil_machine *machine);

// For the kernels of control flow.
void mil_run_block(mil_machine *machine, const mil_block *block);
