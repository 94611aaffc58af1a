// milgate verify
#include <math.h>
#include <stdlib.h>
#include <unistd.h>

#include "cli/cpu/watchdog.h"
#include "cli/input_files.h"
#include "cli/inputs.h"
#include "cli/output.h"
#include "cli/progress.h"
#include "cli/tensors.h"
#include "cli/timeout.h"
#include "file/file.h"
#include "report/full.h"
#include "report/verify/formats.h"
#include "runtime/choice.h"
#include "verify/counterparts.h"

#define MOST_STEPS 1000000
#define QUIET_SECONDS 1.0
#define LOG_SECONDS 30.0

typedef struct {
    cli_call *call;
    mil_program *program, *other;
    mil_result *result;
    mil_verify_request request;
    mil_verification *verification;
    int format;
    double timeout, started_at, logged_at;
    cli_progress progress;
} verifying;

static bool read_positive(const cli_call *call, const char *name, double *number) {
    const char *value = cli_value(call, name);
    char *end = NULL;
    *number = value ? strtod(value, &end) : 0;
    return !value || (!*end && *number > 0 && isfinite(*number)) ||
           !cli_complain(call->arena, "--%s takes a positive number, not `%s`", name, value);
}

static bool read_settings(verifying *job) {
    cli_call *call = job->call;
    mil_verify_request *request = &job->request;
    *request = (mil_verify_request){&call->options, cli_value(call, "function"),
                                    .threads = call->jobs, .context = job};
    double steps;
    job->format = cli_is_given(call, "format")
                      ? cli_choice(call, "format", mil_verification_format_names)
                      : 0;
    if (job->format < 0 || !read_positive(call, "tolerance", &request->tolerance) ||
        !read_positive(call, "budget", &request->budget) || !read_positive(call, "steps", &steps) ||
        !cli_read_timeout(call, &job->timeout))
        return false;
    if (steps > MOST_STEPS || steps != floor(steps))
        return !cli_complain(call->arena, "--steps takes a whole number up to %d", MOST_STEPS);
    request->steps = (size_t)steps;
    call->options.no_weights = false;
    return true;
}

// What the ANE would refuse is for `check` to say.
static cli_status require_valid(verifying *job, const mil_program *program) {
    const mil_options options = {.route = MIL_ROUTE_NONE, .for_execution = true};
    mil_buffer out = {.arena = job->call->arena};
    for (; program; program = program->next_stage) {
        mil_result_free(job->result);
        if (!(job->result = mil_check(program, &options)))
            mil_arena_fail(out.arena);
        if (job->result->verdict == MIL_PASS)
            continue;
        mil_put_findings(&out, job->result,
                         (mil_style){.color = job->call->color && isatty(STDERR_FILENO)});
        mil_write_all(STDERR_FILENO, mil_buffer_text(&out));
        return job->result->verdict == MIL_UNREADABLE ? CLI_BAD_USAGE : CLI_FOUND_ERRORS;
    }
    return CLI_OK;
}

static cli_status load(verifying *job) {
    cli_status status;
    if (!(job->program = cli_load_whole(job->call, &status)))
        return status;
    if ((status = require_valid(job, job->program)))
        return status;
    const char *path = cli_value(job->call, "against");
    if (path && !(job->request.against = job->other = cli_load(path)))
        mil_arena_fail(job->call->arena);
    return require_valid(job, job->other) ? CLI_BAD_USAGE : CLI_OK;
}

// A mended model may take as digits the integers that its original is given. They must not be
// rounded to the type of its port first.
static bool takes_digits(const mil_program *program, const mil_program *other) {
    for (size_t f = 0; other && f < program->functions.count && f < other->functions.count; f++) {
        const mil_function *function = &program->functions.items[f];
        for (uint32_t i = 0; i < function->input_count; i++) {
            const mil_variable *whole =
                mil_input_named(&other->functions.items[f], function->inputs[i].name->text);
            if (whole && mil_is_in_digits(function->inputs[i].type, whole->type))
                return true;
        }
    }
    return false;
}

static bool read_arrays(verifying *job) {
    mil_verify_request *request = &job->request;
    cli_arrays inputs = {0}, expected = {0};
    const mil_program *reader = takes_digits(job->program, job->other) ? job->other : job->program;
    if (!cli_read_model_inputs(job->call, reader, request->function, &inputs) ||
        !cli_read_arrays(job->call, "expect", &expected))
        return false;
    request->inputs = inputs.items;
    request->input_count = inputs.count;
    request->expected = expected.items;
    request->expected_count = expected.count;
    return true;
}

// A terminal gets a line that is redrawn, and a log gets one now and then.
static void show_progress(void *context, const mil_verify_progress *at) {
    verifying *job = context;
    if (!at->op)
        cli_watchdog_reset();
    double now = cli_clock();
    size_t done = 100 * (at->step * at->op_count + at->op) / (at->step_count * at->op_count);
    if (now - job->started_at > QUIET_SECONDS)
        cli_progress_show(&job->progress, "verifying run %zu of %zu: %zu%%", at->run + 1,
                          at->run_count, done);
    if (job->progress.is_wanted || now - job->logged_at < LOG_SECONDS)
        return;
    job->logged_at = now;
    cli_complain(job->call->arena, "verifying run %zu of %zu: %zu%%", at->run + 1, at->run_count,
                 done);
}

static cli_status verify(verifying *job) {
    mil_buffer out = {.arena = job->call->arena};
    job->request.progress = show_progress;
    job->progress = cli_progress_start();
    job->started_at = job->logged_at = cli_clock();
    cli_watchdog_start(out.arena, job->timeout);
    cli_watchdog_resume();
    mil_eval_status status = mil_verify(job->program, &job->request, &job->verification);
    cli_watchdog_stop();
    cli_progress_clear(&job->progress);
    if (status)
        return cli_complain(out.arena, "%s", mil_verification_error(job->verification));
    mil_verification_formats[job->format](&out, job->verification,
                                          (mil_style){.color = job->call->color});
    cli_flush(&out);
    return mil_verification_ok(job->verification) ? CLI_OK : CLI_FOUND_ERRORS;
}

static cli_status run(cli_call *call) {
    verifying job = {call};
    cli_status status = read_settings(&job) ? load(&job) : CLI_BAD_USAGE;
    if (!status)
        status = read_arrays(&job) ? verify(&job) : CLI_BAD_USAGE;
    mil_verification_free(job.verification);
    mil_result_free(job.result);
    mil_program_free(job.other);
    mil_program_free(job.program);
    return status;
}

static const cli_flag flags[] = {
    {"input", "NAME=FILE", "a .npy, PNG or JPEG file for an input; the rest are made up", 'i'},
    {"expect", "NAME=FILE", "a .npy file to compare an output with too"},
    {"against", "PATH", "another model to compare with too, widened to fp32"},
    {"tolerance", "X", "the relative error that an output may have (default: 0.02)"},
    {"function", "NAME", "verify only this function"},
    {"steps", "N", "runs of a function with states (default: 4, or 1 with --expect)"},
    {"budget", "SECONDS", "run no further enumerated shapes after this long (default: 120)"},
    {"format", "FORMAT", "text (the default), json or html"},
    {"jobs", "N", "threads to use (default: all cores)", 'j'},
    {"timeout", "SECONDS", "how long one run may take (default: 300)"},
    {0},
};

static const cli_restriction restrictions[] = {
    {"ignore strict min-ane max-crossings no-weights", "",
     "is for `check`; verify takes any valid program"},
    CLI_ROUTE_RESTRICTION(""),
    {0},
};

const cli_command cli_command_verify = {
    .name = "verify",
    .operands = "PATH",
    .summary = "say whether a program's numbers survive fp16 and the ANE",
    .details = "Runs a program as the target would, and again widened to fp32, and names the\n"
               "first op at which the two part. It needs no Mac and no reference. The ANE is\n"
               "modelled, from what is measured of each chip's arithmetic.\n\n"
               "  milgate verify Model.mlpackage --target CHIP --input input_ids=ids.npy\n"
               "  milgate verify Small.mlpackage --against Model.mlpackage --format html\n\n"
               "Exits 1 if the numbers do not survive or the program is invalid, 2 for a wrong\n"
               "input or what the cpu cannot evaluate, and 5 for a timeout.",
    .flags = flags,
    .shared_flags = CLI_CHECK_OPTIONS,
    .restrictions = restrictions,
    .help_order = 86,
    .run = run,
};
