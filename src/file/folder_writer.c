#include "file/folder_writer.h"

#include <errno.h>
#include <stdlib.h>

#include "base/limits.h"
#include "base/symbol.h"
#include "file/creation.h"
#include "file/file.h"
#include "file/path.h"

struct mil_folder_writer {
    mil_arena *arena;
    const mil_folder_job *job;
    mil_folder_replacement folder;
    mil_creations made;
    mil_symbols left_out;
    const char *fault;
};

static void fail(mil_folder_writer *w, const char *cause) {
    if (!w->fault && cause)
        w->fault = mil_arena_printf(w->arena, "cannot write `%s`: %s", w->job->output, cause);
}

static void note_error(mil_folder_writer *w, int error) {
    fail(w, error ? mil_error_text(w->arena, error) : NULL);
}

static void note_read_error(mil_folder_writer *w, const char *path, int error) {
    if (error && !w->fault)
        w->fault = mil_arena_printf(w->arena, "cannot read `%s`: %s", path,
                                    mil_error_text(w->arena, error));
}

const char *mil_loss_of_input(mil_arena *arena, const mil_folder_replacement *plan,
                              const char *input) {
    char real[PATH_MAX];
    if (!input || !realpath(input, real) || !mil_path_lies_in(real, plan->path))
        return NULL;
    return strcmp(real, plan->path) == 0
               ? "it is the input; name another output"
               : mil_arena_printf(arena, "it holds `%s`, which is an input; name another output",
                                  input);
}

void mil_folder_protect(mil_folder_writer *w, const char *input) {
    fail(w, mil_loss_of_input(w->arena, &w->folder, input));
}

static bool is_cancelled(const mil_folder_writer *w) {
    return w->job->is_cancelled && w->job->is_cancelled();
}

static const char *new_path(const mil_folder_writer *w, const char *name) {
    return mil_path_join(w->arena, w->folder.temporary, name);
}

void mil_folder_add_folder(mil_folder_writer *w, const char *name) {
    if (!w->fault)
        note_error(w, mil_create_folder(&w->made, new_path(w, name)));
}

typedef struct {
    mil_folder_writer *writer;
    const char *name;
    const mil_open_file *source;
} transfer;

static int read_unless_cancelled(const void *context, uint64_t offset, void *bytes, size_t length) {
    const transfer *job = context;
    return is_cancelled(job->writer) ? ECANCELED : mil_read_at(job->source, offset, bytes, length);
}

void mil_folder_add_file(mil_folder_writer *w, const char *name, const mil_open_file *content) {
    mil_open_file watched = {content->size, -1, read_unless_cancelled,
                             &(transfer){w, name, content}};
    mil_folder_add_folder(w, mil_path_folder(w->arena, name));
    if (!w->fault)
        note_error(w, mil_create_copy(&w->made, new_path(w, name), &watched));
}

void mil_folder_add_bytes(mil_folder_writer *w, const char *name, mil_text bytes) {
    mil_open_file content = mil_file_in_memory(bytes);
    mil_folder_add_file(w, name, &content);
}

static void add_opened(void *context, const mil_open_file *source) {
    const transfer *job = context;
    mil_folder_add_file(job->writer, job->name, source);
}

void mil_folder_add_copy(mil_folder_writer *w, const char *name, const char *source) {
    mil_folder_protect(w, source);
    note_read_error(w, source, mil_with_file(w->arena, source, add_opened, &(transfer){w, name}));
}

// `folder` is the path of `from` within the new folder; it is empty for the whole.
static void add_rest(mil_folder_writer *w, const char *folder, const char *from, unsigned depth) {
    mil_strings names = {0};
    note_read_error(w, from,
                    depth == MIL_MAX_NESTING ? ELOOP : mil_list_folder(w->arena, from, &names));
    for (size_t i = 0; i < names.count && !w->fault; i++) {
        const char *name = mil_path_join(w->arena, folder, names.items[i]);
        const char *source = mil_path_join(w->arena, from, names.items[i]);
        if (mil_is_folder(source)) {
            mil_folder_add_folder(w, name);
            add_rest(w, name, source, depth + 1);
        } else if (!mil_symbol_find(&w->left_out, mil_text_of(name)) &&
                   !mil_is_file(new_path(w, name))) {
            mil_folder_add_copy(w, name, source);
        }
    }
}

void mil_folder_add_rest(mil_folder_writer *w, const char *source) {
    add_rest(w, "", source, 0);
}

void mil_folder_leave_out(mil_folder_writer *w, const char *name) {
    mil_intern(&w->left_out, mil_text_of(name));
}

static void fill_and_commit(void *context) {
    mil_folder_writer *w = context;
    note_error(w, mil_folder_replacement_open(&w->folder));
    const char *fault = w->fault ? NULL : w->job->fill(w->job->context, w->arena, w);
    w->fault = w->fault ? w->fault : fault;
    if (!w->fault)
        note_error(w, is_cancelled(w) ? ECANCELED : mil_folder_replacement_commit(&w->folder));
}

const char *mil_write_folder(mil_arena *arena, const mil_folder_job *job) {
    mil_arena *scratch = mil_arena_child(arena);
    mil_folder_writer *w = MIL_NEW(scratch, mil_folder_writer, 1);
    *w = (mil_folder_writer){scratch, job, *job->plan, {.arena = scratch}, {.arena = scratch}};
    bool had_memory = mil_arena_run(arena, fill_and_commit, w);
    mil_folder_replacement_discard(&w->folder);
    if (!had_memory)
        mil_arena_fail(arena);
    const char *fault = mil_arena_strdup(arena, w->fault);
    mil_arena_free(scratch);
    return fault;
}
