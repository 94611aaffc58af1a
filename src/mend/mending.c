#include "mend/mending.h"

#include <stdlib.h>

#include "verify/verification.h"

const char *mil_mending_error(const mil_mending *mending) {
    return mending ? mending->error : "out of memory";
}

void mil_mending_free(mil_mending *mending) {
    if (!mending)
        return;
    mil_discard_candidate(&mending->choice.trial);
    mil_discard_candidate(&mending->choice.all);
    mil_discard_candidate(&mending->choice.best);
    mil_discard_candidate(&mending->choice.repaired);
    mil_arena_free(mending->arena);
    free(mending);
}

const char *mil_fault_of_input(const mil_program *stage) {
    for (size_t i = 0; i < stage->diagnostics.kept.count; i++) {
        const mil_diagnostic *fault = stage->diagnostics.kept.items[i];
        if (fault->severity == MIL_ERROR && mil_rule_in_family(fault->rule, "input/"))
            return fault->message;
    }
    return NULL;
}

bool mil_mending_ok(const mil_mending *mending) {
    for (size_t stage = 0; stage < mending->subject.stage_count; stage++)
        if (!mil_mended_stage(mending, stage)->is_ok)
            return false;
    return true;
}

const mil_output_error *mil_output_still_wrong(const mil_mending *mending) {
    const mil_output_error *worst = mil_worst_output(&mending->choice.best.figures, true);
    return worst && worst->error > MIL_DEFAULT_TOLERANCE ? worst : NULL;
}

const mil_program *mil_mending_program(const mil_mending *mending) {
    return mil_candidate_model(&mending->subject, &mending->choice.best);
}

const mil_model_figures *mil_mending_before(const mil_mending *mending) {
    return &mending->choice.repaired.figures.shown;
}

const mil_model_figures *mil_mending_after(const mil_mending *mending) {
    return &mending->choice.best.figures.shown;
}

const mil_mending_entry *mil_mending_fixed(const mil_mending *mending, size_t index) {
    return index < mending->fixed.count ? &mending->fixed.items[index] : NULL;
}

const mil_mending_entry *mil_mending_left(const mil_mending *mending, size_t index) {
    return index < mending->left.count ? &mending->left.items[index] : NULL;
}

const char *mil_mending_interface_change(const mil_mending *mending, size_t index) {
    const mil_strings *changes = &mending->choice.best.interface.changes;
    return index < changes->count ? changes->items[index] : NULL;
}

const char *mil_mending_note(const mil_mending *mending, size_t index) {
    return index < mending->notes.count ? mending->notes.items[index] : NULL;
}
