// What one version of a model is judged by.
#pragma once

#include <milgate/mend.h>

#include "driver/options.h"
#include "plan/plan.h"
#include "verify/reference.h"

// Of one function on one chip.
typedef struct {
    mil_share eligible;
    double work, refused_work;
    // All 0 on the direct route, where the ANE gets all or nothing.
    size_t crossings;
    double milliseconds;
    double cautious_milliseconds; // should the ops in doubt be refused
} mil_plan_summary;

typedef struct {
    const char *name;
    bool is_float;
    double error;
} mil_output_error;

typedef struct {
    mil_model_figures shown;
    MIL_VECTOR(mil_plan_summary) plans; // by stage, function and chip
    size_t errors, numeric_findings;    // of the check
    size_t unsafe_rewrites;

    // These need a run. Without one, the first is empty, the second negative and the third 0.
    MIL_VECTOR(mil_output_error) outputs; // those for which the reference has a finite number
    double float_error;                   // as `shown.error`, but 0 if no output is of floats
    double widened_error; // 0 also where the simulated outputs were near enough to prove it small
    const char *run_failure; // or NULL
} mil_figures;

// Checks each stage. The figures are in the arena.
mil_figures mil_check_figures(mil_arena *arena, const mil_program *model,
                              const mil_options *options);
// Adds those that need a run. The reference has run.
void mil_run_figures(mil_arena *arena, const mil_reference_run *reference, const mil_program *model,
                     mil_figures *figures);

// Of the outputs that are floats, or of the others, the first with the largest error; or NULL.
const mil_output_error *mil_worst_output(const mil_figures *figures, bool of_floats);
