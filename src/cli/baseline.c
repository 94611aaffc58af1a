#include "cli/baseline.h"

#include <errno.h>
#include <limits.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/limits.h"
#include "base/symbol.h"
#include "cli/output.h"
#include "driver/baseline_file.h"
#include "file/file.h"
#include "file/path.h"
#include "file/replace.h"

// Returns NULL, or what is wrong. For writing, the file may be empty or absent.
static const char *read_file(mil_arena *arena, const cli_baseline *baseline, mil_text *bytes,
                             mil_baseline *entries) {
    int error = mil_read_file(arena, baseline->file, MIL_MAX_TEXT_BYTES, bytes);
    if (error == ENOENT)
        return baseline->is_written ? NULL : "there is no such file; `--write-baseline` makes one";
    if (error)
        return mil_error_text(arena, error);
    if (!baseline->is_written)
        return mil_baseline_parse(arena, *bytes, entries);
    // In `--write-baseline a.mil b.mil`, a.mil must survive.
    const char *fault = bytes->length ? mil_baseline_parse(arena, *bytes, entries) : NULL;
    return fault ? mil_arena_printf(arena, "not overwritten, since %s", fault) : NULL;
}

static const char *read_known(mil_arena *arena, cli_baseline *baseline) {
    char folder[PATH_MAX];
    if (!realpath(mil_path_folder(arena, baseline->file), folder))
        return mil_error_text(arena, errno);
    baseline->folder = mil_arena_strdup(arena, folder);
    return read_file(arena, baseline, &(mil_text){0}, &baseline->known);
}

bool cli_baseline_open(cli_call *call, cli_baseline *baseline) {
    const char *written = cli_value(call, "write-baseline");
    *baseline = (cli_baseline){.file = written ? written : cli_value(call, "baseline"),
                               .is_written = written};
    if (written && cli_is_given(call, "baseline") &&
        strcmp(written, cli_value(call, "baseline")) != 0)
        return !cli_complain(call->arena,
                             "--baseline does not go with --write-baseline of another file");
    if (!written && cli_value(call, "no-baseline"))
        baseline->file = NULL;
    const char *fault = baseline->file ? read_known(call->arena, baseline) : NULL;
    if (fault)
        cli_complain(call->arena, "baseline `%s`: %s", baseline->file, fault);
    return !fault;
}

mil_result *cli_baseline_check(const cli_baseline *baseline, const mil_program *program,
                               mil_options options, mil_arena *arena, cli_baseline_update *update) {
    mil_program_baseline *own = MIL_NEW(arena, mil_program_baseline, 1);
    if (baseline->file) {
        own->path = mil_baseline_path(arena, baseline->folder, program);
        own->known = baseline->is_written ? NULL : &baseline->known;
        options.baseline = own;
    }
    mil_result *result = mil_check(program, &options);
    if (!result)
        mil_arena_fail(arena);
    // A file that is broken for the moment keeps its entries.
    if (!mil_program_is_whole(program))
        return result;
    for (size_t i = 0; i < own->unused.count; i++)
        MIL_PUSH(arena, update->stale, own->unused.items[i]);
    update->by_version_1 += own->by_version_1;
    if (baseline->is_written)
        MIL_PUSH(arena, update->paths, own->path);
    for (size_t i = 0; i < own->recorded.count; i++)
        mil_baseline_add(arena, &update->accepted, own->recorded.items[i]);
    return result;
}

void cli_baseline_merge(cli_baseline *baseline, mil_arena *arena,
                        const cli_baseline_update *update) {
    for (size_t i = 0; i < update->stale.count; i++)
        MIL_PUSH(arena, baseline->update.stale, update->stale.items[i]);
    baseline->update.by_version_1 += update->by_version_1;
    for (size_t i = 0; i < update->paths.count; i++)
        MIL_PUSH(arena, baseline->update.paths,
                 mil_arena_printf(arena, "%s", update->paths.items[i]));
    for (size_t i = 0; i < update->accepted.count; i++)
        mil_baseline_add(arena, &baseline->update.accepted, update->accepted.items[i]);
}

static bool was_checked(const mil_symbols *checked, const mil_baseline_entry *entry) {
    return mil_symbol_find(checked, mil_text_of(entry->path));
}

// The entries that this run replaces, as text.
static mil_text replaced_entries(const mil_symbols *checked, const mil_baseline *entries) {
    mil_baseline own = {0};
    for (size_t i = 0; i < entries->count; i++)
        if (was_checked(checked, &entries->items[i]))
            MIL_PUSH(checked->arena, own, entries->items[i]);
    mil_buffer text = {.arena = checked->arena};
    mil_put_baseline(&text, &own);
    return mil_buffer_text(&text);
}

static bool has_file(mil_arena *arena, const cli_baseline *baseline,
                     const mil_baseline_entry *entry) {
    return access(mil_path_join(arena, baseline->folder, entry->path), F_OK) == 0;
}

// Files that this run did not check keep their entries, for as long as they exist. Returns NULL,
// or why the saved entries cannot be replaced.
static const char *merge(mil_arena *arena, const cli_baseline *baseline, const mil_baseline *saved,
                         mil_baseline *all) {
    mil_symbols checked = {.arena = arena};
    for (size_t i = 0; i < baseline->update.paths.count; i++)
        mil_intern(&checked, mil_text_of(baseline->update.paths.items[i]));
    mil_text replaced = replaced_entries(&checked, saved);
    if (!mil_text_equal(replaced, replaced_entries(&checked, &baseline->known)) &&
        !mil_text_equal(replaced, replaced_entries(&checked, &baseline->update.accepted)))
        return "not overwritten, since its entries for these programs changed during the check";
    *all = (mil_baseline){0};
    for (size_t i = 0; i < baseline->update.accepted.count; i++)
        MIL_PUSH(arena, *all, baseline->update.accepted.items[i]);
    for (size_t i = 0; i < saved->count; i++)
        if (!was_checked(&checked, &saved->items[i]) && has_file(arena, baseline, &saved->items[i]))
            MIL_PUSH(arena, *all, saved->items[i]);
    return NULL;
}

// Starts from the file as it is now, so that what others saved during the check is kept.
static bool write_file(mil_arena *arena, const cli_baseline *baseline) {
    mil_baseline all = {0};
    int error;
    do {
        mil_replaceable replaced = {0};
        mil_baseline saved = {0};
        const char *fault = read_file(arena, baseline, &replaced.content, &saved);
        fault = fault ? fault : merge(arena, baseline, &saved, &all);
        if (fault)
            return !cli_complain(arena, "baseline `%s`: %s", baseline->file, fault);
        mil_buffer text = {.arena = arena};
        mil_put_baseline(&text, &all);
        error = mil_write_file(baseline->file, mil_buffer_text(&text), replaced);
    } while (error == MIL_FILE_CHANGED);
    if (error)
        return !cli_complain(arena, "cannot write `%s`: %s", baseline->file,
                             mil_error_text(arena, error));
    size_t count = 0;
    for (size_t i = 0; i < all.count; i++)
        count += all.items[i].count;
    cli_complain(arena, "`%s` now accepts %zu finding%s", baseline->file, count, mil_plural(count));
    return true;
}

static void report_stale_entries(mil_arena *arena, cli_baseline *baseline) {
    enum { MOST_NAMED = 20 };
    mil_baseline *stale = &baseline->update.stale;
    for (size_t i = 0; i < baseline->known.count; i++) {
        const mil_baseline_entry *entry = &baseline->known.items[i];
        if (strcmp(entry->path, "-") != 0 && !has_file(arena, baseline, entry))
            MIL_PUSH(arena, *stale, *entry);
    }
    size_t findings = 0;
    for (size_t i = 0; i < stale->count; i++) {
        const mil_baseline_entry *entry = &stale->items[i];
        findings += entry->count;
        if (i < MOST_NAMED)
            cli_complain(arena, "stale in the baseline: %s%s in `%s`", entry->rule,
                         *entry->value ? mil_arena_printf(arena, " at `%s`", entry->value) : "",
                         entry->path);
    }
    if (findings)
        cli_complain(arena,
                     "`%s` accepts %zu finding%s that this check did not make; `--write-baseline` "
                     "brings it up to date",
                     baseline->file, findings, mil_plural(findings));
}

bool cli_baseline_close(cli_call *call, cli_baseline *baseline) {
    if (baseline->is_written)
        return write_file(call->arena, baseline);
    report_stale_entries(call->arena, baseline);
    size_t loose = baseline->update.by_version_1;
    if (loose)
        cli_complain(call->arena,
                     "`%s` accepts %zu finding%s by version 1, which records no sizes, nor an op's "
                     "lesser faults; `--write-baseline` records them",
                     baseline->file, loose, mil_plural(loose));
    return true;
}
