#include "model/package_writer.h"

#include <stdlib.h>

#include "base/limits.h"
#include "file/discover.h"
#include "file/file.h"
#include "file/folder_writer.h"
#include "file/path.h"
#include "model/packing/manifest.h"
#include "model/packing/model.h"

typedef struct {
    mil_arena *arena;
    const mil_packing *packing;
    const char *package; // the original's folder, if it is a package
    mil_folder_writer *out;
} writer;

static const char *plan_folder(mil_arena *arena, mil_folder_replacement *folder,
                               const mil_program *original, const char *output) {
    if (!mil_path_has_extension(output, ".mlpackage"))
        return "Core ML needs the name of a package to end in `.mlpackage`";
    int error = mil_folder_replacement_plan(folder, output, MIL_MANIFEST);
    if (error && !*folder->path)
        return mil_error_text(arena, error);
    char real[PATH_MAX];
    const char *input = original->file ? original->path : NULL;
    const char *loss = mil_loss_of_input(arena, folder, input);
    if (!loss && input && realpath(input, real) && mil_path_lies_in(folder->path, real))
        loss = "it lies in the input; name another output";
    for (const mil_program *stage = original; stage && !loss; stage = stage->next_stage)
        loss = mil_loss_of_input(arena, folder, stage->file);
    if (loss || !error)
        return loss;
    return error == MIL_FILE_OF_OTHER_KIND ? "something other than a package is there"
                                           : mil_error_text(arena, error);
}

static const char *plan(mil_arena *arena, mil_folder_replacement *folder,
                        const mil_program *original, const char *output) {
    const char *cause = plan_folder(arena, folder, original, output);
    return cause ? mil_arena_printf(arena, "cannot write `%s`: %s", output, cause) : NULL;
}

const char *mil_package_output_fault(mil_arena *arena, const mil_program *original,
                                     const char *output) {
    return plan(arena, MIL_NEW(arena, mil_folder_replacement, 1), original, output);
}

static void write_weights(const writer *w, const char *folder, const mil_packed_weights *weights) {
    for (size_t i = 0; i < weights->read.count; i++)
        mil_folder_protect(w->out, weights->read.items[i]);
    for (size_t i = 0; i < weights->files.count; i++) {
        const mil_packed_weight_file *file = &weights->files.items[i];
        const char *name = mil_path_join(w->arena, folder, file->name);
        mil_folder_leave_out(w->out, name);
        if (file->content)
            mil_folder_add_file(w->out, name, file->content);
        else if (file->source && (mil_is_file(file->source) || !w->packing->may_lack_weights))
            mil_folder_add_copy(w->out, name, file->source);
    }
}

static bool has_new_weights(const mil_packed_weights *weights) {
    for (size_t i = 0; i < weights->files.count; i++)
        if (weights->files.items[i].content)
            return true;
    return false;
}

// coremltools opens an ML Program only with a folder of weights, even an empty one.
static const char *write_manifest(const writer *w, const char *model_item) {
    mil_arena *arena = w->arena;
    const char *weights =
        mil_arena_printf(arena, "%.*s" MIL_WEIGHTS_FOLDER,
                         (int)(mil_path_name(model_item).data - model_item), model_item);
    mil_text manifest = mil_new_manifest(arena, weights);
    if (w->package) {
        const char *path = mil_path_join(arena, w->package, MIL_MANIFEST);
        int error = mil_read_file(arena, path, MIL_MAX_TEXT_BYTES, &manifest);
        if (error)
            return mil_arena_printf(arena, "cannot read `%s`: %s", path,
                                    mil_error_text(arena, error));
        manifest = mil_manifest_with_weights(arena, manifest, weights);
    }
    mil_folder_add_folder(w->out, mil_path_join(arena, "Data", weights));
    mil_folder_add_bytes(w->out, MIL_MANIFEST, manifest);
    return NULL;
}

static const char *fill(const void *context, mil_arena *arena, mil_folder_writer *out) {
    writer w = {arena, context, .out = out};
    const mil_program *original = w.packing->original;
    mil_packed_model model = mil_pack_model(arena, original, w.packing->revised);
    if (model.fault)
        return mil_arena_printf(arena, "cannot make a package of `%s`: %s", original->path,
                                model.fault);
    const char *item = MIL_USUAL_MODEL; // as the manifest names it
    if (original->description && mil_is_folder(original->path)) {
        w.package = mil_model_folder(arena, original->path);
        item = original->file + strlen(mil_path_join(arena, w.package, "Data/"));
    }
    const char *name = mil_path_join(arena, "Data", item);
    mil_folder_add_bytes(out, name, model.bytes);
    write_weights(&w, mil_path_folder(arena, name), &model.weights);
    const char *fault =
        !w.package || has_new_weights(&model.weights) ? write_manifest(&w, item) : NULL;
    if (w.package && !fault)
        mil_folder_add_rest(out, w.package);
    return fault;
}

const char *mil_write_package(mil_arena *arena, const mil_packing *packing) {
    mil_folder_replacement *folder = MIL_NEW(arena, mil_folder_replacement, 1);
    const char *fault = plan(arena, folder, packing->original, packing->output);
    mil_folder_job job = {packing->output, folder, packing->is_cancelled, fill, packing};
    return fault ? fault : mil_write_folder(arena, &job);
}
