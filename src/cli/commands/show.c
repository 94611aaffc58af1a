// milgate show
#include "ast/printer.h"
#include "cli/inputs.h"
#include "cli/output.h"
#include "report/tree_json.h"

static void put_text(mil_buffer *out, const mil_program *program) {
    if (program->stage) {
        mil_put(out, "// stage ");
        mil_put_printable(out, mil_text_of(program->stage));
        mil_put_char(out, '\n');
    }
    mil_print_program(out, program);
}

static cli_status run(cli_call *call) {
    static const char *const formats[] = {"text", "json", NULL};
    static void (*const printers[])(mil_buffer *, const mil_program *) = {put_text,
                                                                          mil_put_tree_json};
    int format = cli_choice(call, "format", formats);
    cli_status status = CLI_BAD_USAGE;
    mil_program *program = format < 0 ? NULL : cli_load_whole(call, &status);
    if (!program)
        return status;
    mil_buffer out = {.arena = call->arena};
    for (const mil_program *stage = program; stage; stage = stage->next_stage) {
        printers[format](&out, stage);
        mil_put_char(&out, '\n');
        cli_flush(&out);
    }
    mil_program_free(program);
    return CLI_OK;
}

static const cli_flag flags[] = {
    {"format", "FORMAT", "text (the default), or json for the tree"},
    {0},
};

const cli_command cli_command_show = {
    .name = "show",
    .operands = "PATH",
    .summary = "print a program as Apple's compiler would write it",
    .details =
        "Prints a program as Apple's compiler would write it: names sorted, floats in\n"
        "hexadecimal, no comments. For a package, diagnostics refer to the lines of this text.",
    .flags = flags,
    .help_order = 60,
    .run = run,
};
