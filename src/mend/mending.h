// What stands behind <milgate/mend.h>, for the command and the reports.
#pragma once

#include "mend/search.h"

typedef MIL_VECTOR(mil_mending_entry) mil_mending_entries;

struct mil_mending {
    mil_arena *arena;
    mil_eval_status status;
    const char *error;
    mil_mend_subject subject; // its options and reference last only while it is mended
    mil_rewrite_choice choice;
    // Without it there are no figures: it was not run, and had only its text repaired.
    bool has_figures;
    bool has_inputs;
    bool may_lack_weights; // they were not to be opened
    const char *made_up;   // the inputs that were made up, and as what; or NULL
    mil_mending_entries fixed, left;
    mil_mending_entries refused; // those of `left` whose fixes would have made the model worse
    mil_strings notes;
};

// What the command may ask for besides the request.
typedef struct {
    bool adds_no_weights;     // to a text, since there is nowhere to write them
    bool skips_plain_figures; // those of a model that is neither run nor rewritten
    // May be NULL.
    bool (*leaves_alone)(const void *context, const mil_program *stage);
    const void *context;
} mil_mend_limits;

// As mil_mend.
mil_eval_status mil_mend_within(const mil_program *program, const mil_mend_request *request,
                                mil_mend_limits limits, mil_mending **mending);

static inline const mil_fixed_text *mil_mended_stage(const mil_mending *mending, size_t stage) {
    return &mending->choice.best.stages[stage];
}

// The output of floats that is farthest past the tolerance after mending; or NULL.
const mil_output_error *mil_output_still_wrong(const mil_mending *mending);

// Why a stage could not be read, or NULL.
const char *mil_fault_of_input(const mil_program *stage);
