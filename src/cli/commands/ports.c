// milgate ports
#include "cli/inputs.h"
#include "cli/output.h"
#include "report/port_table.h"

static bool has_untyped_output(const mil_program *program) {
    for (const mil_program *stage = program; stage; stage = stage->next_stage) {
        for (size_t f = 0; f < stage->functions.count; f++) {
            const mil_block *block = mil_function_block(&stage->functions.items[f]);
            for (uint32_t i = 0; i < block->output_count; i++)
                if (!mil_operand_type(&block->outputs[i]))
                    return true;
        }
    }
    return false;
}

static cli_status run(cli_call *call) {
    static const char *const formats[] = {"text", "json", NULL};
    int format = cli_choice(call, "format", formats);
    cli_status status = CLI_BAD_USAGE;
    mil_program *program = format < 0 ? NULL : cli_load_whole(call, &status);
    if (!program)
        return status;
    if (has_untyped_output(program)) {
        mil_program_free(program);
        cli_complain(call->arena, "an output is not defined; `milgate check` says where");
        return CLI_FOUND_ERRORS;
    }
    mil_buffer out = {.arena = call->arena};
    (format ? mil_put_ports_json : mil_put_ports_text)(&out, program);
    mil_program_free(program);
    cli_flush(&out);
    return CLI_OK;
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
        "last axis, and rows start at multiples of 64 bytes.",
    .flags = flags,
    .help_order = 65,
    .run = run,
};
