// The outcome of verifying a program.
#pragma once

#include <milgate/verify.h>

#include "driver/result.h"

#define MIL_DEFAULT_TOLERANCE 0.02
enum { MIL_DEFAULT_STEPS = 4 };

// One function of one stage, at one shape.
typedef struct {
    const mil_function *function;
    mil_input_shapes shapes;
    const char *seeded; // the inputs that were made up, and as what; or NULL
    const char *model;  // what was simulated, in sentences
    size_t steps;       // that were taken; 0 without states
    size_t index;       // among the verification's
    size_t first_output, output_count;
    double error; // the greatest of its outputs'
    bool is_ok;
} mil_verified_run;

// A value that an op computes.
typedef struct {
    const mil_variable *variable;
    uint32_t line;
    double error;
    double peak;  // the greatest magnitude in the widened run, masks aside
    double limit; // the greatest that the target holds there; 0 unless it is fp16
    bool is_spoiled;
} mil_profile_point;

typedef struct {
    mil_result findings;
    MIL_VECTOR(mil_verified_run) runs;
    // The run that tells most: the first to fail, or else that with the greatest error.
    size_t shown;
    MIL_VECTOR(mil_profile_point) profile; // of its last step, in the order of the ops
} mil_verified_stage;

struct mil_verification {
    mil_arena *arena;
    mil_eval_status status;
    const char *error;
    double tolerance;
    const char *other_path; // or NULL
    MIL_VECTOR(mil_verified_stage) stages;
    MIL_VECTOR(mil_verified_output) outputs;
    mil_symbols names; // of those outputs
    size_t run_count;
    mil_strings omissions; // what was not verified, a sentence each
};

// A relative error for people: "0.412%", or "infinite".
const char *mil_error_percent(mil_arena *arena, double error);

// Adds a copy of the sentence, unless it is there.
void mil_note_omission(mil_verification *verification, const char *sentence);

bool mil_stage_is_ok(const mil_verified_stage *stage);
// Fills `points` with the fp16 values nearest to their limits, or farthest past them. Returns how
// many there are.
size_t mil_least_headroom(const mil_verified_stage *stage, const mil_profile_point **points,
                          size_t capacity);
size_t mil_count_past_limit(const mil_verified_stage *stage);
