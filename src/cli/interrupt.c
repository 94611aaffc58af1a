#include "cli/interrupt.h"

#include <signal.h>
#include <stdatomic.h>

static const int ending_signals[] = {SIGINT, SIGTERM, SIGHUP, SIGQUIT};

static atomic_int caught; // any thread may take the signal

static void note(int number) {
    caught = number;
}

bool cli_is_interrupted(void) {
    return caught != 0;
}

void cli_with_clean_up(mil_arena *arena, void (*work)(void *context),
                       void (*clean_up)(void *context), void *context) {
    struct sigaction noting = {.sa_handler = note, .sa_flags = SA_RESTART};
    struct sigaction before[MIL_COUNT(ending_signals)];
    sigemptyset(&noting.sa_mask);
    for (size_t i = 0; i < MIL_COUNT(ending_signals); i++) {
        sigaction(ending_signals[i], NULL, &before[i]);
        if (before[i].sa_handler != SIG_IGN) // as under nohup
            sigaction(ending_signals[i], &noting, NULL);
    }
    bool had_memory = mil_arena_run(arena, work, context);
    if (clean_up)
        clean_up(context);
    for (size_t i = 0; i < MIL_COUNT(ending_signals); i++)
        sigaction(ending_signals[i], &before[i], NULL);
    if (caught)
        raise(caught);
    if (!had_memory)
        mil_arena_fail(arena);
}
