// milgate fmt
#include "ast/formatter.h"
#include "cli/inputs.h"
#include "cli/output.h"
#include "cli/search.h"
#include "file/encoding.h"
#include "file/file.h"
#include "file/path.h"
#include "file/replace.h"
#include "file/scope.h"

static cli_status format_text(cli_call *call, const mil_program *program, mil_arena *arena) {
    const mil_source *source = &program->source;
    mil_buffer text = {.arena = arena}, out = {.arena = arena};
    mil_format_program(&text, program);
    bool changes =
        !mil_text_equal(mil_buffer_text(&text), (mil_text){source->text, source->length});
    if (cli_value(call, "check")) {
        if (!changes)
            return CLI_OK;
        mil_put(&out, "would reformat ");
        mil_put_printable(&out, mil_text_of(program->file ? program->file : program->path));
        mil_put_char(&out, '\n');
        cli_flush(&out);
        return CLI_FOUND_ERRORS;
    }
    if (!program->file) {
        cli_print_text(arena, mil_buffer_text(&text), source->encoding);
        return CLI_OK;
    }
    mil_encode_text(&out, mil_buffer_text(&text), source->encoding);
    mil_replaceable as_read = {.content = program->encoded};
    int error = changes ? mil_write_file(program->file, mil_buffer_text(&out), as_read) : 0;
    return error ? cli_complain(arena, "cannot write `%s`: %s", program->file,
                                mil_error_text(arena, error))
                 : CLI_OK;
}

static bool is_operand(mil_strings operands, const char *path) {
    for (size_t i = 0; i < operands.count; i++)
        if (operands.items[i] == path)
            return true;
    return false;
}

typedef struct {
    cli_call *call;
    mil_strings operands; // without the paths of --files-from
    mil_strings excluded;
    mil_scope scope;
} formatting;

static cli_status format_program(const formatting *job, const mil_program *program,
                                 const char *path) {
    cli_call *call = job->call;
    if (cli_is_excluded(job->excluded, program))
        return CLI_OK;
    // A package that a search came upon is passed over; one that was asked for is a mistake.
    if (program->origin == MIL_FROM_PROTOBUF)
        return is_operand(job->operands, path)
                   ? cli_complain(call->arena,
                                  "`%s` has no text to format; `milgate show` prints it as MIL",
                                  path)
                   : CLI_OK;
    if (program->file && mil_is_file(program->file) &&
        !mil_scope_holds(&job->scope, program->file)) {
        cli_complain(call->arena, "`%s` is left alone: a link leads out of the folder",
                     program->file);
        return CLI_OK;
    }
    if (!mil_program_is_whole(program))
        return cli_report_unparsed(call, program);
    mil_arena *scratch = mil_arena_child(call->arena);
    cli_status status = format_text(call, program, scratch);
    mil_arena_free(scratch);
    return status;
}

static cli_status run(cli_call *call) {
    formatting job = {call, call->operands, cli_excluded_patterns(call)};
    mil_strings paths = {0};
    if (!cli_find_inputs(call, &paths))
        return CLI_BAD_USAGE;
    job.scope = mil_scope_of(call->arena, call->operands);
    cli_status worst = CLI_OK;
    for (size_t i = 0; i < paths.count; i++) {
        if (cli_is_given(call, "force-exclude") &&
            cli_is_excluded_path(job.excluded, paths.items[i]))
            continue;
        mil_program *program = cli_load(paths.items[i]);
        if (!program)
            mil_arena_fail(call->arena);
        for (const mil_program *stage = program; stage; stage = stage->next_stage) {
            cli_status status = format_program(&job, stage, paths.items[i]);
            worst = status > worst ? status : worst;
        }
        mil_program_free(program);
    }
    return worst;
}

static const cli_flag flags[] = {
    {"check", NULL,
     "change nothing; name the files that would change, and exit 1 if there are any"},
    {"files-from", "FILE", "read paths from a file, one a line; - for stdin"},
    {"exclude", "LIST", "names that a search of a folder skips, such as build,'*.bad.mil'"},
    {"force-exclude", NULL, "skip what --exclude names even if it is given as a PATH"},
    {"config", "FILE", "use this in place of the nearest .milgaterc"},
    {"no-config", NULL, "read no .milgaterc"},
    {0},
};

const cli_command cli_command_fmt = {
    .name = "fmt",
    .operands = "PATH…",
    .summary = "lay text out as Apple's compiler does",
    .details =
        "Rewrites MIL text in Apple's layout. Only white space changes, and comments stay. A file\n"
        "with syntax errors is left untouched, and so is one that a link leads to outside the\n"
        "folders that are given. `-` filters stdin to stdout.",
    .flags = flags,
    .help_order = 50,
    .run = run,
};
