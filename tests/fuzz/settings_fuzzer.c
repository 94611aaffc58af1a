// The files that people keep beside their programs: configuration, baselines and lists of paths.
#include "check/baseline.h"
#include "check/config.h"
#include "fuzzer.h"
#include "model/path_list.h"

typedef struct {
    mil_arena *arena;
    mil_text bytes;
} input;

static void read_config(mil_arena *arena, mil_text bytes) {
    mil_config config = mil_config_parse(arena, "project/.milgaterc", bytes);
    mil_options options = {0};
    mil_config_apply(&config, &options);
    REQUIRE(!*mil_options_error(&options));
    REQUIRE(!config.error || (!config.settings.count && *mil_config_error_text(arena, &config)));
}

// What is written is read, and written the same again.
static void read_baseline(mil_arena *arena, mil_text bytes) {
    mil_baseline baseline = {0}, reread = {0};
    if (mil_baseline_parse(arena, bytes, &baseline))
        return;
    mil_buffer once = {.arena = arena}, twice = {.arena = arena};
    mil_put_baseline(&once, &baseline);
    REQUIRE(!mil_baseline_parse(arena, mil_text_of(mil_buffer_string(&once)), &reread));
    mil_put_baseline(&twice, &reread);
    REQUIRE(mil_text_equal(mil_buffer_text(&once), mil_buffer_text(&twice)));
}

static void read_path_list(mil_arena *arena, mil_text bytes) {
    mil_strings paths = {0};
    mil_parse_path_list(arena, bytes, &paths);
    mil_buffer listed = {.arena = arena};
    for (size_t i = 0; i < paths.count; i++) {
        REQUIRE(*paths.items[i]);
        mil_put_listed_path(&listed, paths.items[i]);
    }
}

static void read_as_each(void *context) {
    input *job = context;
    job->bytes.data = mil_arena_string(job->arena, job->bytes.data, job->bytes.length);
    read_config(job->arena, job->bytes);
    read_baseline(job->arena, job->bytes);
    read_path_list(job->arena, job->bytes);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    input job = {mil_arena_new(), {(const char *)data, size}};
    REQUIRE(job.arena && mil_arena_run(job.arena, read_as_each, &job));
    mil_arena_free(job.arena);
    return 0;
}
