#include "cli/reporting.h"

#include "cli/batch.h"
#include "cli/inputs.h"
#include "cli/output.h"
#include "cli/program_work.h"
#include "report/json.h"

typedef struct {
    const cli_call *call;
    const mil_format *format;
    mil_strings paths;
    const cli_report_extras *extras;
    cli_baseline *baseline; // its update is touched only on delivery, like what follows
    mil_totals totals;
    mil_entries entries;
    bool has_output;
} checking;

typedef struct {
    mil_buffer text;
    mil_entries entries;
    mil_totals totals;
    cli_baseline_update update;
} report;

static void separate(const checking *job, mil_buffer *out, bool follows_output) {
    if (follows_output && job->format->separator)
        mil_put(out, job->format->separator);
}

static void report_program(const checking *job, const mil_program *program, size_t stage,
                           report *out) {
    mil_options options = job->call->options;
    options.ranges = stage < job->extras->ranges.count ? job->extras->ranges.items[stage] : NULL;
    mil_result *result =
        cli_baseline_check(job->baseline, program, options, out->text.arena, &out->update);
    mil_buffer part = {.arena = out->text.arena};
    if (job->format->entries)
        job->format->entries(&out->entries, result);
    else
        job->format->program(&part, result, (mil_style){.color = job->call->color});
    separate(job, &out->text, part.length && out->text.length);
    mil_put_text(&out->text, mil_buffer_text(&part));
    mil_totals_add(&out->totals, result);
    mil_result_free(result);
}

static void *report_stages(const void *context, const mil_program *program, mil_arena *arena) {
    const checking *job = context;
    report *out = MIL_NEW(arena, report, 1);
    out->text.arena = arena;
    out->entries = (mil_entries){arena, job->format->most_entries};
    for (size_t stage = 0; program; program = program->next_stage)
        report_program(job, program, stage++, out);
    return out;
}

static void *check_path(void *context, size_t index, mil_arena *arena) {
    const checking *job = context;
    return cli_work_on_program(
        (cli_program_work){job->paths.items[index], cli_load, report_stages, job}, arena);
}

static void deliver(void *context, size_t index, void *product, mil_arena *arena) {
    (void)index;
    checking *job = context;
    report *finished = product;
    mil_buffer separator = {.arena = arena};
    separate(job, &separator, finished->text.length && job->has_output);
    job->has_output |= finished->text.length > 0;
    cli_flush(&separator);
    cli_flush(&finished->text);
    mil_merge_entries(&job->entries, &finished->entries);
    mil_totals_merge(&job->totals, &finished->totals);
    cli_baseline_merge(job->baseline, job->call->arena, &finished->update);
}

const mil_format *cli_chosen_format(const cli_call *call, const mil_format *const *formats) {
    mil_strings names = {0};
    for (const mil_format *const *format = formats; *format; format++)
        MIL_PUSH(call->arena, names, (*format)->name);
    MIL_PUSH(call->arena, names, NULL);
    int choice = cli_choice(call, "format", names.items);
    return choice < 0 ? NULL : formats[choice];
}

cli_status cli_check_and_report(cli_call *call, mil_strings paths, const mil_format *format,
                                cli_baseline *baseline, const cli_report_extras *extras) {
    static const cli_report_extras none;
    checking job = {call, format, paths, extras ? extras : &none, baseline};
    job.entries = (mil_entries){call->arena, format->most_entries};
    mil_buffer out = {.arena = call->arena};
    if (job.extras->mendings.length)
        mil_begin_json_report_with(&out, mil_buffer_text(&job.extras->mendings));
    else if (format->begin)
        format->begin(&out);
    cli_flush(&out);
    if (!cli_run_batch(
            &(cli_batch){paths.count, call->jobs, &job, check_path, deliver, call->arena}))
        mil_arena_fail(call->arena);
    job.totals.omitted += mil_put_entries(&out, &job.entries, format->separator);
    if (format->end)
        format->end(&out, &job.totals, (mil_style){.color = call->color});
    mil_put(&out, job.extras->ending.length ? "\n" : "");
    mil_put_text(&out, mil_buffer_text(&job.extras->ending));
    cli_flush(&out);

    if (!cli_baseline_close(call, baseline) || job.totals.verdicts[MIL_UNREADABLE])
        return CLI_BAD_USAGE;
    return job.totals.failed ? CLI_FOUND_ERRORS : CLI_OK;
}
