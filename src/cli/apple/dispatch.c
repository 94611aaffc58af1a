#include "cli/apple/dispatch.h"

#include <sys/wait.h>

#include "ane/folder.h"
#include "cli/apple/child.h"
#include "cli/interrupt.h"
#include "cli/output.h"
#include "file/creation.h"
#include "file/file.h"
#include "file/open_file.h"
#include "file/path.h"

enum { LOG_TAIL_BYTES = 4096, LOG_TAIL_LINES = 12, PURGE_SECONDS = 10 };

typedef struct {
    cli_job *job;
    cli_job_source source;
    mil_creations made;
    const char *scratch; // holds the staged folder, and beside it the worker's files
} dispatching;

// Apple's compiler often prints the reason that its error leaves out.
static void add_log_tail(void *context, const mil_open_file *log) {
    mil_outcome *outcome = context;
    char tail[LOG_TAIL_BYTES];
    size_t length = log->size < sizeof tail ? (size_t)log->size : sizeof tail;
    if (mil_read_at(log, log->size - length, tail, length))
        return;
    mil_strings lines = {0};
    mil_text rest = {tail, length};
    for (mil_text line; mil_text_split(&rest, '\n', &line);)
        if (mil_text_trim(line).length)
            MIL_PUSH(outcome->arena, lines,
                     mil_arena_printf(outcome->arena, "printed: %.*s",
                                      MIL_TEXT_ARGS(mil_text_trim(line))));
    for (size_t i = lines.count > LOG_TAIL_LINES ? lines.count - LOG_TAIL_LINES : 0;
         i < lines.count; i++)
        MIL_PUSH(outcome->arena, outcome->details, lines.items[i]);
}

static void explain_silence(const cli_child *child, cli_job *job) {
    mil_outcome *outcome = &job->outcome;
    const char *step = job->step ? job->step : "starting";
    int status = child->wait_status;
    *outcome = (mil_outcome){.arena = outcome->arena, .transient = MIL_SERVICE_LOST};
    if (child->timed_out)
        mil_fail(outcome, MIL_ANE_NO_VERDICT,
                 "Apple's code gave no answer in %g s while %s; --timeout allows more",
                 child->timeout, step);
    else if (WIFSIGNALED(status))
        mil_fail(outcome, MIL_ANE_NO_VERDICT, "Apple's code crashed while %s: signal %d (%s)", step,
                 WTERMSIG(status), strsignal(WTERMSIG(status)));
    else
        mil_fail(outcome, MIL_ANE_NO_VERDICT,
                 "the process that runs Apple's code ended with status %d while %s",
                 WEXITSTATUS(status), step);
}

static bool make_folder(dispatching *task, const char *name, const char **folder) {
    mil_outcome *outcome = &task->job->outcome;
    *folder = mil_path_join(outcome->arena, task->scratch, name);
    int error = mil_create_folder(&task->made, *folder);
    return !error || mil_fail(outcome, MIL_ANE_NO_RESOURCE, "cannot make `%s`: %s", *folder,
                              mil_error_text(outcome->arena, error));
}

static bool stage(dispatching *task) {
    cli_job *job = task->job;
    cli_job_source source = task->source;
    job->staged.key = mil_fresh_cache_key(job->outcome.arena);
    if (!make_folder(task, "model", &job->staged.folder) ||
        !make_folder(task, "output", &job->output_folder))
        return false;
    return source.audit ? mil_stage_for_audit(source.program, source.audit, job->staged.folder,
                                              &task->made, &job->outcome)
                        : mil_stage(source.pass, job->staged.folder, &task->made, &job->outcome);
}

// Writes the request, under a name that the worker's files start with.
static bool prepare_child(dispatching *task, cli_job *job, const char *name, cli_child *child) {
    mil_arena *arena = job->outcome.arena;
    *child = (cli_child){mil_arena_printf(arena, "%s/%s.request", task->scratch, name),
                         mil_arena_printf(arena, "%s/%s.log", task->scratch, name), job->timeout,
                         job->task == CLI_PURGE, .reply.arena = arena};
    mil_buffer request = {.arena = mil_arena_child(arena)};
    cli_put_request(&request, job);
    int error = mil_create_file(&task->made, child->request_file, mil_buffer_text(&request));
    mil_arena_free(request.arena);
    return !error || mil_fail(&task->job->outcome, MIL_ANE_NO_RESOURCE, "cannot write `%s`: %s",
                              child->request_file, mil_error_text(arena, error));
}

typedef struct {
    cli_job *job;
    cli_child child;
} exchange;

static void run_worker(void *context) {
    exchange *own = context;
    mil_outcome *outcome = &own->job->outcome;
    int error = cli_run_child(&own->child);
    if (error) {
        own->job->is_purged = own->job->task != CLI_PURGE;
        mil_fail(outcome, MIL_ANE_NO_RESOURCE, "cannot start a process for Apple's code: %s",
                 mil_error_text(outcome->arena, error));
        return;
    }
    if (!cli_take_reply(mil_buffer_text(&own->child.reply), own->job))
        explain_silence(&own->child, own->job);
    if (outcome->status)
        mil_with_file(outcome->arena, own->child.log_file, add_log_tail, outcome);
}

// The cache outlives a worker that crashes or is killed, so a second one purges it. That one's
// request is written beforehand, as the disk may be full by then.
static void run_worker_and_purge(dispatching *task, exchange *own) {
    mil_arena *arena = task->job->outcome.arena;
    cli_job purge = {CLI_PURGE, .timeout = PURGE_SECONDS, task->job->staged,
                     .outcome.arena = arena};
    exchange second = {&purge};
    if (!prepare_child(task, &purge, "purge", &second.child))
        return;
    bool had_memory = mil_arena_run(arena, run_worker, own);
    if (!task->job->is_purged) {
        run_worker(&second);
        if (!purge.is_purged || purge.outcome.status)
            cli_complain(arena, "the program could not be purged from Apple's cache: %s",
                         purge.outcome.status ? purge.outcome.message : "the service failed");
    }
    if (!had_memory)
        mil_arena_fail(arena);
}

static void hand_over(void *context) {
    dispatching *task = context;
    cli_job *job = task->job;
    exchange own = {job};
    if (!mil_make_temporary_folder(job->outcome.arena, &task->scratch, &job->outcome) ||
        (job->task != CLI_PROBE && !stage(task)) || !prepare_child(task, job, "job", &own.child))
        return;
    if (cli_is_interrupted())
        mil_fail(&job->outcome, MIL_ANE_NO_VERDICT, "interrupted");
    else if (job->task == CLI_PROBE || job->offline)
        run_worker(&own);
    else
        run_worker_and_purge(task, &own);
}

static void remove_scratch(void *context) {
    const dispatching *task = context;
    if (task->scratch)
        mil_remove_tree(task->scratch);
}

void cli_dispatch(cli_job *job, cli_job_source source) {
    mil_arena *arena = job->outcome.arena;
    cli_with_clean_up(arena, hand_over, remove_scratch, &(dispatching){job, source, {arena}});
}
