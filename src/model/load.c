#include "model/load.h"

#include <errno.h>

#include "base/limits.h"
#include "file/discover.h"
#include "file/file.h"
#include "file/path.h"
#include "model/bundle.h"
#include "model/input_rules.h"
#include "model/package.h"
#include "model/text.h"
#include "model/unreadable.h"
#include "parser/rules.h"

typedef struct {
    mil_program *program;
    mil_text text;
    int descriptor;
} loading;

// A copy or a download may have lost its folder's extension.
static bool is_package(mil_arena *arena, const char *folder) {
    return mil_path_has_extension(folder, ".mlpackage") ||
           (mil_is_file(mil_path_join(arena, folder, "Manifest.json")) &&
            mil_is_folder(mil_path_join(arena, folder, "Data")));
}

// What is said of "the file" must name it, if it is one of several in a folder.
static void name_inner_file(mil_program *program) {
    for (size_t i = 0; i < program->diagnostics.kept.count; i++) {
        mil_diagnostic *fault = program->diagnostics.kept.items[i];
        if (fault->rule == &mil_rule_input_not_mil)
            fault->message =
                mil_arena_printf(program->arena, "`%.*s`: %s",
                                 MIL_TEXT_ARGS(mil_path_name(program->file)), fault->message);
    }
}

static void report_core_ai(mil_program *program) {
    mil_help(mil_diagnose(&program->diagnostics, &mil_rule_input_no_program, (mil_span){0, 0},
                          "this is an .aimodel of Apple's Core AI, which holds no MIL"),
             "milgate reads Core ML's models: convert the source with "
             "`ct.convert(model, convert_to=\"mlprogram\")`");
}

static void load_folder(mil_program *program) {
    const char *folder = mil_model_folder(program->arena, program->path);
    if (is_package(program->arena, folder))
        mil_load_package(program, folder);
    else
        mil_load_bundle(program, folder);
    name_inner_file(program);
}

static void load_path(void *context) {
    mil_program *program = ((loading *)context)->program;
    const char *path = program->path;
    if (mil_is_core_ai_name(path) && (mil_is_folder(path) || mil_is_file(path)))
        report_core_ai(program);
    else if (mil_is_folder(path))
        load_folder(program);
    else if (mil_path_has_extension(path, ".mlmodel"))
        mil_load_model_file(program, path);
    else
        mil_load_text_file(program, path);
}

static void load_stream(void *context) {
    loading *job = context;
    mil_text bytes;
    int error = mil_read_stream(job->program->arena, job->descriptor, MIL_MAX_TEXT_BYTES, &bytes);
    if (error)
        mil_report_unreadable(job->program, job->program->path, error);
    else
        mil_load_text(job->program, bytes);
}

static void load_string(void *context) {
    loading *job = context;
    mil_program *program = job->program;
    if (job->text.length > MIL_MAX_TEXT_BYTES) {
        mil_report_unreadable(program, program->path, EFBIG);
        return;
    }
    program->model_path = mil_path_folder(program->arena, program->path);
    const char *copy = mil_arena_string(program->arena, job->text.data, job->text.length);
    mil_load_text(program, (mil_text){copy, job->text.length});
}

static void report_lack_of_memory(void *context) {
    mil_help(mil_diagnose(&((loading *)context)->program->diagnostics, &mil_rule_input_limit,
                          (mil_span){0, 0}, "there is not enough memory to check this program"),
             "allow several times the size of its text");
}

static mil_program *load(const char *path, void (*work)(void *), loading job) {
    job.program = mil_program_new(path);
    if (job.program && mil_arena_run(job.program->arena, work, &job))
        return job.program;
    mil_program_free(job.program);
    return NULL;
}

mil_program *mil_program_load(const char *path) {
    return load(path, load_path, (loading){0});
}

mil_program *mil_program_read(const char *path, int descriptor) {
    return load(path, load_stream, (loading){.descriptor = descriptor});
}

mil_program *mil_program_beyond_memory(const char *path) {
    return load(path, report_lack_of_memory, (loading){0});
}

mil_program *mil_program_parse(const char *path, const char *text, size_t length) {
    return load(path ? path : "<text>", load_string, (loading){.text = {text, length}});
}
