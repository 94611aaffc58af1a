// milgate ports
#include "base/limits.h"
#include "cli/inputs.h"
#include "cli/output.h"
#include "report/port_table.h"
#include "runtime/layouts.h"

static cli_status require_ports(mil_arena *arena, const mil_function *function) {
    if (!mil_has_typed_ports(function)) {
        cli_complain(arena, "an output is not defined; `milgate check` says where");
        return CLI_FOUND_ERRORS;
    }
    if (function->flexible && function->flexible->enumerated_count > MIL_MAX_SHAPES)
        return cli_complain(arena, "`%s` enumerates more than %d shapes", function->name->text,
                            MIL_MAX_SHAPES);
    return CLI_OK;
}

static cli_status run(cli_call *call) {
    static const char *const formats[] = {"text", "json", NULL};
    int format = cli_choice(call, "format", formats);
    cli_status status = CLI_BAD_USAGE;
    mil_program *program = format < 0 ? NULL : cli_load_whole(call, &status);
    if (!program)
        return status;
    status = CLI_OK;
    for (const mil_program *stage = program; stage; stage = stage->next_stage)
        for (size_t i = 0; !status && i < stage->functions.count; i++)
            status = require_ports(call->arena, &stage->functions.items[i]);
    mil_buffer out = {.arena = call->arena};
    if (!status)
        (format ? mil_put_ports_json : mil_put_ports_text)(&out, program);
    mil_program_free(program);
    cli_flush(&out);
    return status;
}

static const cli_flag flags[] = {
    {"format", "FORMAT", "text (the default) or json"},
    {0},
};

const cli_command cli_command_ports = {
    .name = "ports",
    .operands = "PATH",
    .summary = "list inputs and outputs as the host must lay them out",
    .details =
        "Lists each function's inputs and outputs as the host must lay them out on the direct\n"
        "route, in the order that Apple's compiler is expected to number them. A row is the\n"
        "last axis, and rows start at multiples of 64 bytes, unless a buffer's type states\n"
        "otherwise. A flexible function is listed at each enumerated shape, or at the default\n"
        "and the bounds of its ranges. In JSON those are under \"shapes\", and the function's own\n"
        "\"inputs\" and \"outputs\" are at the default.",
    .flags = flags,
    .help_order = 65,
    .run = run,
};
