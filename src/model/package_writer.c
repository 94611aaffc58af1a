#include "model/package_writer.h"

#include <errno.h>
#include <stdlib.h>

#include "base/limits.h"
#include "file/creation.h"
#include "file/file.h"
#include "file/path.h"
#include "file/replace_folder.h"
#include "model/packing/manifest.h"
#include "model/packing/model.h"

typedef struct {
    mil_arena *arena;
    const mil_packing *packing;
    const char *package; // the original's folder, if it is a package
    mil_folder_replacement folder;
    mil_creations made;
    mil_symbols left_out; // paths within the package
    const char *fault;
} writer;

// Places

static bool lies_in(const char *path, const char *folder) {
    size_t length = strlen(folder);
    return strncmp(path, folder, length) == 0 && (!path[length] || path[length] == '/');
}

static const char *cannot_write(mil_arena *arena, const char *output, const char *cause) {
    return mil_arena_printf(arena, "cannot write `%s`: %s", output, cause);
}

// Replacing a folder removes all that is in it. NULL if the input is not.
static const char *loss_of(mil_arena *arena, const mil_folder_replacement *folder,
                           const char *input) {
    char real[PATH_MAX];
    if (!input || !realpath(input, real) || !lies_in(real, folder->path))
        return NULL;
    return strcmp(real, folder->path) == 0
               ? "it is the input; name another output"
               : mil_arena_printf(arena, "it holds `%s`, which is an input; name another output",
                                  input);
}

static const char *plan_folder(mil_arena *arena, mil_folder_replacement *folder,
                               const mil_program *original, const char *output) {
    if (!mil_path_has_extension(output, ".mlpackage"))
        return "Core ML needs the name of a package to end in `.mlpackage`";
    int error = mil_folder_replacement_plan(folder, output, MIL_MANIFEST);
    if (error && !*folder->path)
        return mil_error_text(arena, error);
    char real[PATH_MAX];
    const char *loss = original->file ? loss_of(arena, folder, original->path) : NULL;
    if (!loss && original->file && realpath(original->path, real) && lies_in(folder->path, real))
        loss = "it lies in the input; name another output";
    for (const mil_program *stage = original; stage && !loss; stage = stage->next_stage)
        loss = loss_of(arena, folder, stage->file);
    if (loss || !error)
        return loss;
    return error == MIL_FILE_OF_OTHER_KIND ? "something other than a package is there"
                                           : mil_error_text(arena, error);
}

const char *mil_package_output_fault(mil_arena *arena, const mil_program *original,
                                     const char *output) {
    const char *cause =
        plan_folder(arena, MIL_NEW(arena, mil_folder_replacement, 1), original, output);
    return cause ? cannot_write(arena, output, cause) : NULL;
}

// Files. Each `name` is a path within the package. After a fault, no more is written.

static void fail(writer *w, const char *cause) {
    if (!w->fault && cause)
        w->fault = cannot_write(w->arena, w->packing->output, cause);
}

static void note_error(writer *w, int error) {
    fail(w, error ? mil_error_text(w->arena, error) : NULL);
}

static void note_read_error(writer *w, const char *path, int error) {
    if (error && !w->fault)
        w->fault = mil_arena_printf(w->arena, "cannot read `%s`: %s", path,
                                    mil_error_text(w->arena, error));
}

static bool is_cancelled(const writer *w) {
    return w->packing->is_cancelled && w->packing->is_cancelled();
}

static const char *new_path(const writer *w, const char *name) {
    return mil_path_join(w->arena, w->folder.temporary, name);
}

static void make_folder(writer *w, const char *name) {
    if (!w->fault)
        note_error(w, mil_create_folder(&w->made, new_path(w, name)));
}

typedef struct {
    writer *writer;
    const char *name;
    const mil_open_file *source;
} transfer;

static int read_unless_cancelled(const void *context, uint64_t offset, void *bytes, size_t length) {
    const transfer *job = context;
    return is_cancelled(job->writer) ? ECANCELED : mil_read_at(job->source, offset, bytes, length);
}

static void write_file(writer *w, const char *name, const mil_open_file *content) {
    mil_open_file watched = {content->size, -1, read_unless_cancelled,
                             &(transfer){w, name, content}};
    make_folder(w, mil_path_folder(w->arena, name));
    if (!w->fault)
        note_error(w, mil_create_copy(&w->made, new_path(w, name), &watched));
}

static void write_bytes(writer *w, const char *name, mil_text bytes) {
    mil_open_file content = mil_file_in_memory(bytes);
    write_file(w, name, &content);
}

static void copy_opened(void *context, const mil_open_file *source) {
    const transfer *job = context;
    write_file(job->writer, job->name, source);
}

static void copy_file(writer *w, const char *name, const char *source) {
    fail(w, loss_of(w->arena, &w->folder, source));
    note_read_error(w, source, mil_with_file(w->arena, source, copy_opened, &(transfer){w, name}));
}

// Copies all that the new package does not have yet. Links are followed, since a cache of
// downloads makes a link of every file.
static void copy_the_rest(writer *w, const char *folder, unsigned depth) {
    const char *from = folder ? mil_path_join(w->arena, w->package, folder) : w->package;
    mil_strings names = {0};
    note_read_error(w, from,
                    depth == MIL_MAX_NESTING ? ELOOP : mil_list_folder(w->arena, from, &names));
    for (size_t i = 0; i < names.count && !w->fault; i++) {
        const char *name =
            folder ? mil_path_join(w->arena, folder, names.items[i]) : names.items[i];
        const char *source = mil_path_join(w->arena, w->package, name);
        if (mil_is_folder(source)) {
            make_folder(w, name);
            copy_the_rest(w, name, depth + 1);
        } else if (!mil_symbol_find(&w->left_out, mil_text_of(name)) &&
                   !mil_is_file(new_path(w, name))) {
            copy_file(w, name, source);
        }
    }
}

// The package

static void write_weights(writer *w, const char *folder, const mil_packed_weights *weights) {
    for (size_t i = 0; i < weights->read.count; i++)
        fail(w, loss_of(w->arena, &w->folder, weights->read.items[i]));
    for (size_t i = 0; i < weights->files.count; i++) {
        const mil_packed_weight_file *file = &weights->files.items[i];
        const char *name = mil_path_join(w->arena, folder, file->name);
        mil_intern(&w->left_out, mil_text_of(name));
        if (file->content)
            write_file(w, name, file->content);
        else if (file->source && (mil_is_file(file->source) || !w->packing->may_lack_weights))
            copy_file(w, name, file->source);
    }
}

static void write_manifest(writer *w, const char *weights) {
    mil_text manifest = mil_new_manifest(w->arena, weights);
    if (w->package) {
        const char *path = mil_path_join(w->arena, w->package, MIL_MANIFEST);
        note_read_error(w, path, mil_read_file(w->arena, path, MIL_MAX_TEXT_BYTES, &manifest));
        if (weights && !w->fault)
            manifest = mil_manifest_with_weights(w->arena, manifest, weights);
    }
    write_bytes(w, MIL_MANIFEST, manifest);
}

static void write_contents(writer *w, const mil_packed_model *model) {
    mil_arena *arena = w->arena;
    const char *item = MIL_USUAL_MODEL; // as the manifest names it
    if (w->package)
        item = w->packing->original->file + strlen(mil_path_join(arena, w->package, "Data/"));
    const char *name = mil_path_join(arena, "Data", item);
    write_bytes(w, name, model->bytes);
    write_weights(w, mil_path_folder(arena, name), &model->weights);

    // coremltools opens an ML Program only with a folder of weights, even an empty one.
    bool lists_weights = !w->package;
    for (size_t i = 0; i < model->weights.files.count; i++)
        lists_weights |= model->weights.files.items[i].content != NULL;
    const char *weights = mil_arena_printf(arena, "%.*s" MIL_WEIGHTS_FOLDER,
                                           (int)(mil_path_name(item).data - item), item);
    if (lists_weights)
        make_folder(w, mil_path_join(arena, "Data", weights));
    write_manifest(w, lists_weights ? weights : NULL);
    if (w->package)
        copy_the_rest(w, NULL, 0);
}

static void write_package(void *context) {
    writer *w = context;
    const mil_program *original = w->packing->original;
    fail(w, plan_folder(w->arena, &w->folder, original, w->packing->output));
    if (w->fault)
        return;
    mil_packed_model model = mil_pack_model(w->arena, original, w->packing->revised);
    if (model.fault) {
        w->fault = mil_arena_printf(w->arena, "cannot make a package of `%s`: %s", original->path,
                                    model.fault);
        return;
    }
    note_error(w, mil_folder_replacement_open(&w->folder));
    if (!w->fault)
        write_contents(w, &model);
    if (!w->fault)
        note_error(w, is_cancelled(w) ? ECANCELED : mil_folder_replacement_commit(&w->folder));
}

const char *mil_write_package(mil_arena *arena, const mil_packing *packing) {
    const mil_program *original = packing->original;
    mil_arena *scratch = mil_arena_child(arena);
    writer *w = MIL_NEW(scratch, writer, 1);
    w->arena = w->made.arena = w->left_out.arena = scratch;
    w->packing = packing;
    w->package = original->description && mil_is_folder(original->path) ? original->path : NULL;
    bool had_memory = mil_arena_run(arena, write_package, w);
    mil_folder_replacement_discard(&w->folder);
    if (!had_memory)
        mil_arena_fail(arena);
    const char *fault = mil_arena_strdup(arena, w->fault);
    mil_arena_free(scratch);
    return fault;
}
