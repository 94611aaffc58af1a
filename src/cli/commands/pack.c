// milgate pack
#include <unistd.h>

#include "cli/inputs.h"
#include "cli/interrupt.h"
#include "file/file.h"
#include "model/package_writer.h"
#include "report/full.h"

typedef struct {
    mil_arena *arena;
    mil_packing packing;
    const char *fault;
} job;

static void write_package(void *context) {
    job *work = context;
    work->fault = mil_write_package(work->arena, &work->packing);
}

// A package that came without its weights is copied without them.
static bool lacks_only_weights(const mil_result *result) {
    return result->program->description &&
           mil_diagnostics_count(&result->diagnostics, MIL_ERROR, "weights/missing") ==
               mil_diagnostics_count(&result->diagnostics, MIL_ERROR, "");
}

static cli_status require_valid(cli_call *call, const mil_program *stage, mil_packing *packing) {
    mil_options options = {.route = MIL_ROUTE_NONE, .no_weights = cli_is_given(call, "no-weights")};
    mil_result *result = mil_check(stage, &options);
    if (!result)
        mil_arena_fail(call->arena);
    cli_status status = CLI_OK;
    if (result->verdict != MIL_PASS && lacks_only_weights(result)) {
        if (!packing->may_lack_weights)
            cli_complain(call->arena, "warning: `%s` lacks a weight file, and so will its copy",
                         stage->path);
        packing->may_lack_weights = true;
    } else if (result->verdict != MIL_PASS) {
        mil_buffer out = {.arena = call->arena};
        mil_put_findings(&out, result, (mil_style){.color = call->color && isatty(STDERR_FILENO)});
        mil_write_all(STDERR_FILENO, mil_buffer_text(&out));
        cli_complain(call->arena, "`%s` is invalid, so it was not packed", stage->path);
        status = result->verdict == MIL_UNREADABLE ? CLI_BAD_USAGE : CLI_FOUND_ERRORS;
    }
    mil_result_free(result);
    return status;
}

static cli_status run(cli_call *call) {
    const char *output = cli_value(call, "output");
    if (!output)
        return cli_complain(call->arena, "pack needs --output NAME.mlpackage");
    cli_status status;
    mil_program *program = cli_load_whole(call, &status);
    if (!program)
        return status;
    job work = {call->arena,
                {.original = program,
                 .output = output,
                 .is_cancelled = cli_is_interrupted,
                 .may_lack_weights = cli_is_given(call, "no-weights")},
                mil_package_output_fault(call->arena, program, output)};
    status = CLI_OK;
    for (const mil_program *stage = program; stage && !status && !work.fault;
         stage = stage->next_stage)
        status = require_valid(call, stage, &work.packing);
    if (!status && !work.fault)
        cli_with_clean_up(call->arena, write_package, NULL, &work);
    mil_program_free(program);
    return work.fault ? cli_complain(call->arena, "%s", work.fault) : status;
}

static const cli_flag flags[] = {
    {"output", "PATH", "the package to write; its name ends in .mlpackage", 'o'},
    {"no-weights", NULL, "don't check the weight files, and leave out any that is missing"},
    {0},
};

const cli_command cli_command_pack = {
    .name = "pack",
    .operands = "PATH",
    .summary = "write a program as a package that Core ML can load",
    .details =
        "Writes text, a bundle or a package as a .mlpackage, with its weights. The program must "
        "be\n"
        "valid, and have ports that Core ML can describe. The package appears whole or not at\n"
        "all, and replaces only another package. `check` then says what Core ML will make of "
        "it:\n\n"
        "  milgate pack kernel.mil --output Kernel.mlpackage\n"
        "  milgate check Kernel.mlpackage",
    .flags = flags,
    .help_order = 62,
    .run = run,
};
