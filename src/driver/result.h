// The outcome of checking one program.
#pragma once

#include "ast/program.h"
#include "driver/options.h"
#include "plan/plan.h"
#include "plan/unproven.h"

struct mil_pass {
    const mil_result *result;
};

struct mil_result {
    mil_arena *arena;
    const mil_program *program;
    mil_options options;
    mil_route route;             // the one taken
    mil_diagnostics diagnostics; // located, and in the order of the text
    mil_diagnostics silenced;    // by option, comment or baseline
    struct mil_silencer *silencer;
    struct mil_function_findings *by_function; // with options.with_index
    mil_verdict verdict;
    MIL_VECTOR(const mil_function_plan *) plans; // see driver/plans.h
    mil_unproven_ops unproven;                   // only for a pass
    const uint8_t *reliance; // as in mil_target; NULL without evidence of the user's
    mil_pass pass;
};

mil_verdict mil_verdict_of(const mil_diagnostics *diagnostics);

// Whether any of the user's records was consulted.
bool mil_result_rests_on_user(const mil_result *result);

// These two take a rule's id, or a family with its slash.
// Whether its findings depend on the chip: not the language, the weight files or Core ML.
bool mil_is_target_family(mil_text name);
// Whether the check looked for all of its findings, so that their absence means something.
bool mil_result_has_sought(const mil_result *result, mil_text name);

// What a check had to take on trust.
typedef struct {
    size_t ops;     // that have no known signature
    size_t weights; // whose files were not opened
} mil_unchecked;

mil_unchecked mil_result_unchecked(const mil_result *result);

// Whether it is a pass on a route that leads to the ANE, and so rests on the evidence.
static inline bool mil_passes_for_ane(const mil_result *result) {
    return result->verdict == MIL_PASS && result->route != MIL_ROUTE_NONE;
}

// Zero unless mil_passes_for_ane.
mil_unproven_count mil_result_unproven(const mil_result *result);
