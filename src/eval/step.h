// One op being evaluated: what a kernel reads, and where it answers. By the time that a kernel
// runs, the op's shape function has accepted the real shapes of its operands.
#pragma once

#include <milgate/eval.h>

#include "eval/elements.h"
#include "eval/limits.h"
#include "ops/call.h"

typedef struct mil_machine mil_machine;

typedef struct {
    mil_machine *machine;
    const mil_op *op;
    mil_op_kind kind;
    mil_call *call; // bound to the op, until a nested block runs
    const mil_simd *simd;
    mil_arena *scratch; // lasts for the step
} mil_step;

typedef void mil_kernel(mil_step *step);

// Ends the run, with a message that goes after the op's line and name.
_Noreturn void mil_step_fail(mil_step *step, mil_eval_status status, const char *format, ...)
    MIL_PRINTF(3, 4) MIL_COLD;
// The same with what the shape function objects to, or else with the operands' shapes.
_Noreturn void mil_step_misfit(mil_step *step) MIL_COLD;

static inline void mil_step_require(mil_step *step, bool shapes_fit) {
    if (!shapes_fit)
        mil_step_misfit(step);
}

// Zeroed.
void *mil_step_scratch(mil_step *step, int64_t count, size_t size) MIL_NEVER_NULL;
#define MIL_SCRATCH(step, type, count) ((type *)mil_step_scratch((step), (count), sizeof(type)))
// A tensor that lasts for the step, to be filled in.
mil_datum *mil_step_temporary(mil_step *step, mil_dtype dtype, const int64_t *dims, uint32_t rank);

// Arguments. An absent scalar reads as its default, or as 0.

static inline bool mil_step_has(const mil_step *step, mil_parameter_name name) {
    return mil_given(step->call, name);
}

mil_datum *mil_step_read(mil_step *step, const mil_operand *operand) MIL_NEVER_NULL;
// The argument is present.
mil_datum *mil_step_operand(mil_step *step, mil_parameter_name name) MIL_NEVER_NULL;
// If the argument is absent, a scalar stands in.
mil_datum *mil_step_operand_or(mil_step *step, mil_parameter_name name, double absent);
double mil_step_number(mil_step *step, mil_parameter_name name);
// Whether a string argument is this word, in any case.
bool mil_step_says(mil_step *step, mil_parameter_name name, const char *lower_case);
// For a string argument with one known meaning: ends the run if it is given as any other word.
void mil_step_expect_word(mil_step *step, mil_parameter_name name, const char *lower_case);
// Counted from the front.
uint32_t mil_step_axis(mil_step *step, mil_parameter_name name, uint32_t rank);
// A bit for each axis that `axes` names; all of them if it is absent.
uint64_t mil_step_axes(mil_step *step, uint32_t rank);
mil_ints mil_step_ints(mil_step *step, mil_parameter_name name);

static inline int64_t mil_step_int(mil_step *step, mil_parameter_name name) {
    return (int64_t)mil_step_number(step, name);
}

static inline bool mil_step_flag(mil_step *step, mil_parameter_name name) {
    return mil_step_number(step, name) != 0;
}

// Results. Each has its declared element type.

// The type that the shape function gives a result.
const mil_type *mil_step_result_type(const mil_step *step, uint32_t index);
// A tensor of that type, to be filled in.
mil_datum *mil_step_result(mil_step *step, uint32_t index) MIL_NEVER_NULL;
// The same for a shape that depends on the operands' elements.
mil_datum *mil_step_result_sized(mil_step *step, uint32_t index, const int64_t *dims,
                                 uint32_t rank) MIL_NEVER_NULL;
// Gives a result the elements of another tensor, without copying them.
void mil_step_result_sharing(mil_step *step, uint32_t index, mil_datum *tensor);
// Gives a variable a reference of its own to the datum, which must agree with its declaration.
void mil_step_assign(mil_step *step, const mil_variable *variable, mil_datum *datum);
// Takes the caller's reference, and releases it when the step ends.
mil_datum *mil_step_hold(mil_step *step, mil_datum *datum);
