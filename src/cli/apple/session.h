// Apple's side, for commands. Each job runs in a child process, so that a crash or a hang there is
// "no verdict" and the command goes on. Use a session from one thread at a time.
#pragma once

#include "ane/stage.h"
#include "base/json.h"
#include "cli/tensors.h"

// A command that opens a session lists the first flag, and may list the second.
#define CLI_TIMEOUT_FLAG                                                                           \
    {"timeout", "SECONDS", "how long each step on Apple's side may take (default: 300)"}
#define CLI_OFFLINE_FLAG                                                                           \
    {"offline", NULL, "compile for the chip in --target without loading; needs a Mac but no ANE"}

typedef struct {
    double timeout;
    bool offline;
    const char *chip;    // what Apple compiles for, such as "h16g"; NULL if unknown
    const char *release; // of macOS, such as "26.1"; NULL if unknown
    mil_outcome host;    // why no job can be done here, unless its status is MIL_ANE_OK
    bool needs_rest;     // the last job lost the service
} cli_apple;

// Puts call->options on the direct route. False, once reported, if the user named another.
bool cli_require_direct_route(cli_call *call);

// Does the same, finds out what this machine has, and sets call->options to its chip and release
// unless others are named. False, once reported, only for wrong usage.
bool cli_apple_open(cli_call *call, cli_apple *apple);

// Stages the program, compiles it, and unless offline loads it; then removes all trace of it.
// `how` may be NULL. The outcome's strings are in the arena.
mil_outcome cli_apple_compile(cli_apple *apple, const mil_pass *pass, const mil_staging *how,
                              mil_arena *arena);
// The same, and runs it.
mil_outcome cli_apple_run(cli_apple *apple, const mil_pass *pass, cli_run *run, mil_arena *arena);

cli_status cli_apple_status(mil_ane_status status);
// For reports: "compiled", "refused", "no verdict", "no ANE" or "not staged".
const char *cli_apple_word(mil_ane_status status);
// "h16g, macOS 26.1"
const char *cli_apple_machine(const cli_apple *apple, mil_arena *arena);
// Writes the members "apple", "apple_message" and "apple_errors". NULL means "not sent".
void cli_json_apple(mil_json *json, const mil_outcome *outcome);
// The failure, Apple's errors, and after a refusal our warnings as its likely causes.
void cli_put_apple_failure(mil_buffer *out, const mil_outcome *outcome, const mil_result *result);
