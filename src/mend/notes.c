#include "mend/notes.h"

#include "ast/flexible.h"
#include "mend/losses.h"
#include "verify/verification.h"

static MIL_PRINTF(2, 3) void note(mil_mending *mending, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    const char *sentence = mil_arena_vprintf(mending->arena, format, arguments);
    va_end(arguments);
    MIL_PUSH(mending->arena, mending->notes, sentence);
}

static void note_wrong_outputs(mil_mending *mending) {
    const mil_output_error *wrong = mil_output_still_wrong(mending);
    const mil_output_error *integers = mil_worst_output(&mending->choice.best.figures, false);
    if (wrong)
        note(mending,
             "The numbers are still wrong: the error of `%s` is %s, and the tolerance is %s. "
             "`milgate verify` says where it arises.",
             wrong->name, mil_error_percent(mending->arena, wrong->error),
             mil_error_percent(mending->arena, MIL_DEFAULT_TOLERANCE));
    else if (integers && integers->error > MIL_DEFAULT_TOLERANCE)
        note(mending,
             "`%s` differs from the original's in fp32. `milgate verify` says whether a near tie "
             "explains that.",
             integers->name);
}

static void note_nans(mil_mending *mending) {
    const mil_reference_run *reference = mending->subject.reference;
    for (size_t i = 0; i < reference->outputs.count; i++) {
        if (reference->outputs.items[i].nans) {
            note(mending, "The original gives NaN in `%s` even in fp32, and that is not compared.",
                 reference->outputs.items[i].name);
            return;
        }
    }
}

// A run has its outputs in the order of the stages and their functions.
static void note_what_was_not_run(mil_mending *mending) {
    const mil_reference_run *reference = mending->subject.reference;
    const mil_function *first_left = NULL;
    size_t next = 0, left = 0;
    bool is_flexible = false;
    for (const mil_program *stage = mending->subject.repaired; stage; stage = stage->next_stage) {
        for (size_t i = 0; !mil_is_spare_program(stage) && i < stage->functions.count; i++) {
            const mil_function *function = &stage->functions.items[i];
            size_t start = next;
            while (next < reference->outputs.count &&
                   reference->outputs.items[next].function == function)
                next++;
            if (next > start)
                is_flexible |= mil_shape_cases_of(mending->arena, function->flexible).count > 1;
            else if (!left++)
                first_left = function;
        }
    }
    if (left > 1)
        note(mending, "`%s` and %zu more function%s were not run, so their error is not known.",
             first_left->name->text, left - 1, mil_plural(left - 1));
    else if (left)
        note(mending, "`%s` was not run, so its error is not known.", first_left->name->text);
    if (is_flexible)
        note(mending, "The model takes several shapes, and was run at one.");
}

static void note_error(mil_mending *mending, const char *why_not_run) {
    const mil_figures *before = &mending->choice.repaired.figures,
                      *after = &mending->choice.best.figures;
    const char *failure = why_not_run ? why_not_run : after->run_failure;
    if (failure) {
        note(mending, "The error was not measured: %s.", failure);
        return;
    }
    if (before->run_failure)
        note(mending, "The error before was not measured: %s.", before->run_failure);
    const char *made_up = mending->made_up;
    note(mending,
         "The error is that of the simulated target against the original in fp32, on %s%s.",
         !made_up              ? "the inputs given"
         : mending->has_inputs ? "the inputs given, and on made-up ones: "
                               : "made-up inputs: ",
         made_up ? made_up : "");
    if (made_up && !mil_output_still_wrong(mending))
        note(mending, "Real inputs may overflow where made-up ones do not.");
    note_nans(mending);
    note_what_was_not_run(mending);
}

void mil_write_notes(mil_mending *mending, const char *why_not_run) {
    const mil_rewrite_choice *choice = &mending->choice;
    note_wrong_outputs(mending);
    if (choice->repaired.revision)
        note(mending, "The figures before are those of the text with its mistakes repaired.");
    note_error(mending, why_not_run);
    const char *cost =
        mil_find_cost(mending->arena, &choice->repaired.figures, &choice->best.figures);
    if (cost)
        note(mending, "The fixes that are needed also %s.", cost);
}
