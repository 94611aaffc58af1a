#include "cli/mending.h"

#include <unistd.h>

#include "cli/interrupt.h"
#include "cli/measuring.h"
#include "cli/search.h"
#include "file/file.h"
#include "mend/output.h"
#include "report/mend/formats.h"
#include "report/mend/remarks.h"

bool cli_leaves_alone(const void *context, const mil_program *stage) {
    const cli_mend_settings *settings = context;
    if (cli_value(settings->call, "output"))
        return false;
    return cli_is_excluded(settings->excluded, stage) ||
           (stage->origin == MIL_FROM_TEXT && stage->file &&
            !mil_scope_holds(&settings->scope, stage->file));
}

typedef struct {
    mil_arena *arena;
    mil_mending *mending;
    void (*work)(void *context, const mil_mending *mending);
    void *context;
    const char *fault;
} use;

static void use_mending(void *context) {
    use *job = context;
    if (job->mending->status)
        job->fault = mil_arena_strdup(job->arena, mil_mending_error(job->mending));
    else
        job->work(job->context, job->mending);
}

const char *cli_with_mending(mil_arena *arena, const cli_mend_settings *settings,
                             const mil_program *program, bool adds_weights,
                             void (*work)(void *context, const mil_mending *mending),
                             void *context) {
    use job = {arena, .work = work, .context = context};
    mil_mend_request request = settings->request;
    request.without_running &= program->origin == MIL_FROM_TEXT;
    mil_mend_limits limits = {!adds_weights, .skips_plain_figures = true, cli_leaves_alone,
                              settings};
    bool had_memory =
        mil_mend_within(program, &request, limits, &job.mending) != MIL_EVAL_NO_RESOURCE &&
        mil_arena_run(arena, use_mending, &job);
    mil_mending_free(job.mending);
    if (!had_memory)
        mil_arena_fail(arena);
    return job.fault;
}

void cli_put_mending_json(mil_buffer *out, const cli_mend_settings *settings,
                          const mil_mending *mending, const char *output) {
    if (settings->format == &mil_format_json && (mending->fixed.count || mending->has_figures))
        mil_json_mending(&(mil_json){out, .needs_comma = out->length}, mending, output);
}

typedef struct {
    const cli_mend_settings *settings;
    const mil_mending *mending;
    const char *output, *fault;
} writing;

static void write_model(void *context) {
    writing *job = context;
    job->fault = mil_write_mending(job->settings->call->arena, job->mending, job->output,
                                   cli_is_interrupted);
}

static void write_and_account(void *context, const mil_mending *mending) {
    writing *job = context;
    const cli_mend_settings *settings = job->settings;
    cli_call *call = settings->call;
    cli_report_extras *extras = settings->extras;
    // It reads the weights as they are before any is replaced.
    if (settings->request.input_count)
        cli_measure(call, &settings->request, mending->subject.repaired,
                    mil_mending_program(mending), extras);
    job->mending = mending;
    cli_with_clean_up(call->arena, write_model, NULL, job);
    if (job->fault)
        return;
    cli_put_mending_json(&extras->mendings, settings, mending, job->output);
    mil_buffer remarks = {.arena = call->arena};
    if (settings->request.without_running)
        mil_put_mending_remarks(&remarks, mending, true);
    else if (settings->format == &mil_format_full || settings->format == &mil_format_concise)
        mil_put_mending_text(&extras->ending, mending, job->output, (mil_style){call->color});
    else
        mil_put_mending_text(&remarks, mending, job->output, (mil_style){0});
    mil_write_all(STDERR_FILENO, mil_buffer_text(&remarks));
}

bool cli_mend_and_write(const cli_mend_settings *settings, const mil_program *program,
                        const char *output) {
    mil_arena *arena = settings->call->arena;
    writing job = {settings, .output = output};
    const char *fault = mil_output_fault(arena, program, output);
    if (!fault)
        fault = cli_with_mending(arena, settings, program, true, write_and_account, &job);
    fault = fault ? fault : job.fault;
    return !fault || !cli_complain(arena, "%s", fault);
}
