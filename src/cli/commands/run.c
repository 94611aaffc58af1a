// milgate run
#include <stdlib.h>
#include <unistd.h>

#include "ane/signature.h"
#include "ast/printer.h"
#include "cli/apple/session.h"
#include "cli/inputs.h"
#include "cli/output.h"
#include "model/file.h"
#include "report/full.h"

enum { MOST_REPEATS = 1000000 };

typedef struct running running;

// Where a function runs.
typedef struct {
    const char *name;
    // Reads the device's own flags, and sets the options of the check. False for wrong usage.
    bool (*prepare)(running *job);
    // Fills in the run's outputs and times, or reports why not.
    cli_status (*execute)(running *job);
} device;

struct running {
    cli_call *call;
    const device *device;
    cli_apple apple;
    mil_program *program;
    mil_result *result;
    const mil_function *function;
    cli_run run;
};

static bool prepare_ane(running *job) {
    return cli_apple_open(job->call, &job->apple);
}

static cli_status execute_on_ane(running *job) {
    mil_buffer out = {.arena = job->call->arena};
    mil_outcome outcome =
        cli_apple_run(&job->apple, mil_result_pass(job->result), &job->run, out.arena);
    if (outcome.status) {
        cli_put_apple_failure(&out, &outcome, job->result);
        mil_write_all(STDERR_FILENO, mil_buffer_text(&out));
    }
    return cli_apple_status(outcome.status);
}

// The default comes first.
static const device devices[] = {
    {"ane", prepare_ane, execute_on_ane},
};

static bool choose_device(running *job) {
    const char *names[MIL_COUNT(devices) + 1] = {0};
    for (size_t i = 0; i < MIL_COUNT(devices); i++)
        names[i] = devices[i].name;
    int choice = cli_choice(job->call, "device", names);
    job->device = choice < 0 ? NULL : &devices[choice];
    return job->device;
}

static bool read_repeat(running *job) {
    const char *value = cli_value(job->call, "repeat");
    char *end = NULL;
    long repeat = value ? strtol(value, &end, 10) : 1;
    if (value && (*end || repeat < 1 || repeat > MOST_REPEATS))
        return !cli_complain(job->call->arena, "--repeat takes a number from 1 to %d, not `%s`",
                             MOST_REPEATS, value);
    job->run.repeat = (size_t)repeat;
    return true;
}

// Findings go to stderr, which leaves stdout to the results.
static cli_status check(running *job) {
    const cli_call *call = job->call;
    if (job->program->next_stage)
        return cli_complain(call->arena,
                            "`%s` is a pipeline, and run takes one program; `milgate compile "
                            "--stage-only DIR` makes a folder of each stage",
                            job->program->path);
    job->result = mil_check(job->program, &call->options);
    if (!job->result)
        mil_arena_fail(call->arena);
    mil_buffer out = {.arena = call->arena};
    mil_put_findings(&out, job->result, (mil_style){.color = call->color && isatty(STDERR_FILENO)});
    mil_write_all(STDERR_FILENO, mil_buffer_text(&out));
    return mil_result_ok(job->result) ? CLI_OK : CLI_FOUND_ERRORS;
}

static bool read_inputs(running *job) {
    mil_outcome outcome = {.arena = job->call->arena};
    job->function = mil_choose_function(job->program, cli_value(job->call, "function"), &outcome);
    if (!job->function)
        return !cli_complain(outcome.arena, "%s; name one with --function", outcome.message);
    job->run.function = job->function->name->text;
    return cli_read_tensors(job->call, job->function, &job->run.inputs);
}

static int compare_seconds(const void *left, const void *right) {
    double a = *(const double *)left, b = *(const double *)right;
    return (a > b) - (a < b);
}

static void put_latency(mil_buffer *out, double *seconds, size_t count) {
    qsort(seconds, count, sizeof *seconds, compare_seconds);
    mil_putf(out, "%zu run%s: median %.3f ms, fastest %.3f ms, slowest %.3f ms\n", count,
             mil_plural(count), (seconds[(count - 1) / 2] + seconds[count / 2]) / 2 * 1e3,
             seconds[0] * 1e3, seconds[count - 1] * 1e3);
}

static cli_status deliver(running *job) {
    const cli_run *run = &job->run;
    mil_buffer out = {.arena = job->call->arena};
    const char *folder = cli_value(job->call, "output");
    if (folder && !cli_write_tensors(out.arena, folder, run->outputs))
        return CLI_BAD_USAGE;
    for (size_t i = 0; i < run->outputs.count; i++) {
        const cli_tensor *output = &run->outputs.items[i];
        mil_putf(&out, "%s: %s ", output->name, mil_dtype_name(output->tensor.dtype));
        mil_print_dims(&out, output->tensor.dims, output->tensor.rank);
        mil_put_char(&out, '\n');
    }
    if (cli_value(job->call, "repeat"))
        put_latency(&out, run->seconds.items, run->seconds.count);
    cli_flush(&out);
    return CLI_OK;
}

static cli_status run_program(running *job) {
    cli_status status = check(job);
    if (status)
        return status;
    if (!read_inputs(job))
        return CLI_BAD_USAGE;
    status = job->device->execute(job);
    return status ? status : deliver(job);
}

static cli_status run(cli_call *call) {
    running job = {.call = call};
    if (!choose_device(&job) || !read_repeat(&job) || !job.device->prepare(&job))
        return CLI_BAD_USAGE;
    cli_status status;
    job.program = cli_load_whole(call, &status);
    if (job.program)
        status = run_program(&job);
    mil_result_free(job.result);
    mil_program_free(job.program);
    return status;
}

static const cli_flag flags[] = {
    {"input", "NAME=FILE", "a .npy file for an input; give one for each", 'i'},
    {"output", "DIR", "write NAME.npy here for each output", 'o'},
    {"function", "NAME", "the function to run (default: main, or the only one)"},
    {"device", "DEVICE", "ane (the default)"},
    {"repeat", "N", "run N times, and report the latency"},
    CLI_TIMEOUT_FLAG,
    {0},
};

const cli_command cli_command_run = {
    .name = "run",
    .operands = "PATH",
    .summary = "check a program, and run one of its functions on .npy files",
    .details = "Checks a program, and runs one of its functions on .npy files. The inputs' shapes\n"
               "choose among enumerated shapes. The ANE needs a Mac.\n\n"
               "  milgate run model.mil --input x=x.npy --output results --repeat 100\n\n"
               "Exits 1 if the check fails, 2 for a wrong input, 3 without an ANE, 4 if Apple\n"
               "refuses the program, and 5 if Apple's side gives no verdict.",
    .flags = flags,
    .shared_flags = CLI_CHECK_OPTIONS,
    .help_order = 85,
    .run = run,
};
