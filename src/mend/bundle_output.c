#include "mend/bundle_output.h"

#include "file/discover.h"
#include "file/file.h"
#include "file/folder_writer.h"
#include "file/path.h"
#include "mend/files.h"
#include "model/blob_data.h"

static const char WEIGHTS_PATH[] = "@model_path/weights/weight.bin";

typedef struct {
    const mil_program *original, *mended;
} writing;

static bool is_bundle(const mil_program *program) {
    return program->origin == MIL_FROM_TEXT && program->file && mil_is_folder(program->path);
}

// A pipeline's text is in the folder of each stage.
static const char *plan(mil_arena *arena, mil_folder_replacement *folder, const char *output) {
    int error = mil_folder_replacement_plan(folder, output, "model.mil");
    if (error == MIL_FILE_OF_OTHER_KIND)
        error = mil_folder_replacement_plan(folder, output, "model0/model.mil");
    return error ? mil_arena_printf(arena, "cannot write `%s`: %s", output,
                                    mil_error_text(arena, error))
                 : NULL;
}

const char *mil_bundle_output_fault(mil_arena *arena, const mil_program *original,
                                    const char *output) {
    if (!is_bundle(original) && (original->next_stage || original->foreign_stage))
        return "a pipeline of a package can be written only as a .mlpackage";
    return plan(arena, MIL_NEW(arena, mil_folder_replacement, 1), output);
}

// Where the text's path for its weights leads from its folder; NULL if that is out of it.
static const char *inner_name(const char *weights_path) {
    static const char prefix[] = "@model_path/";
    bool has_prefix = mil_text_starts_with(mil_text_of(weights_path), prefix);
    const char *name = weights_path + (has_prefix ? strlen(prefix) : 0);
    return mil_path_stays_inside(name) && !strchr(name, '\\') ? name : NULL;
}

static bool keeps_weights_inside(const mil_program *program) {
    for (size_t i = 0; i < program->blobs.count; i++)
        if (!inner_name(program->blobs.items[i]->path->text))
            return false;
    return true;
}

static void protect_weights(mil_arena *arena, mil_folder_writer *out, const mil_program *stage) {
    mil_blob_reader reader = {.arena = arena, .program = stage};
    mil_note_weight_versions(&reader);
    for (size_t i = 0; i < reader.files.count; i++)
        mil_folder_protect(out, reader.files.items[i]->path);
}

static const char *fill(const void *context, mil_arena *arena, mil_folder_writer *out) {
    const writing *job = context;
    const char *bundle =
        is_bundle(job->original) ? mil_model_folder(arena, job->original->path) : NULL;
    const mil_program *stage = job->original, *mended = job->mended;
    for (; stage; stage = stage->next_stage, mended = mended->next_stage) {
        mil_program_files files;
        const char *fault = bundle && keeps_weights_inside(stage)
                                ? mil_files_in_place(arena, stage, mended, &files)
                                : mil_files_of_copy(arena, mended, WEIGHTS_PATH, &files);
        if (fault)
            return fault;
        protect_weights(arena, out, stage);
        const char *name =
            bundle ? stage->file + strlen(mil_path_join(arena, bundle, "")) : "model.mil";
        mil_folder_add_bytes(out, name, mil_encoded_text(arena, mended, &files));
        if (files.weights)
            mil_folder_add_file(
                out,
                mil_path_join(arena, mil_path_folder(arena, name), inner_name(files.weights_path)),
                files.weights);
    }
    if (bundle)
        mil_folder_add_rest(out, bundle);
    return NULL;
}

const char *mil_write_bundle(mil_arena *arena, const mil_program *original,
                             const mil_program *mended, const char *output,
                             bool (*is_cancelled)(void)) {
    mil_folder_replacement *folder = MIL_NEW(arena, mil_folder_replacement, 1);
    const char *fault = plan(arena, folder, output);
    mil_folder_job job = {output, folder, is_cancelled, fill, &(writing){original, mended}};
    return fault ? fault : mil_write_folder(arena, &job);
}
