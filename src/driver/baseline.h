// A record of findings that a project has accepted. A finding is known by names and not by its
// place, so it stays accepted when lines move. docs/ci.md describes the file.
#pragma once

#include "base/buffer.h"
#include "driver/result.h"

enum {
    MIL_BASELINE_MAX_COUNT = INT32_MAX,
    // A rule with more findings in one program gets a single entry, which only counts them.
    MIL_BASELINE_MAX_NAMED = 100000,
};

// The `value` of such an entry.
#define MIL_BASELINE_ANY_VALUE "*"

typedef struct {
    const char *path;     // from the baseline's folder
    const char *stage;    // of a pipeline
    const char *function; // this and the other strings are "" where there is none
    const char *value;    // the statement's first result, or the input
    const char *rule;
    mil_severity severity;
    size_t count;
    // The finding's extent: its quantity, or else its fact. Without one, any fault is accepted.
    const char *fault;
    double amount;
    mil_chip_set chips;
    size_t shapes; // 0 if it holds whatever the shape
} mil_baseline_entry;

typedef MIL_VECTOR(mil_baseline_entry) mil_baseline;

// Copies the entry's strings.
void mil_baseline_add(mil_arena *arena, mil_baseline *baseline, mil_baseline_entry entry);
// Sorts the entries, and makes one of those that are alike.
void mil_baseline_sort(mil_baseline *baseline);
// How a baseline in `folder`, which is a real path, names the program's file.
const char *mil_baseline_path(mil_arena *arena, const char *folder, const mil_program *program);

// A baseline's part in the check of one program; options.baseline points at it.
typedef struct mil_program_baseline {
    const char *path;
    const mil_baseline *known; // sorted, and threads may share it; NULL to accept and record all

    mil_baseline recorded; // which the result owns
    mil_baseline unused;   // likewise: what `known` has for the program, and did not occur
    size_t by_version_1;   // findings that an entry without a `fault` accepted
    bool accepts_invalid;  // some entry is for an error that makes the program invalid
    struct mil_baseline_matcher *matcher; // during the check
} mil_program_baseline;

// Before the passes. `scratch` lasts for the check.
void mil_start_baseline(mil_result *result, mil_arena *scratch);
// Whether an entry covers the finding, which then uses it up.
bool mil_baseline_accepts(mil_program_baseline *baseline, const mil_diagnostic *finding);
// After the passes, when findings have their whole extent: silences those that are accepted.
void mil_finish_baseline(mil_result *result);
