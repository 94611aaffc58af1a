#include "cli/fixing.h"

#include <unistd.h>

#include "cli/batch.h"
#include "cli/inputs.h"
#include "cli/interrupt.h"
#include "cli/output.h"
#include "cli/program_work.h"
#include "cli/search.h"
#include "file/encoding.h"
#include "file/file.h"
#include "file/replace.h"
#include "mend/files.h"
#include "report/mend/diff.h"
#include "report/mend/remarks.h"

typedef struct {
    const cli_mend_settings *settings;
    const mil_strings *paths;
    bool only_shows, is_filter;
    // Touched only on delivery.
    cli_status status;
    bool has_seen_text, has_seen_package;
    size_t withheld;
    mil_strings deferred;
} fixing;

typedef struct {
    mil_file_write write;
    mil_buffer remarks; // for when it is written
    int error;
} replacement;

typedef struct {
    MIL_VECTOR(replacement) files;
    mil_buffer output, remarks, json;
    mil_encoding encoding; // of the output
    cli_status status;
    bool is_package;  // that is passed over
    bool is_deferred; // it changes a weight file, which other programs may share
    size_t withheld;
} outcome;

typedef struct {
    const fixing *job;
    const mil_program *program;
    mil_arena *arena;
    outcome *out;
} task;

// Working out a program's fixes, on any thread

static outcome empty_outcome(mil_arena *arena) {
    return (outcome){.output.arena = arena, .remarks.arena = arena, .json.arena = arena};
}

static void remark(const task *t, const mil_program *stage, const char *text) {
    mil_put_remark(&t->out->remarks, mil_text_name(t->arena, stage), text);
}

// For a program that the check will not come to.
static void report(const task *t, const mil_program *program) {
    mil_result *result = mil_check(program, &t->job->settings->call->options);
    if (!result)
        mil_arena_fail(t->arena);
    mil_report_one(&t->out->remarks, t->job->settings->format, result, (mil_style){0});
    mil_result_free(result);
}

static void show_diff(const task *t, const mil_mending *mending) {
    mil_put_mending_remarks(&t->out->remarks, mending, false);
    mil_put_diff(&t->out->output, mending, (mil_style){.color = t->job->settings->call->color});
    const mil_program *stage = mil_mending_program(mending);
    for (size_t i = 0; stage; i++, stage = stage->next_stage) {
        if (!mending->subject.is_left_alone[i] && !mil_mended_stage(mending, i)->is_ok)
            remark(t, stage, "would still fail the check");
    }
    if (t->out->output.length)
        t->out->status = CLI_FOUND_ERRORS;
}

static mil_text copy_of(mil_arena *arena, mil_text text) {
    return (mil_text){mil_arena_string(arena, text.data, text.length), text.length};
}

static void prepare_files(const task *t, const mil_mending *mending) {
    const mil_program *stage = t->program, *mended = mil_mending_program(mending);
    for (size_t i = 0; stage; i++, stage = stage->next_stage, mended = mended->next_stage) {
        t->out->is_deferred |= mil_has_added_weights(mended);
        mil_buffer *remarks = &t->out->remarks;
        if (mil_mended_stage(mending, i)->changes.count) {
            mil_file_write write = {mil_arena_strdup(t->arena, stage->file),
                                    copy_of(t->arena, mended->encoded),
                                    {.content = copy_of(t->arena, stage->encoded)}};
            MIL_PUSH(t->arena, t->out->files, (replacement){write, {.arena = t->arena}});
            remarks = &MIL_LAST(t->out->files).remarks;
        }
        mil_put_stage_remarks(remarks, mending, i, true);
    }
    mil_put_model_remarks(&t->out->remarks, mending);
    cli_put_mending_json(&t->out->json, t->job->settings, mending, NULL);
}

static void print_mended(const task *t, const mil_mending *mending) {
    mil_put_mending_remarks(&t->out->remarks, mending, true);
    mil_put_text(&t->out->output, mil_mended_stage(mending, 0)->text);
    t->out->encoding = t->program->source.encoding;
    report(t, mil_mending_program(mending));
}

static void take_mending(void *context, const mil_mending *mending) {
    const task *t = context;
    outcome *out = t->out;
    for (size_t i = 0; i < mending->subject.stage_count; i++) {
        const mil_fixed_text *fixed = mil_mended_stage(mending, i);
        if (mending->subject.is_left_alone[i])
            continue;
        out->withheld += mil_count_unfixed(fixed, MIL_FIX_IS_UNSAFE);
        out->status = fixed->is_ok ? out->status : CLI_FOUND_ERRORS;
    }
    if (t->job->is_filter)
        print_mended(t, mending);
    else if (t->job->only_shows)
        show_diff(t, mending);
    else
        prepare_files(t, mending);
}

// A filter that cannot fix its text passes it on as it came.
static void give_up(const task *t, const mil_program *stage, const char *why) {
    remark(t, stage, mil_arena_printf(t->arena, "not fixed: %s", why));
    t->out->status = CLI_BAD_USAGE;
    if (t->job->is_filter)
        cli_print_text(t->arena, stage->encoded, MIL_UTF8);
}

static void mend(void *context) {
    task *t = context;
    bool adds_weights = !t->job->is_filter && !t->job->only_shows;
    const char *fault =
        cli_with_mending(t->arena, t->job->settings, t->program, adds_weights, take_mending, t);
    if (fault)
        give_up(t, t->program, fault);
}

static void filter(task *t) {
    task attempt = {t->job, t->program, mil_arena_child(t->arena), t->out};
    *t->out = empty_outcome(attempt.arena);
    if (mil_arena_run(attempt.arena, mend, &attempt))
        return;
    mil_arena_free(attempt.arena);
    *t->out = empty_outcome(t->arena);
    give_up(t, t->program, "there is not enough memory");
}

// The check that follows needs less memory, and so may not meet the same fault in reading.
static bool can_be_mended(const task *t) {
    const cli_mend_settings *settings = t->job->settings;
    bool has_any = false;
    for (const mil_program *stage = t->program; stage; stage = stage->next_stage) {
        const char *fault = mil_fault_of_input(stage);
        if (cli_is_excluded(settings->excluded, stage))
            continue;
        if (fault) {
            give_up(t, stage, fault);
            if (t->job->is_filter || t->job->only_shows)
                report(t, stage);
            return false;
        }
        if (cli_leaves_alone(settings, stage))
            remark(t, stage, "left alone: a link leads out of the folder");
        else
            has_any = true;
    }
    return has_any;
}

// The patch for a folder must apply, and that for a package cannot.
static bool passes_over(const fixing *job, const mil_program *package) {
    const mil_strings *operands = &job->settings->call->operands;
    return !job->only_shows || operands->count != 1 ||
           strcmp(operands->items[0], package->path) != 0;
}

static void *fix_program(const void *context, const mil_program *program, mil_arena *arena) {
    task t = {context, program, arena, MIL_NEW(arena, outcome, 1)};
    *t.out = empty_outcome(arena);
    if (!can_be_mended(&t))
        return t.out;
    t.out->is_package = program->origin != MIL_FROM_TEXT && passes_over(t.job, program);
    if (t.out->is_package)
        mil_put_remark(&t.out->remarks, program->path,
                       "a package is not changed in place; `--fix --output NAME.mlpackage` writes "
                       "its mended copy");
    else if (t.job->is_filter)
        filter(&t);
    else
        mend(&t);
    return t.out;
}

static void *fix_path(void *context, size_t index, mil_arena *arena) {
    const fixing *job = context;
    return cli_work_on_program(
        (cli_program_work){job->paths->items[index], cli_load, fix_program, job}, arena);
}

// Writing and printing, in order

static void replace_file(void *context) {
    replacement *file = context;
    const mil_file_write *write = &file->write;
    file->error = mil_write_file(write->path, write->content, write->replaces);
    // A file that two paths lead to may have been fixed through the other meanwhile.
    if (file->error == MIL_FILE_CHANGED)
        file->error = mil_write_file(write->path, write->content,
                                     (mil_replaceable){.content = write->content});
}

static bool replace_files(outcome *out, mil_arena *arena) {
    for (size_t i = 0; i < out->files.count; i++) {
        replacement *file = &out->files.items[i];
        // The writer shields only its own thread from Ctrl-C, and another would take the signal.
        cli_with_clean_up(arena, replace_file, NULL, file);
        if (file->error)
            out->status = cli_complain(arena, "cannot write `%s`: %s", file->write.path,
                                       mil_error_text(arena, file->error));
        else
            mil_write_all(STDERR_FILENO, mil_buffer_text(&file->remarks));
    }
    return out->status != CLI_BAD_USAGE || !out->files.count;
}

static void deliver(void *context, size_t index, void *product, mil_arena *arena) {
    fixing *job = context;
    outcome *out = product;
    mil_buffer *mendings = &job->settings->extras->mendings;
    if (out->is_deferred) {
        MIL_PUSH(mendings->arena, job->deferred, job->paths->items[index]);
    } else if (replace_files(out, arena)) {
        if (job->only_shows && job->settings->call->color) // its control codes are ours
            cli_flush(&out->output);
        else
            cli_print_text(arena, mil_buffer_text(&out->output), out->encoding);
        mil_write_all(STDERR_FILENO, mil_buffer_text(&out->remarks));
        mil_put(mendings, mendings->length && out->json.length ? ",\n" : "");
        mil_put_text(mendings, mil_buffer_text(&out->json));
    }
    job->status = out->status > job->status ? out->status : job->status;
    job->has_seen_text |= !out->is_package;
    job->has_seen_package |= out->is_package;
    job->withheld += out->withheld;
}

// One at a time, when no other thread reads weights, and each from the files as they then are.
static void fix_deferred(fixing *job) {
    for (size_t i = 0; i < job->deferred.count; i++) {
        mil_program *program = cli_load(job->deferred.items[i]);
        if (!program)
            mil_arena_fail(job->settings->call->arena);
        if (!cli_mend_and_write(job->settings, program, NULL))
            job->status = CLI_BAD_USAGE;
        mil_program_free(program);
    }
}

// Usage

static bool has_stream(const mil_strings *paths) {
    for (size_t i = 0; i < paths->count; i++)
        if (cli_names_stream(paths->items[i]))
            return true;
    return false;
}

static cli_status check_filter_usage(const fixing *job) {
    static const char *const baseline_flags[] = {"baseline", "write-baseline"};
    cli_call *call = job->settings->call;
    if (job->paths->count > 1)
        return cli_complain(call->arena,
                            "--fix prints the text of stdin, so it takes no other path then");
    for (size_t i = 0; i < MIL_COUNT(baseline_flags); i++)
        if (cli_is_given(call, baseline_flags[i]))
            return cli_complain(call->arena, "--%s does not go with --fix on stdin",
                                baseline_flags[i]);
    return CLI_OK;
}

bool cli_fix(const cli_mend_settings *settings, const mil_strings *paths, cli_status *status) {
    cli_call *call = settings->call;
    fixing job = {settings, paths, .only_shows = cli_value(call, "diff")};
    job.is_filter = !job.only_shows && has_stream(paths);
    if (job.is_filter && (*status = check_filter_usage(&job)) != CLI_OK)
        return false;

    if (!cli_run_batch(
            &(cli_batch){paths->count, call->jobs, &job, fix_path, deliver, call->arena}))
        mil_arena_fail(call->arena);
    fix_deferred(&job);
    if (job.withheld)
        cli_complain(call->arena, "--unsafe-fixes would try %zu more", job.withheld);
    bool has_only_packages = job.has_seen_package && !job.has_seen_text;
    *status = has_only_packages ? CLI_BAD_USAGE : job.status;
    return !job.only_shows && !job.is_filter;
}
