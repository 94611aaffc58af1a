#include "cli/inputs.h"

#include <fcntl.h>
#include <unistd.h>

#include "base/limits.h"
#include "cli/output.h"
#include "model/discover.h"
#include "model/encoding.h"
#include "model/file.h"
#include "model/load.h"
#include "report/full.h"

// `-`, and the pipes that a shell makes for <(…). Any other pipe might never be written to.
static int stream_for(const char *path) {
    if (strcmp(path, "-") == 0 || strcmp(path, "/dev/stdin") == 0)
        return dup(STDIN_FILENO);
    return mil_text_starts_with(mil_text_of(path), "/dev/fd/") ? open(path, O_RDONLY | O_CLOEXEC)
                                                               : -1;
}

mil_program *cli_load(const char *path) {
    int stream = stream_for(path);
    if (stream < 0)
        return mil_program_load(path);
    mil_program *program = mil_program_read(path, stream);
    close(stream);
    return program;
}

static void add_path(mil_arena *arena, const char *path, mil_strings *paths) {
    if (strcmp(path, "-") == 0)
        MIL_PUSH(arena, *paths, path);
    else
        mil_discover(arena, path, paths);
}

static bool add_listed_paths(mil_arena *arena, const char *list, mil_strings *paths) {
    mil_text bytes;
    int stream = stream_for(list);
    int error = stream < 0 ? mil_read_file(arena, list, MIL_MAX_TEXT_BYTES, &bytes)
                           : mil_read_stream(arena, stream, MIL_MAX_TEXT_BYTES, &bytes);
    if (stream >= 0)
        close(stream);
    if (error)
        return !cli_complain(arena, "cannot read `%s`: %s", list, mil_error_text(arena, error));
    mil_source text;
    if (!mil_decode_text(arena, bytes, &text) || strlen(text.text) != text.length)
        return !cli_complain(arena, "`%s` is not a text file with one path on each line", list);
    for (const char *line = text.text; *line; line += strspn(line, "\r\n")) {
        mil_text path = {line, strcspn(line, "\r\n")};
        line += path.length;
        const char *name = mil_arena_string(arena, path.data, path.length);
        path = mil_text_trim(path);
        // Spaces round a path are a slip, unless a file really has them.
        if (path.length && access(name, F_OK))
            name = mil_arena_string(arena, path.data, path.length);
        if (path.length)
            add_path(arena, name, paths);
    }
    return true;
}

bool cli_find_inputs(cli_call *call, mil_strings *paths) {
    for (size_t i = 0; i < call->operands.count; i++)
        add_path(call->arena, call->operands.items[i], paths);
    for (size_t i = 0; i < call->settings.count; i++)
        if (strcmp(call->settings.items[i].name, "files-from") == 0 &&
            !add_listed_paths(call->arena, call->settings.items[i].value, paths))
            return false;
    if (!paths->count && cli_value(call, "files-from"))
        cli_complain(call->arena, "`%s` lists no path", cli_value(call, "files-from"));
    else if (!paths->count)
        cli_complain(call->arena, "%s needs a path; see `milgate %s --help`", call->command->name,
                     call->command->name);
    return paths->count;
}

cli_status cli_report_unparsed(cli_call *call, const mil_program *program) {
    mil_options syntax_only = {.route = MIL_ROUTE_NONE};
    mil_options_set(&syntax_only, "no-weights", "true");
    mil_options_set(&syntax_only, "ignore", "mil/");
    mil_result *result = mil_check(program, &syntax_only);
    if (!result)
        mil_arena_fail(call->arena);
    mil_buffer out = {.arena = call->arena};
    mil_put_findings(&out, result, (mil_style){.color = call->color && isatty(STDERR_FILENO)});
    mil_write_all(STDERR_FILENO, mil_buffer_text(&out));
    cli_status status = result->verdict == MIL_UNREADABLE ? CLI_BAD_USAGE : CLI_FOUND_ERRORS;
    mil_result_free(result);
    return status;
}

mil_program *cli_load_whole(cli_call *call, cli_status *status) {
    if (call->operands.count != 1) {
        *status = cli_complain(call->arena, "%s takes one path; see `milgate %s --help`",
                               call->command->name, call->command->name);
        return NULL;
    }
    mil_program *program = cli_load(call->operands.items[0]);
    if (!program)
        mil_arena_fail(call->arena);
    const mil_program *unparsed = NULL;
    for (const mil_program *stage = program; stage && !unparsed; stage = stage->next_stage)
        if (!mil_program_is_whole(stage))
            unparsed = stage;
    if (!unparsed)
        return program;
    *status = cli_report_unparsed(call, unparsed);
    mil_program_free(program);
    return NULL;
}
