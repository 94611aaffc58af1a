// libmilgate: mends a model, as `milgate check --fix` does, and says what that gained.
//
//     mil_mending *mending;
//     mil_mend_request request = {.options = options, .unsafe_fixes = true};
//     if (mil_mend(program, &request, &mending) || !mil_mending_write(mending, "Fast.mlpackage"))
//         puts(mil_mending_error(mending));
//     mil_mending_free(mending);
#ifndef MILGATE_MEND_H
#define MILGATE_MEND_H

#include <milgate/verify.h>

#ifdef __cplusplus
extern "C" {
#endif

// Zeroed, it asks for the defaults. Nothing in it need outlive the call.
typedef struct {
    const mil_options *options; // the findings of this check are mended
    bool unsafe_fixes;
    bool without_running; // quick; but no error is measured, and no fix rests on a measured range
    // As for mil_verify. Those left out are made up.
    const mil_array *inputs;
    size_t input_count;
    unsigned threads; // one for each core
} mil_mend_request;

typedef struct mil_mending mil_mending;

// Takes every stage of a pipeline, and changes no file. A status other than MIL_EVAL_OK means that
// nothing was mended: the program is unreadable, the inputs do not suit it, or memory ran out.
// Whatever it is, the caller frees *mending, which the program must outlive.
MIL_API mil_eval_status mil_mend(const mil_program *program, const mil_mend_request *request,
                                 mil_mending **mending);
// Why the last call on it failed; "" if none did.
MIL_API const char *mil_mending_error(const mil_mending *mending);
MIL_API void mil_mending_free(mil_mending *mending);

// The rest are for a mending whose status was MIL_EVAL_OK.

// The mended model

// Whether it passes the check.
MIL_API bool mil_mending_ok(const mil_mending *mending);
// To check, verify or evaluate. It is the original if nothing changed. Weights that rewrites made
// are in memory, and the rest are still read from the original's files.
MIL_API const mil_program *mil_mending_program(const mil_mending *mending);
// The extension decides the form: .mlpackage, .mlmodelc or .mil. A NULL path replaces the files of
// a text or a bundle. Nothing is left half-written.
MIL_API bool mil_mending_write(mil_mending *mending, const char *path);

// For a caller that keeps its text and weights in memory. The mending owns what this points to.
typedef struct {
    const char *text; // in UTF-8
    // If rewrites made weights: a file that the text names, as it spells it, and the file's new
    // content. Its old tensors keep their offsets. Otherwise NULL.
    const char *weights_path;
    const void *weights;
    size_t weights_size;
} mil_mended_text;

// Of the first stage.
MIL_API bool mil_mending_text(mil_mending *mending, mil_mended_text *text);

// Before and after

// A figure that is not known is negative. Those of plans are the worst of any function and target.
typedef struct {
    double eligible_percent, doubted_percent; // as in plan.h
    int64_t crossings;                        // on the route "coreml"
    uint64_t weight_bytes;                    // of the tensors in weight files
    double error; // of the simulated target, relative to the original widened to fp32
} mil_model_figures;

// If the text needed repairs to be valid, the first is of the repaired text.
MIL_API const mil_model_figures *mil_mending_before(const mil_mending *mending);
MIL_API const mil_model_figures *mil_mending_after(const mil_mending *mending);

// Some findings of one rule.
typedef struct {
    const char *rule;
    size_t count;
    const char *note;
} mil_mending_entry;

// Each of these gives NULL past the last.

// What was fixed. The note of an unsafe fix completes "it assumes that …"; a safe one has none.
MIL_API const mil_mending_entry *mil_mending_fixed(const mil_mending *mending, size_t index);
// What was not. The note says why.
MIL_API const mil_mending_entry *mil_mending_left(const mil_mending *mending, size_t index);
// What the code that calls the model must change, a sentence each.
MIL_API const char *mil_mending_interface_change(const mil_mending *mending, size_t index);
// What the figures rest on, and why any is missing, a sentence each.
MIL_API const char *mil_mending_note(const mil_mending *mending, size_t index);

// The before and after as "text" or "json", or the change of the text as "diff". The caller frees
// it. Also NULL for an unknown format.
MIL_API char *mil_mending_render(const mil_mending *mending, const char *format);

#ifdef __cplusplus
}
#endif

#endif
