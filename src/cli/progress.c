#include "cli/progress.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

enum { REDRAW_MILLISECONDS = 100 };

cli_progress cli_progress_start(void) {
    const char *terminal = getenv("TERM");
    return (cli_progress){.is_wanted = isatty(STDERR_FILENO) &&
                                       !(terminal && strcmp(terminal, "dumb") == 0)};
}

void cli_progress_show(cli_progress *progress, const char *format, ...) {
    struct timespec clock;
    if (!progress->is_wanted || clock_gettime(CLOCK_MONOTONIC, &clock))
        return;
    int64_t now = (int64_t)clock.tv_sec * 1000 + clock.tv_nsec / 1000000;
    if (progress->is_drawn && now - progress->drawn_at < REDRAW_MILLISECONDS)
        return;
    progress->is_drawn = true;
    progress->drawn_at = now;
    char line[80];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(line, sizeof line, format, arguments);
    va_end(arguments);
    fprintf(stderr, "\r%s\033[K", line);
}

void cli_progress_clear(cli_progress *progress) {
    if (progress->is_drawn)
        fputs("\r\033[K", stderr);
    progress->is_drawn = false;
}
