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
#include "file/scope.h"
#include "mend/revision.h"
#include "report/diff.h"
#include "report/fix_summary.h"

typedef struct {
    cli_call *call;
    const mil_strings *paths;
    const mil_format *format;
    mil_fix_safety allowed;
    mil_scope scope;
    mil_strings excluded;
    bool only_shows, is_filter;
    // Touched only on delivery.
    cli_status status;
    bool has_seen_text, has_seen_package;
    size_t withheld;
} fixing;

typedef struct {
    const char *file; // to replace with `output`, which otherwise goes to stdout
    mil_text as_read; // of that file
    mil_buffer output, remarks;
    mil_encoding encoding; // for stdout
    cli_status status;
    bool is_package;
    size_t withheld;
    int error; // of replacing the file
} outcome;

typedef MIL_VECTOR(outcome *) outcomes; // of a program's stages

typedef struct {
    const fixing *job;
    const mil_program *program;
    outcome *out;
} stage;

// Working out a program's fixes, on any thread

static void remark(outcome *out, const char *name, const char *text) {
    mil_put(&out->remarks, "milgate: ");
    mil_put_printable(&out->remarks, mil_text_of(name));
    mil_put(&out->remarks, ": ");
    mil_put_printable(&out->remarks, mil_text_of(text));
    mil_put_char(&out->remarks, '\n');
}

static const char *name_of(const mil_program *program) {
    return program->file ? program->file : program->path;
}

// For a program that the check will not come to.
static void report(const stage *s, const mil_program *program) {
    mil_result *result = mil_check(program, &s->job->call->options);
    if (!result)
        mil_arena_fail(s->out->remarks.arena);
    mil_report_one(&s->out->remarks, s->job->format, result, (mil_style){0});
    mil_result_free(result);
}

static mil_fixed_text mend(const stage *s) {
    outcome *out = s->out;
    mil_fixed_text mending =
        mil_apply_fixes(out->output.arena, s->program, &s->job->call->options, s->job->allowed);
    mil_put_fix_summary(&out->remarks, s->program, &mending, !s->job->only_shows);
    out->withheld = mending.withheld;
    out->status = mending.is_ok ? CLI_OK : CLI_FOUND_ERRORS;
    return mending;
}

static void show_diff(const stage *s) {
    mil_fixed_text mending = mend(s);
    mil_put_diff(&s->out->output, s->program, &mending, (mil_style){.color = s->job->call->color});
    if (!mending.is_ok)
        remark(s->out, name_of(s->program), "would still fail the check");
    if (mending.changes.count)
        s->out->status = CLI_FOUND_ERRORS;
}

static void prepare_file(const stage *s) {
    mil_fixed_text mending = mend(s);
    if (!mending.changes.count)
        return;
    outcome *out = s->out;
    mil_text bytes = s->program->encoded;
    mil_encode_text(&out->output, mending.text, s->program->source.encoding);
    out->file = mil_arena_printf(out->output.arena, "%s", s->program->file);
    out->as_read =
        (mil_text){mil_arena_string(out->output.arena, bytes.data, bytes.length), bytes.length};
}

static void print_mended(void *context) {
    const stage *s = context;
    mil_fixed_text mending = mend(s);
    mil_put_text(&s->out->output, mending.text);
    s->out->encoding = s->program->source.encoding;
    mil_program *mended = mil_program_with_text(s->program, mending.text, 0);
    if (!mended)
        mil_arena_fail(s->out->output.arena);
    report(s, mended);
    mil_program_free(mended);
}

// A filter that cannot fix its text passes it on as it came.
static void pass_on(const stage *s) {
    cli_print_text(s->out->output.arena, s->program->encoded, MIL_UTF8);
    s->out->status = CLI_BAD_USAGE;
}

static void filter(stage *s) {
    mil_arena *arena = s->out->output.arena, *attempt = mil_arena_child(arena);
    s->out->output.arena = s->out->remarks.arena = attempt;
    if (mil_arena_run(attempt, print_mended, s))
        return;
    mil_arena_free(attempt);
    *s->out = (outcome){.output.arena = arena, .remarks.arena = arena};
    pass_on(s);
    remark(s->out, s->program->path, "not fixed: there is not enough memory");
}

static const mil_diagnostic *fault_of_input(const mil_program *program) {
    for (size_t i = 0; i < program->diagnostics.kept.count; i++) {
        const mil_diagnostic *fault = program->diagnostics.kept.items[i];
        if (fault->severity == MIL_ERROR && mil_rule_in_family(fault->rule, "input/"))
            return fault;
    }
    return NULL;
}

// The check that follows needs less memory, and so may not meet the same fault.
static void refuse_unreadable(const stage *s, const mil_diagnostic *fault) {
    remark(s->out, name_of(s->program),
           mil_arena_printf(s->out->remarks.arena, "not fixed: %s", fault->message));
    s->out->status = CLI_BAD_USAGE;
    if (s->job->is_filter)
        pass_on(s);
    if (s->job->is_filter || s->job->only_shows)
        report(s, s->program);
}

static void fix_stage(stage *s) {
    const mil_program *program = s->program;
    const mil_diagnostic *fault = fault_of_input(program);
    s->out->is_package = !fault && program->origin != MIL_FROM_TEXT;
    if (fault)
        refuse_unreadable(s, fault);
    else if (s->out->is_package)
        remark(s->out, program->path, "a package has no text to fix; `milgate show` prints it");
    else if (s->job->is_filter)
        filter(s);
    else if (program->file && !mil_scope_holds(&s->job->scope, program->file))
        remark(s->out, program->file, "left alone: a link leads out of the folder");
    else if (s->job->only_shows)
        show_diff(s);
    else
        prepare_file(s);
}

static void *fix_stages(const void *context, const mil_program *program, mil_arena *arena) {
    const fixing *job = context;
    outcomes *all = MIL_NEW(arena, outcomes, 1);
    for (; program; program = program->next_stage) {
        if (cli_is_excluded(job->excluded, program))
            continue;
        outcome *out = MIL_NEW(arena, outcome, 1);
        MIL_PUSH(arena, *all, out);
        out->output.arena = out->remarks.arena = arena;
        fix_stage(&(stage){job, program, out});
        if (out->is_package)
            break;
    }
    return all;
}

static void *fix_path(void *context, size_t index, mil_arena *arena) {
    const fixing *job = context;
    return cli_work_on_program(
        (cli_program_work){job->paths->items[index], cli_load, fix_stages, job}, arena);
}

// Writing and printing, in order

static void replace_file(void *context) {
    outcome *out = context;
    mil_text mended = mil_buffer_text(&out->output);
    out->error = mil_write_file(out->file, mended, (mil_replaceable){.content = out->as_read});
    // A file that two paths lead to may have been fixed through the other meanwhile.
    if (out->error == MIL_FILE_CHANGED)
        out->error = mil_write_file(out->file, mended, (mil_replaceable){.content = mended});
}

static void deliver_stage(fixing *job, outcome *out, mil_arena *arena) {
    // The writer shields only its own thread from Ctrl-C, and another would take the signal.
    if (out->file)
        cli_with_clean_up(arena, replace_file, NULL, out);
    else if (job->only_shows && job->call->color) // its control codes are ours
        cli_flush(&out->output);
    else
        cli_print_text(arena, mil_buffer_text(&out->output), out->encoding);
    if (out->error)
        out->status = cli_complain(arena, "cannot write `%s`: %s", out->file,
                                   mil_error_text(arena, out->error));
    else
        mil_write_all(STDERR_FILENO, mil_buffer_text(&out->remarks));
    job->status = out->status > job->status ? out->status : job->status;
    job->has_seen_text |= !out->is_package;
    job->has_seen_package |= out->is_package;
    job->withheld += out->withheld;
}

static void deliver(void *context, size_t index, void *product, mil_arena *arena) {
    (void)index;
    const outcomes *all = product;
    for (size_t i = 0; i < all->count; i++)
        deliver_stage(context, all->items[i], arena);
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
    cli_call *call = job->call;
    if (job->paths->count > 1)
        return cli_complain(call->arena,
                            "--fix prints the text of stdin, so it takes no other path then");
    for (size_t i = 0; i < MIL_COUNT(baseline_flags); i++)
        if (cli_is_given(call, baseline_flags[i]))
            return cli_complain(call->arena, "--%s does not go with --fix on stdin",
                                baseline_flags[i]);
    return CLI_OK;
}

bool cli_fix(cli_call *call, const mil_strings *paths, const mil_format *format,
             cli_status *status) {
    fixing job = {call, paths, format,
                  .allowed = cli_value(call, "unsafe-fixes") ? MIL_FIX_UNSAFE : MIL_FIX_SAFE,
                  .only_shows = cli_value(call, "diff")};
    if (!job.only_shows && !cli_value(call, "fix"))
        return true;
    job.is_filter = !job.only_shows && has_stream(paths);
    if (job.is_filter && (*status = check_filter_usage(&job)) != CLI_OK)
        return false;

    job.excluded = cli_excluded_patterns(call);
    job.scope = mil_scope_of(call->arena, call->operands);
    if (!cli_run_batch(&(cli_batch){paths->count, call->jobs, &job, fix_path, deliver}))
        mil_arena_fail(call->arena);
    if (job.withheld)
        cli_complain(call->arena, "--unsafe-fixes would try %zu more", job.withheld);
    *status = job.has_seen_text || !job.has_seen_package
                  ? job.status
                  : cli_complain(call->arena, "--%s needs MIL text, and no input has any",
                                 job.only_shows ? "diff" : "fix");
    return !job.only_shows && !job.is_filter;
}
