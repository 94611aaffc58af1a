// Mends one model and writes it, for `check --fix`.
#pragma once

#include "cli/command.h"
#include "cli/reporting.h"
#include "file/scope.h"
#include "mend/mending.h"

// What the mending of every path shares. Only `extras` changes, on one thread at a time.
typedef struct {
    cli_call *call;
    const mil_format *format;
    mil_mend_request request;
    mil_strings excluded;
    mil_scope scope;
    cli_report_extras *extras;
} cli_mend_settings;

// Whether a file of a folder must not change in place: it is excluded, or a link leads out of the
// folder.
bool cli_leaves_alone(const void *settings, const mil_program *stage);

// Calls work(context, mending) for the program's mending, which is freed whatever happens. Returns
// NULL, or in the arena why nothing was mended. A lack of memory fails the arena.
const char *cli_with_mending(mil_arena *arena, const cli_mend_settings *settings,
                             const mil_program *program, bool adds_weights,
                             void (*work)(void *context, const mil_mending *mending),
                             void *context);

// Adds it to the `json` report's list, if that is the format and there is something to say.
void cli_put_mending_json(mil_buffer *out, const cli_mend_settings *settings,
                          const mil_mending *mending, const char *output);

// On the main thread. A NULL output means in place. The before and after is left in the extras if
// the model was run, and otherwise goes to stderr in brief. Reports a fault and returns false.
bool cli_mend_and_write(const cli_mend_settings *settings, const mil_program *program,
                        const char *output);
