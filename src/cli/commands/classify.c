// milgate classify
#include "cli/apple/session.h"
#include "cli/batch.h"
#include "cli/classify/filter.h"
#include "cli/inputs.h"
#include "cli/output.h"
#include "cli/program_work.h"
#include "cli/progress.h"
#include "file/discover.h"
#include "model/path_list.h"
#include "report/survey/survey.h"

typedef struct {
    mil_options options;
    mil_row_options row_options;
    cli_filter filter;
    mil_strings paths;
    cli_apple *apple; // NULL without --compile
    // Touched only on delivery.
    mil_survey survey;
    cli_progress progress;
} classifying;

static void ask_apple(cli_apple *apple, const mil_result *result, mil_row *row, mil_arena *arena) {
    const mil_pass *pass = mil_result_pass(result);
    row->apple = "not sent";
    if (!pass)
        return;
    mil_outcome outcome = cli_apple_compile(apple, pass, arena);
    row->apple = cli_apple_word(outcome.status);
    if (outcome.status)
        row->apple_message = mil_outcome_text(&outcome);
}

// The filter chooses programs; the rows of a program's functions come and go with it.
static void classify_program(const classifying *job, const mil_program *program, mil_rows *rows,
                             mil_arena *arena) {
    mil_result *result = mil_check(program, &job->options);
    if (!result)
        mil_arena_fail(arena);
    size_t first = rows->count;
    mil_add_rows(arena, rows, result, job->row_options);
    if (!cli_filter_admits(&job->filter, &rows->items[first]))
        rows->count = first;
    else if (job->apple)
        ask_apple(job->apple, result, &rows->items[first], arena);
    mil_result_free(result);
}

static void *classify_stages(const void *job, const mil_program *program, mil_arena *arena) {
    mil_rows *rows = MIL_NEW(arena, mil_rows, 1);
    for (const mil_program *stage = program; stage; stage = stage->next_stage)
        classify_program(job, stage, rows, arena);
    return rows;
}

static void *classify_path(void *context, size_t index, mil_arena *arena) {
    const classifying *job = context;
    return cli_work_on_program(
        (cli_program_work){job->paths.items[index], cli_load, classify_stages, job}, arena);
}

static void deliver(void *context, size_t index, void *product, mil_arena *arena) {
    (void)arena;
    classifying *job = context;
    const mil_rows *rows = product;
    mil_survey *survey = &job->survey;
    for (size_t i = 0; i < rows->count; i++)
        MIL_PUSH(survey->arena, survey->rows, mil_row_copy(survey->arena, &rows->items[i]));
    cli_progress_show(&job->progress, "classifying: %zu of %zu", index + 1, job->paths.count);
}

// The stages of a pipeline share one path.
static void put_paths(mil_buffer *out, const mil_survey *survey, mil_style style) {
    (void)style;
    const mil_row *rows = survey->rows.items;
    for (size_t i = 0; i < survey->rows.count; i++)
        if (!i || strcmp(rows[i].path, rows[i - 1].path) != 0)
            mil_put_listed_path(out, rows[i].path);
}

typedef void printer(mil_buffer *out, const mil_survey *survey, mil_style style);

static printer *chosen_printer(const cli_call *call) {
    static const char *const names[] = {"table", "json", "csv", "markdown", "html", NULL};
    static printer *const printers[] = {mil_put_survey_table, mil_put_survey_json,
                                        mil_put_survey_csv, mil_put_survey_markdown,
                                        mil_put_survey_html};
    int choice = cli_choice(call, "format", names);
    return choice < 0 ? NULL : cli_value(call, "paths") ? put_paths : printers[choice];
}

static cli_status open_apple(cli_call *call, classifying *job) {
    if (!cli_value(call, "compile"))
        return CLI_OK;
    job->apple = MIL_NEW(call->arena, cli_apple, 1);
    if (!cli_apple_open(call, job->apple))
        return CLI_BAD_USAGE;
    if (job->apple->host.status)
        cli_complain(call->arena, "--compile: %s", job->apple->host.message);
    return cli_apple_status(job->apple->host.status);
}

static void classify_all(const cli_call *call, classifying *job) {
    job->options = call->options;
    job->options.hides_repeats = true;
    job->options.with_plans = !cli_value(call, "paths");
    job->options.with_index = job->row_options.with_functions;
    // A session with Apple's side serves one thread.
    unsigned threads = job->apple ? 1 : call->jobs;
    bool had_memory = cli_run_batch(
        &(cli_batch){job->paths.count, threads, job, classify_path, deliver, call->arena});
    cli_progress_clear(&job->progress);
    if (!had_memory)
        mil_arena_fail(call->arena);
    job->survey.has_functions = job->row_options.with_functions;
    job->survey.has_apple = job->apple;
    mil_survey_set_targets(&job->survey, &job->options);
    mil_survey_sum(&job->survey);
}

// The table has only the rule, which would not say what these are.
static void name_core_ai_models(mil_arena *arena, const mil_survey *survey) {
    for (size_t i = 0; i < survey->rows.count; i++) {
        const mil_row *row = &survey->rows.items[i];
        if (row->reason && mil_is_core_ai_name(row->path))
            cli_complain(arena, "`%s`: %s", row->path, row->reason);
    }
}

static cli_status run(cli_call *call) {
    printer *print = chosen_printer(call);
    classifying job = {
        .row_options = {cli_value(call, "functions"), print == mil_put_survey_html},
        .survey.arena = call->arena,
        .progress = cli_progress_start(),
    };
    if (!print || !cli_read_filter(call, &job.filter))
        return CLI_BAD_USAGE;
    cli_status status = open_apple(call, &job);
    if (status)
        return status;
    if (!cli_find_corpus(call, &job.paths, &job.survey.unlisted))
        return CLI_BAD_USAGE;
    classify_all(call, &job);
    if (print == mil_put_survey_table)
        name_core_ai_models(call->arena, &job.survey);
    mil_buffer out = {.arena = call->arena};
    print(&out, &job.survey, (mil_style){.color = call->color});
    cli_flush(&out);
    return CLI_OK;
}

static const cli_flag flags[] = {
    {"format", "FORMAT", "table (the default), json, csv, markdown or html"},
    {"paths", NULL, "print bare paths, one a line, as --files-from reads them"},
    {"functions", NULL, "add a row for each function"},
    {"verdict", "LIST", "only programs with one of these: pass, blocked, invalid, unreadable"},
    {"blocker", "LIST", "only programs with an error under one of these rules or families"},
    {"feature", "LIST",
     "only programs with one of these: multi-function, enumerated-shapes, ranges, state, "
     "pixel-buffer, tensor-buffer, control-flow, quantisation"},
    {"op", "LIST", "only programs that use one of these ops, such as conv or 'scatter*'"},
    {"compile", NULL, "on a Mac: send what passes to Apple's compiler, and add its answer"},
    CLI_OFFLINE_FLAG,
    CLI_TIMEOUT_FLAG,
    {0},
};

static const cli_restriction restrictions[] = {
    CLI_ROUTE_RESTRICTION("!compile"),
    {"format functions compile", "paths", "does not go with --paths, which prints nothing else"},
    {"offline timeout", "!compile", "goes with --compile"},
    {"strict", "!compile", "changes no verdict; it goes with --compile, to send fewer programs"},
    {0},
};

const cli_command cli_command_classify = {
    .name = "classify",
    .operands = "PATH…",
    .summary = "sort a corpus by verdict, blocker, feature and op",
    .details =
        "Gives a row for each program under the paths, then totals. The verdicts are those of\n"
        "`check`, and ops that milgate does not know are counted by name. Exits 0 whatever the\n"
        "verdicts.\n\n"
        "  milgate classify /System/Library --format html > system.html\n"
        "  milgate classify models --verdict pass --op conv --paths",
    .flags = flags,
    .shared_flags = CLI_CHECK_OPTIONS | CLI_MANY_PATHS,
    .restrictions = restrictions,
    .help_order = 20,
    .run = run,
};
