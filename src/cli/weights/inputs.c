#include "cli/weights/actions.h"

#include "check/weight_layout.h"
#include "cli/output.h"
#include "file/discover.h"
#include "file/path.h"
#include "model/unreadable.h"

cli_weights_kind cli_weights_kind_of(mil_arena *arena, const char *path) {
    static const char *const extensions[] = {".mil", ".mlmodel", ".mlpackage"};
    for (size_t i = 0; i < MIL_COUNT(extensions); i++)
        if (mil_path_has_extension(path, extensions[i]))
            return CLI_MODEL;
    if (strcmp(path, "-") == 0 || mil_is_bundle_name(path) || mil_is_core_ai_name(path) ||
        mil_is_file(mil_path_join(arena, path, "model.mil")) ||
        mil_is_file(mil_path_join(arena, path, "Manifest.json")))
        return CLI_MODEL;
    return mil_is_folder(path) || mil_path_has_extension(path, ".safetensors") ||
                   mil_path_has_extension(path, ".json")
               ? CLI_SAFETENSORS
               : CLI_WEIGHT_FILE;
}

const mil_checkpoint *cli_load_checkpoint(cli_call *call) {
    mil_checkpoint *checkpoint = MIL_NEW(call->arena, mil_checkpoint, 1);
    checkpoint->arena = call->arena;
    mil_checkpoint_load(checkpoint, call->operands.items[0]);
    if (!checkpoint->fault)
        return checkpoint;
    cli_complain(call->arena, "%s", checkpoint->fault);
    return NULL;
}

typedef struct {
    mil_program *program;
    uint64_t records;
} examination;

static void examine_open_file(void *context, const mil_open_file *file) {
    examination *job = context;
    mil_program *program = job->program;
    mil_weight_check check = {&program->diagnostics, program->arena, program->path, file};
    job->records = mil_check_weight_file(&check);
}

static void examine(void *context) {
    mil_program *program = ((examination *)context)->program;
    int error = mil_with_file(program->arena, program->path, examine_open_file, context);
    if (error)
        mil_report_unreadable(program, program->path, error);
}

mil_program *cli_examine_weight_file(cli_call *call, uint64_t *records) {
    examination job = {mil_program_new(call->operands.items[0])};
    if (!job.program || !mil_arena_run(job.program->arena, examine, &job))
        mil_arena_fail(call->arena);
    *records = job.records;
    return job.program;
}
