// A line on stderr that says how far the work has come. It shows on a terminal only.
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "base/attributes.h"

// Zeroed, it shows nothing. For one thread at a time.
typedef struct {
    bool is_wanted, is_drawn;
    int64_t drawn_at; // in milliseconds
} cli_progress;

cli_progress cli_progress_start(void);
// Cheap enough to call for every item: the line is redrawn ten times a second.
void cli_progress_show(cli_progress *progress, const char *format, ...) MIL_PRINTF(2, 3);
void cli_progress_clear(cli_progress *progress);
