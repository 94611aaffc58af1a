// milgate check
#include "cli/fixing.h"
#include "cli/input_files.h"
#include "cli/inputs.h"
#include "cli/measuring.h"
#include "cli/search.h"
#include "file/path.h"
#include "mend/mending.h"
#include "report/formats.h"

// With --input or --output, there is one model, and it is run.
typedef struct {
    cli_mend_settings *settings;
    const char *output;
    mil_program *program;
    bool is_done; // so the check can follow
} one_model;

// The output is mended for the route that it will take.
static void follow_output(mil_options *options, const char *output) {
    if (output && options->route == MIL_ROUTE_BY_INPUT)
        options->route =
            mil_path_has_extension(output, ".mlpackage") ? MIL_ROUTE_COREML : MIL_ROUTE_DIRECT;
}

static void take_one_model(void *context) {
    one_model *job = context;
    cli_mend_settings *settings = job->settings;
    cli_call *call = settings->call;
    for (const mil_program *stage = job->program; stage; stage = stage->next_stage) {
        if (mil_fault_of_input(stage)) {
            cli_report_unparsed(call, stage);
            return;
        }
    }
    cli_arrays inputs = {0};
    if (cli_value(call, "input") && !cli_read_model_inputs(call, job->program, NULL, &inputs))
        return;
    settings->request.inputs = inputs.items;
    settings->request.input_count = inputs.count;
    settings->request.without_running = false;
    follow_output(&call->options, job->output);
    if (cli_value(call, "diff"))
        job->is_done = true;
    else if (cli_value(call, "fix"))
        job->is_done = cli_mend_and_write(settings, job->program, job->output);
    else
        job->is_done =
            cli_measure(call, &settings->request, job->program, job->program, settings->extras);
}

// Leaves the path that is to be checked.
static bool run_one_model(cli_mend_settings *settings, mil_strings *paths) {
    cli_call *call = settings->call;
    one_model job = {settings, cli_value(call, "output")};
    if (paths->count != 1)
        return !cli_complain(call->arena, "--%s goes with one model, and %zu were found",
                             job.output ? "output" : "input", paths->count);
    if (!job.output && cli_names_stream(paths->items[0]))
        return !cli_complain(call->arena, "--input goes with stdin only if there is an --output");
    bool had_memory = (job.program = cli_load(paths->items[0])) &&
                      mil_arena_run(call->arena, take_one_model, &job);
    mil_program_free(job.program);
    if (!had_memory)
        mil_arena_fail(call->arena);
    paths->items[0] = job.output ? job.output : paths->items[0];
    return job.is_done;
}

static cli_status run(cli_call *call) {
    const mil_format *format = cli_chosen_format(call, mil_formats);
    cli_baseline baseline;
    mil_strings paths = {0};
    if (!format || !cli_baseline_open(call, &baseline) || !cli_find_inputs(call, &paths))
        return CLI_BAD_USAGE;
    call->options.with_fixes = format->shows_fixes;
    call->options.hides_repeats = format->hides_repeats;
    call->options.lists_inferred = cli_is_given(call, "list-inferred");

    cli_report_extras extras = {.mendings.arena = call->arena, .ending.arena = call->arena};
    cli_mend_settings settings = {call,
                                  format,
                                  {&call->options, cli_value(call, "unsafe-fixes"),
                                   .without_running = true, .threads = call->jobs},
                                  .extras = &extras};
    bool only_shows = cli_value(call, "diff"), fixes = cli_value(call, "fix");
    bool is_one_model = cli_value(call, "output") || cli_value(call, "input");
    if (only_shows || fixes) {
        settings.excluded = cli_excluded_patterns(call);
        settings.scope = mil_scope_of(call->arena, call->operands);
    }
    if (is_one_model && !run_one_model(&settings, &paths))
        return CLI_BAD_USAGE;
    cli_status fixed = CLI_OK;
    if ((only_shows || (fixes && !is_one_model)) && !cli_fix(&settings, &paths, &fixed))
        return fixed;
    cli_status checked = cli_check_and_report(call, paths, format, &baseline, &extras);
    return fixed == CLI_BAD_USAGE ? fixed : checked;
}

static const cli_flag flags[] = {
    {"format", "FORMAT", "full (the default), concise, json, sarif, github, junit or passed"},
    {"list-inferred", NULL, "name the ops of a pass that are only inferred to be accepted"},
    {"baseline", "FILE", "accept the findings that the file lists, and fail only on new ones"},
    {"write-baseline", "FILE", "accept today's findings, and list them in the file"},
    {"no-baseline", NULL, "use no baseline, whatever .milgaterc says"},
    {"fix", NULL, "apply the safe fixes, then check; with -, print the text and report on stderr"},
    {"diff", NULL, "only show what --fix would change, and exit 1 if it would"},
    {"unsafe-fixes", NULL, "with --fix or --diff: also guesses, and changes to the interface"},
    {"output", "PATH",
     "with --fix: write the mended model there, as a .mlpackage, .mlmodelc or .mil", 'o'},
    {"input", "NAME=FILE",
     "run the model on a .npy, PNG or JPEG file, and use the ranges of its values", 'i'},
    {0},
};

static const cli_restriction restrictions[] = {
    CLI_ROUTE_RESTRICTION(""),
    {"list-inferred", "route=none", "has no effect on the route `none`, which has no target"},
    {"unsafe-fixes", "!fix !diff", "goes with --fix or --diff"},
    {"output", "!fix", "goes with --fix"},
    {"input", "no-weights", "does not go with --no-weights, since the model is run"},
    {"format list-inferred baseline write-baseline output", "diff",
     "does not go with --diff, which only prints a patch"},
    {0},
};

const cli_command cli_command_check = {
    .name = "check",
    .operands = "PATH…",
    .summary = "say what is wrong with programs, and what the ANE will refuse",
    .details =
        "Says what is wrong with programs, and what the ANE will refuse. A PATH is a .mil file,\n"
        "a .mlmodelc, a .mlpackage, a .mlmodel, a folder to search, or - for stdin.\n\n"
        "  milgate check kernel.mil --fix\n"
        "  milgate check Model.mlpackage --target CHIP --fix --unsafe-fixes --output "
        "Fast.mlpackage\n\n"
        "Exits 0 if all pass, 1 if errors are found, and 2 if an input is unreadable.",
    .flags = flags,
    .shared_flags = CLI_CHECK_OPTIONS | CLI_MANY_PATHS,
    .restrictions = restrictions,
    .help_order = 10,
    .run = run,
};
