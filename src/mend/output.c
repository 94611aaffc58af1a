#include "mend/output.h"

#include "file/metadata.h"
#include "file/path.h"
#include "file/scope.h"
#include "mend/bundle_output.h"
#include "mend/files.h"
#include "mend/text_output.h"
#include "model/package_writer.h"
#include "runtime/gate.h"
#include "verify/prediction.h"

typedef enum { IN_PLACE, AS_TEXT, AS_BUNDLE, AS_PACKAGE, AS_NOTHING_KNOWN } form;

static form form_of(const mil_program *original, const char *output) {
    if (!output ||
        (original->origin == MIL_FROM_TEXT && original->file &&
         (mil_is_same_file(output, original->path) || mil_is_same_file(output, original->file))))
        return IN_PLACE;
    if (mil_path_has_extension(output, ".mil"))
        return AS_TEXT;
    if (mil_path_has_extension(output, ".mlmodelc"))
        return AS_BUNDLE;
    return mil_path_has_extension(output, ".mlpackage") ? AS_PACKAGE : AS_NOTHING_KNOWN;
}

static bool holds(mil_arena *arena, const char *folder, const char *path) {
    mil_scope scope = mil_scope_of(arena, (mil_strings){&folder, 1});
    return path && mil_is_folder(folder) && mil_scope_holds(&scope, path);
}

static const char *fault_in_place(const mil_program *original) {
    if (original->origin != MIL_FROM_TEXT)
        return "a package is not changed in place: name an output for its mended copy";
    return original->file ? NULL : "the text has no file to replace: name an output";
}

const char *mil_output_fault(mil_arena *arena, const mil_program *original, const char *output) {
    form chosen = form_of(original, output);
    if (chosen != IN_PLACE && (holds(arena, output, original->file) ||
                               holds(arena, original->path, mil_path_folder(arena, output))))
        return mil_arena_printf(arena, "cannot write `%s`: that would alter the original", output);
    switch (chosen) {
    case IN_PLACE: return fault_in_place(original);
    case AS_BUNDLE: return mil_bundle_output_fault(arena, original, output);
    case AS_PACKAGE: return mil_package_output_fault(arena, original, output);
    case AS_TEXT:
        if (original->next_stage || original->foreign_stage)
            return "a .mil file holds one program, and this model has several stages";
        return mil_is_folder(mil_path_folder(arena, output))
                   ? NULL
                   : mil_arena_printf(arena, "cannot write `%s`: there is no such folder", output);
    case AS_NOTHING_KNOWN: break;
    }
    return mil_arena_printf(
        arena, "the output must end in .mlpackage, .mlmodelc or .mil, and `%s` does not%s", output,
        mil_path_has_extension(output, ".mlmodel") ? "; Core ML keeps an ML Program in a .mlpackage"
                                                   : "");
}

static const char *write_in_place(mil_arena *arena, const mil_mending *mending) {
    const mil_program *stage = mending->subject.original, *mended = mil_mending_program(mending);
    const char *fault = NULL;
    for (size_t i = 0; !fault && stage; i++, stage = stage->next_stage, mended = mended->next_stage)
        if (mil_mended_stage(mending, i)->changes.count)
            fault = mil_write_in_place(arena, stage, mended);
    return fault;
}

static const char *write_package(mil_arena *arena, const mil_mending *mending, const char *output,
                                 bool (*is_cancelled)(void)) {
    const mil_program **revised = mil_list_stages(arena, mil_mending_program(mending));
    mil_options language = {MIL_ROUTE_NONE, .no_weights = mending->may_lack_weights,
                            .for_execution = !mending->may_lack_weights};
    for (size_t i = 0; i < mending->subject.stage_count; i++) {
        bool is_revised = mil_mended_stage(mending, i)->changes.count;
        const char *invalidity = mil_objection_to(arena, revised[i], &language);
        if (invalidity && (is_revised || revised[i]->origin == MIL_FROM_TEXT))
            return mil_arena_printf(arena, "cannot write `%s`: %s", output, invalidity);
        revised[i] = is_revised ? revised[i] : NULL;
    }
    return mil_write_package(arena, &(mil_packing){mending->subject.original, revised, output,
                                                   is_cancelled,
                                                   .may_lack_weights = mending->may_lack_weights});
}

const char *mil_write_mending(mil_arena *arena, const mil_mending *mending, const char *output,
                              bool (*is_cancelled)(void)) {
    const mil_program *original = mending->subject.original, *mended = mil_mending_program(mending);
    const char *fault = mil_output_fault(arena, original, output);
    if (fault)
        return fault;
    switch (form_of(original, output)) {
    case AS_TEXT:
        return mil_write_text_copy(arena, original, mended, output, mending->may_lack_weights);
    case AS_BUNDLE: return mil_write_bundle(arena, original, mended, output, is_cancelled);
    case AS_PACKAGE: return write_package(arena, mending, output, is_cancelled);
    default: return write_in_place(arena, mending);
    }
}

// The public calls

typedef struct {
    mil_mending *mending;
    mil_arena *arena;
    const char *output;
    mil_mended_text *text;
    const char *fault;
} call;

static void write_model(void *context) {
    call *job = context;
    job->arena = mil_arena_child(job->mending->arena);
    job->fault = mil_arena_strdup(job->mending->arena,
                                  mil_write_mending(job->arena, job->mending, job->output, NULL));
}

static void give_text(void *context) {
    call *job = context;
    mil_arena *arena = job->mending->arena;
    mil_program_files files;
    job->fault = mil_files_in_place(arena, job->mending->subject.original,
                                    mil_mending_program(job->mending), &files);
    if (job->fault)
        return;
    *job->text = (mil_mended_text){mil_arena_string(arena, files.text.data, files.text.length),
                                   files.weights_path};
    if (!files.weights)
        return;
    void *bytes = mil_arena_block_to_fill(arena, files.weights->size);
    if (mil_read_at(files.weights, 0, bytes, files.weights->size))
        job->fault = "the weights can no longer be read";
    job->text->weights = bytes;
    job->text->weights_size = files.weights->size;
}

static bool make_call(call job, void (*work)(void *context)) {
    if (!mil_arena_run(job.mending->arena, work, &job))
        job.fault = mil_mending_error(NULL);
    mil_arena_free(job.arena);
    job.mending->error = job.fault ? job.fault : "";
    return !job.fault;
}

bool mil_mending_write(mil_mending *mending, const char *path) {
    return make_call((call){mending, .output = path}, write_model);
}

bool mil_mending_text(mil_mending *mending, mil_mended_text *text) {
    return make_call((call){mending, .text = text}, give_text);
}
