#include "mend/bundle_output.h"

#include <errno.h>

#include "base/limits.h"
#include "file/creation.h"
#include "file/file.h"
#include "file/path.h"
#include "file/replace_folder.h"
#include "mend/files.h"

static const char WEIGHTS_PATH[] = "@model_path/weights/weight.bin";

typedef struct {
    mil_arena *arena;
    const mil_program *original, *mended;
    mil_folder_replacement folder;
    mil_creations made;
    const char *fault;
    int error;
} writing;

static bool is_bundle(const mil_program *program) {
    return program->origin == MIL_FROM_TEXT && program->file && mil_is_folder(program->path);
}

// A pipeline's text is in the folder of each stage.
static int plan(mil_folder_replacement *folder, const char *output) {
    int error = mil_folder_replacement_plan(folder, output, "model.mil");
    return error == MIL_FILE_OF_OTHER_KIND
               ? mil_folder_replacement_plan(folder, output, "model0/model.mil")
               : error;
}

static const char *cannot_write(mil_arena *arena, const char *output, int error) {
    return error ? mil_arena_printf(arena, "cannot write `%s`: %s", output,
                                    mil_error_text(arena, error))
                 : NULL;
}

const char *mil_bundle_output_fault(mil_arena *arena, const mil_program *original,
                                    const char *output) {
    if (!is_bundle(original) && (original->next_stage || original->foreign_stage))
        return "a pipeline of a package can be written only as a .mlpackage";
    return cannot_write(arena, output, plan(MIL_NEW(arena, mil_folder_replacement, 1), output));
}

// A stage's own files are written first, and the copying then passes over them.
static void write_stage(writing *job, const char *name, const char *weights_name,
                        const mil_program *mended, const mil_program_files *files) {
    mil_arena *arena = job->arena;
    const char *file = mil_path_join(arena, job->folder.temporary, name);
    job->error = mil_create_folder(&job->made, mil_path_folder(arena, file));
    if (!job->error)
        job->error = mil_create_file(&job->made, file, mil_encoded_text(arena, mended, files));
    if (job->error || !files->weights)
        return;
    file = mil_path_join(arena, mil_path_folder(arena, file), weights_name);
    job->error = mil_create_folder(&job->made, mil_path_folder(arena, file));
    if (!job->error)
        job->error = mil_create_copy(&job->made, file, files->weights);
}

typedef struct {
    writing *job;
    const char *to;
} copying;

static void copy_file(void *context, const mil_open_file *file) {
    const copying *copy = context;
    int error = mil_create_copy(&copy->job->made, copy->to, file);
    copy->job->error = error == EEXIST ? 0 : error;
}

static void copy_rest(writing *job, const char *from, const char *to, unsigned depth) {
    mil_arena *arena = job->arena;
    mil_strings names = {0};
    job->error = depth == MIL_MAX_NESTING ? ELOOP : mil_list_folder(arena, from, &names);
    if (!job->error)
        job->error = mil_create_folder(&job->made, to);
    for (size_t i = 0; !job->error && i < names.count; i++) {
        const char *name = names.items[i], *source = mil_path_join(arena, from, name);
        copying copy = {job, mil_path_join(arena, to, name)};
        int error = 0;
        if (!mil_is_folder(source))
            error = mil_with_file(arena, source, copy_file, &copy);
        else if (strcmp(name, ".") != 0 && strcmp(name, "..") != 0)
            copy_rest(job, source, copy.to, depth + 1);
        job->error = error ? error : job->error;
    }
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

static void fill(void *context) {
    writing *job = context;
    mil_arena *arena = job->arena;
    bool copies = is_bundle(job->original);
    const mil_program *mended = job->mended;
    for (const mil_program *stage = job->original; stage; stage = stage->next_stage) {
        mil_program_files files;
        job->fault = copies && keeps_weights_inside(stage)
                         ? mil_files_in_place(arena, stage, mended, &files)
                         : mil_files_of_copy(arena, mended, WEIGHTS_PATH, &files);
        if (job->fault)
            return;
        const char *name = copies ? stage->file + strlen(stage->path) : "model.mil";
        write_stage(job, name + strspn(name, "/"),
                    files.weights ? inner_name(files.weights_path) : NULL, mended, &files);
        if (job->error)
            return;
        mended = mended->next_stage;
    }
    if (copies)
        copy_rest(job, job->original->path, job->folder.temporary, 0);
}

const char *mil_write_bundle(mil_arena *arena, const mil_program *original,
                             const mil_program *mended, const char *output) {
    writing *job = MIL_NEW(arena, writing, 1);
    *job = (writing){arena, original, mended, .made.arena = arena};
    int error = plan(&job->folder, output);
    if (error)
        return cannot_write(arena, output, error);
    job->error = mil_folder_replacement_open(&job->folder);
    bool had_memory = job->error || mil_arena_run(arena, fill, job);
    if (had_memory && !job->error && !job->fault)
        job->error = mil_folder_replacement_commit(&job->folder);
    mil_folder_replacement_discard(&job->folder);
    if (!had_memory)
        mil_arena_fail(arena);
    return job->fault ? job->fault : cannot_write(arena, output, job->error);
}
