// `check --baseline` and `check --write-baseline`. Without either flag, these do nothing.
#pragma once

#include "cli/command.h"
#include "driver/baseline.h"

// What checking some programs has shown. Start with a zeroed one.
typedef struct {
    mil_baseline stale;    // entries whose findings no longer occur; they borrow from `known`
    size_t by_version_1;   // findings that an entry of version 1 accepted
    mil_strings paths;     // when writing: the files checked,
    mil_baseline accepted; // and their findings
} cli_baseline_update;

typedef struct {
    const char *file; // NULL without a baseline
    const char *folder;
    bool is_written;
    mil_baseline known;
    cli_baseline_update update;
} cli_baseline;

// Reports a fault and returns false.
bool cli_baseline_open(cli_call *call, cli_baseline *baseline);
// mil_check, less what the baseline accepts. On any thread. Never NULL.
mil_result *cli_baseline_check(const cli_baseline *baseline, const mil_program *program,
                               mil_options options, mil_arena *arena, cli_baseline_update *update);
// Copies the update into the arena.
void cli_baseline_merge(cli_baseline *baseline, mil_arena *arena,
                        const cli_baseline_update *update);
// Writes the file, or says that it is out of date. Reports a fault and returns false.
bool cli_baseline_close(cli_call *call, cli_baseline *baseline);
