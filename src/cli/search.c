#include "cli/search.h"

#include <limits.h>
#include <stdio.h>

#include "cli/batch.h"
#include "cli/progress.h"
#include "file/path.h"

// Starting a thread takes as long as listing a few folders.
enum { FOLDERS_PER_THREAD = 16 };

typedef struct {
    mil_search *search;
    size_t folders;
    cli_progress progress;
} searching;

static void *list_folder(void *context, size_t index, mil_arena *arena) {
    const searching *job = context;
    return mil_search_list(job->search, index, arena);
}

static void take_listing(void *context, size_t index, void *listing, mil_arena *arena) {
    (void)index;
    (void)arena;
    searching *job = context;
    mil_search_take(job->search, listing);
    // A small search is over before anyone could read the line.
    if (++job->folders > 1000)
        cli_progress_show(&job->progress, "searching: %zu folders", job->folders);
}

mil_strings cli_excluded_patterns(const cli_call *call) {
    mil_strings patterns = cli_values(call, "exclude");
    for (size_t i = 0; i < patterns.count; i++) {
        const char *pattern = patterns.items[i];
        pattern += strncmp(pattern, "./", 2) == 0 ? 2 : 0;
        size_t length = strlen(pattern);
        while (length && pattern[length - 1] == '/')
            length--;
        patterns.items[i] = mil_arena_string(call->arena, pattern, length);
    }
    return patterns;
}

// Whether the patterns name the file, or a folder on the way to it, past its first `skipped` bytes.
static bool matches_past(mil_strings patterns, const char *file, size_t skipped) {
    char path[PATH_MAX];
    if (snprintf(path, sizeof path, "%s", file) >= PATH_MAX)
        return false;
    for (size_t end = strlen(path); end > skipped; end--) {
        if (path[end] && path[end] != '/')
            continue;
        path[end] = '\0';
        if (mil_path_matches(patterns, path))
            return true;
    }
    return false;
}

bool cli_is_excluded(mil_strings patterns, const mil_program *program) {
    return program->file && matches_past(patterns, program->file, strlen(program->path));
}

bool cli_is_excluded_path(mil_strings patterns, const char *path) {
    return matches_past(patterns, path, 0);
}

mil_found cli_search(cli_call *call, const char *folder) {
    searching job = {.search = mil_search_new(call->arena, folder, cli_excluded_patterns(call)),
                     .progress = cli_progress_start()};
    bool had_memory = true;
    for (size_t count; had_memory && (count = mil_search_next_round(job.search));) {
        size_t useful = count / FOLDERS_PER_THREAD;
        unsigned threads = useful < call->jobs ? (unsigned)useful : call->jobs;
        had_memory = cli_run_batch(
            &(cli_batch){count, threads, &job, list_folder, take_listing, call->arena});
    }
    cli_progress_clear(&job.progress);
    if (!had_memory)
        mil_arena_fail(call->arena);
    return mil_search_finish(job.search);
}
