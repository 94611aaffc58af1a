#include "cli/inputs.h"

#include <fcntl.h>
#include <unistd.h>

#include "base/limits.h"
#include "cli/output.h"
#include "cli/search.h"
#include "file/file.h"
#include "model/load.h"
#include "model/path_list.h"
#include "report/full.h"

static bool names_stdin(const char *path) {
    return strcmp(path, "-") == 0 || strcmp(path, "/dev/stdin") == 0;
}

bool cli_names_stream(const char *path) {
    return names_stdin(path) || mil_text_starts_with(mil_text_of(path), "/dev/fd/");
}

static int stream_for(const char *path) {
    if (!cli_names_stream(path))
        return -1;
    return names_stdin(path) ? dup(STDIN_FILENO) : open(path, O_RDONLY | O_CLOEXEC);
}

mil_program *cli_load(const char *path) {
    int stream = stream_for(path);
    if (stream < 0)
        return mil_program_load(path);
    mil_program *program = mil_program_read(path, stream);
    close(stream);
    return program;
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
    const char *fault = mil_parse_path_list(arena, bytes, paths);
    if (fault)
        cli_complain(arena, "`%s` should list one path on each line, but %s", list, fault);
    return !fault;
}

static bool gather_named_paths(cli_call *call) {
    mil_strings operands = call->operands, *named = &call->operands;
    *named = (mil_strings){0};
    for (size_t i = 0; i < operands.count; i++)
        MIL_PUSH(call->arena, *named, operands.items[i]);
    size_t stdin_uses = 0;
    for (size_t i = 0; i < call->settings.count; i++) {
        cli_setting setting = call->settings.items[i];
        if (strcmp(setting.name, "files-from") != 0)
            continue;
        stdin_uses += strcmp(setting.value, "-") == 0;
        if (!add_listed_paths(call->arena, setting.value, named))
            return false;
    }
    for (size_t i = 0; i < named->count; i++)
        stdin_uses += strcmp(named->items[i], "-") == 0;
    if (stdin_uses > 1)
        return !cli_complain(call->arena, "`-` is given twice, and stdin can be read only once");
    if (!named->count && cli_value(call, "files-from"))
        cli_complain(call->arena, "`%s` lists no path", cli_value(call, "files-from"));
    else if (!named->count)
        cli_complain(call->arena, "%s needs a path; see `milgate %s --help`", call->command->name,
                     call->command->name);
    return named->count;
}

// A Core AI model among programs fails nothing. Where there is nothing else, loading it says why.
static void add_programs(cli_call *call, mil_strings found, mil_strings *paths) {
    bool has_program = false;
    for (size_t i = 0; i < found.count; i++)
        has_program |= !mil_is_core_ai_name(found.items[i]);
    for (size_t i = 0; i < found.count; i++) {
        if (has_program && mil_is_core_ai_name(found.items[i]))
            cli_complain(call->arena, "passed over `%s`: a model of Core AI holds no MIL",
                         found.items[i]);
        else
            MIL_PUSH(call->arena, *paths, found.items[i]);
    }
}

static void add_folder(cli_call *call, const char *folder, mil_strings *paths,
                       mil_unlisted_folders *unlisted) {
    size_t before = paths->count;
    mil_found found = cli_search(call, folder);
    add_programs(call, found.programs, paths);
    for (size_t i = 0; i < found.unlisted.count; i++) {
        if (unlisted)
            MIL_PUSH(call->arena, *unlisted, found.unlisted.items[i]);
        else
            MIL_PUSH(call->arena, *paths, found.unlisted.items[i].path);
    }
    if (paths->count == before)
        MIL_PUSH(call->arena, *paths, folder);
}

static bool find_paths(cli_call *call, mil_strings *paths, mil_unlisted_folders *unlisted) {
    if (!gather_named_paths(call))
        return false;
    for (size_t i = 0; i < call->operands.count; i++) {
        const char *path = call->operands.items[i];
        if (strcmp(path, "-") != 0 && mil_is_plain_folder(path))
            add_folder(call, path, paths, unlisted);
        else
            MIL_PUSH(call->arena, *paths, path);
    }
    return true;
}

bool cli_find_inputs(cli_call *call, mil_strings *paths) {
    return find_paths(call, paths, NULL);
}

bool cli_find_corpus(cli_call *call, mil_strings *paths, mil_unlisted_folders *unlisted) {
    if (!find_paths(call, paths, unlisted))
        return false;
    mil_drop_repeated_programs(call->arena, paths);
    if (unlisted->count)
        cli_complain(call->arena, "%zu folder%s could not be searched, %s `%s`: %s",
                     unlisted->count, mil_plural(unlisted->count),
                     unlisted->count > 1 ? "such as" : "namely", unlisted->items[0].path,
                     mil_error_text(call->arena, unlisted->items[0].error));
    return true;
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
