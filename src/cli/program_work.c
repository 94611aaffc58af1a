#include "cli/program_work.h"

#include <pthread.h>

#include "cli/inputs.h"
#include "model/load.h"

static pthread_rwlock_t memory = PTHREAD_RWLOCK_INITIALIZER;

typedef struct {
    const cli_program_work *job;
    mil_program *program;
    mil_arena *arena;
    void *product;
} attempt;

static void run(void *context) {
    attempt *a = context;
    a->product = a->job->work(a->job->context, a->program, a->arena);
}

// NULL if memory ran out.
static void *try_with(int (*lock)(pthread_rwlock_t *), const cli_program_work *job,
                      mil_arena *arena) {
    attempt a = {job, .arena = mil_arena_child(arena)};
    lock(&memory);
    a.program = job->load(job->path);
    if (!a.program || !mil_arena_run(a.arena, run, &a))
        mil_arena_free(a.arena);
    mil_program_free(a.program);
    pthread_rwlock_unlock(&memory);
    return a.product;
}

void *cli_work_on_program(cli_program_work job, mil_arena *arena) {
    void *product = try_with(pthread_rwlock_rdlock, &job, arena);
    if (!product && !cli_names_stream(job.path))
        product = try_with(pthread_rwlock_wrlock, &job, arena);
    job.load = mil_program_beyond_memory;
    if (!product)
        product = try_with(pthread_rwlock_wrlock, &job, arena);
    if (!product)
        mil_arena_fail(arena);
    return product;
}
