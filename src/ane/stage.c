#include "ane/stage.h"

#include <errno.h>
#include <limits.h>
#include <strings.h>
#include <sys/stat.h>

#include "base/hash.h"
#include "file/file.h"
#include "file/metadata.h"
#include "file/path.h"
#include "model/weight_file.h"
#include "model/weight_store.h"
#include "runtime/gate.h"

#define MODEL_PATH "@model_path/"

// Beside the errors of mil_error_text.
enum { NO_WEIGHT_FILE = INT_MIN };

typedef struct {
    const mil_symbol *path; // as the text has it
    const char *name;       // within the folder
    bool is_renamed;
    uint64_t device, inode; // of the source
} staged_file;

typedef struct {
    mil_arena *arena;
    const mil_program *program;
    const mil_audit_staging *audit; // or NULL
    const char *folder;
    mil_creations *made;
    mil_outcome *outcome;
    mil_table by_path, by_source;
    size_t fresh_names;
} stager;

static const staged_file *find_by_path(const stager *job, const mil_symbol *path) {
    uint32_t hash = mil_hash_text(mil_symbol_text(path));
    const staged_file *file;
    for (size_t at = hash; (file = mil_table_next(&job->by_path, hash, &at));)
        if (file->path == path)
            break;
    return file;
}

static bool makes_weights(const stager *job) {
    return job->audit && job->audit->make_weights;
}

// Another spelling of the same file, if there was one; else this one is noted.
static const staged_file *find_same_file(stager *job, const char *source, staged_file *file) {
    struct stat status;
    if (makes_weights(job) || mil_weights_in_memory(job->program, source) || stat(source, &status))
        return NULL;
    file->device = (uint64_t)status.st_dev;
    file->inode = status.st_ino;
    uint32_t hash = (uint32_t)mil_hash_word(mil_hash_word(0, file->device), file->inode);
    const staged_file *same;
    for (size_t at = hash; (same = mil_table_next(&job->by_source, hash, &at));)
        if (same->device == file->device && same->inode == file->inode)
            return same;
    mil_table_add(job->arena, &job->by_source, hash, file);
    return NULL;
}

// What follows `@model_path/`, if it plainly names a place inside the folder; else NULL.
static const char *name_inside(const mil_symbol *path) {
    if (!mil_text_starts_with(mil_symbol_text(path), MODEL_PATH) || strchr(path->text, '\\') ||
        strlen(path->text) != path->length)
        return NULL;
    const char *name = path->text + strlen(MODEL_PATH);
    mil_text rest = mil_text_of(name);
    for (mil_text part; mil_text_split(&rest, '/', &part);)
        if (!part.length || mil_text_is(part, ".") || mil_text_is(part, ".."))
            return NULL;
    return strncasecmp(name, MIL_STAGED_TEXT, strlen(MIL_STAGED_TEXT)) ? name : NULL;
}

bool mil_is_self_contained(const mil_program *program) {
    for (size_t i = 0; i < program->blobs.count; i++)
        if (!name_inside(program->blobs.items[i]->path))
            return false;
    return true;
}

// Each offset may be wrong in an audit, and the first record may be missing in a file that passes.
static bool is_weight_file(const mil_open_file *file, const mil_blob *blob) {
    mil_weight_header header;
    mil_weight_record record;
    if (mil_read_weight_header(file, &header))
        return false;
    const uint64_t offsets[] = {MIL_WEIGHT_BLOCK, blob->offset};
    for (size_t i = 0; i < MIL_COUNT(offsets); i++) {
        mil_weight_status status = mil_read_weight_record(file, offsets[i], &record);
        if (status == MIL_WEIGHT_OK || status == MIL_WEIGHT_DATA_OUTSIDE)
            return true;
    }
    return false;
}

typedef struct {
    mil_creations *made;
    const mil_blob *blob;
    const char *path;
    int error;
} copying;

// What is copied is the very file that was looked at, wherever its path leads by now.
static void copy_weights(void *context, const mil_open_file *source) {
    copying *job = context;
    struct stat before, after;
    if (fstat(source->descriptor, &before) || !is_weight_file(source, job->blob)) {
        job->error = NO_WEIGHT_FILE;
        return;
    }
    job->error = mil_create_copy(job->made, job->path, source);
    if (fstat(source->descriptor, &after) || !mil_is_same_version(&before, &after))
        job->error = MIL_FILE_CHANGED;
}

static int make_file(const stager *job, const mil_blob *blob, const char *source,
                     const char *name) {
    copying copy = {job->made, blob, mil_path_join(job->arena, job->folder, name)};
    int error = mil_create_folder(job->made, mil_path_folder(job->arena, copy.path));
    if (error)
        return error;
    if (makes_weights(job))
        return job->audit->make_weights(job->arena, job->program, blob, copy.path);
    const mil_open_file *memory = mil_weights_in_memory(job->program, source);
    if (memory)
        return is_weight_file(memory, blob) ? mil_create_copy(job->made, copy.path, memory)
                                            : NO_WEIGHT_FILE;
    error = mil_is_file(source) ? mil_with_file(job->made->arena, source, copy_weights, &copy)
                                : NO_WEIGHT_FILE;
    return error ? error : copy.error;
}

// Names can clash where the file system ignores case, so it has the last word on each.
static bool bring_inside(stager *job, const mil_blob *blob) {
    const char *source = mil_blob_file(job->arena, job->program, blob);
    staged_file *file = MIL_NEW(job->arena, staged_file, 1);
    *file = (staged_file){blob->path, name_inside(blob->path)};
    mil_table_add(job->arena, &job->by_path, mil_hash_text(mil_symbol_text(blob->path)), file);
    const staged_file *same = find_same_file(job, source, file);
    if (same) {
        file->name = same->name;
        file->is_renamed = true;
        return true;
    }
    int error = file->name ? make_file(job, blob, source, file->name) : EEXIST;
    while (error == EEXIST || (error == ENOTDIR && !file->is_renamed)) {
        file->name = mil_arena_printf(job->arena, "weights-%zu.bin", ++job->fresh_names);
        file->is_renamed = true;
        error = make_file(job, blob, source, file->name);
    }
    if (!error || (error == NO_WEIGHT_FILE && job->audit))
        return true;
    return mil_fail(
        job->outcome, MIL_ANE_NO_RESOURCE, "cannot copy `%s` into `%s`: %s", source, job->folder,
        error == NO_WEIGHT_FILE ? "no weight file is there" : mil_error_text(job->arena, error));
}

// Files that can keep their names go first, so that no new name takes one of those.
static bool stage_weights(stager *job, bool inside) {
    for (size_t i = 0; i < job->program->blobs.count; i++) {
        const mil_blob *blob = job->program->blobs.items[i];
        if (!find_by_path(job, blob->path) && (name_inside(blob->path) != NULL) == inside &&
            !bring_inside(job, blob))
            return false;
    }
    return true;
}

// Copies the source, piece by piece.
typedef struct {
    const mil_source *source;
    const mil_span *comments; // those ahead
    size_t comment_count;
    uint32_t at;
    mil_buffer out;
} copier;

// A comment parts tokens, so it leaves a space; unless it ends its line, and then it takes the
// spaces before it along.
static void drop_comment(copier *text, mil_span comment) {
    const char *source = text->source->text;
    mil_buffer *out = &text->out;
    bool ends_line = strchr("\r\n", source[comment.end]);
    while (ends_line && out->length && strchr(" \t", out->data[out->length - 1]))
        out->length--;
    for (uint32_t at = comment.start; at < comment.end; at++)
        if (source[at] == '\n')
            mil_put_char(out, '\n');
    mil_put(out, ends_line ? "" : " ");
    text->at = comment.end;
}

static void copy_up_to(copier *text, uint32_t end) {
    for (; text->comment_count && text->comments->start < end; text->comment_count--) {
        mil_span comment = *text->comments++;
        mil_put_text(&text->out,
                     mil_source_slice(text->source, (mil_span){text->at, comment.start}));
        drop_comment(text, comment);
    }
    mil_put_text(&text->out, mil_source_slice(text->source, (mil_span){text->at, end}));
    text->at = end;
}

static bool stage_text(const stager *job) {
    const mil_program *program = job->program;
    copier text = {&program->source, program->comments.items,
                   job->audit && job->audit->keep_comments ? 0 : program->comments.count,
                   .out.arena = job->arena};
    for (size_t i = 0; i < program->blobs.count; i++) {
        const mil_blob *blob = program->blobs.items[i];
        const staged_file *file = find_by_path(job, blob->path);
        if (file->is_renamed) {
            copy_up_to(&text, blob->path_span.start);
            mil_putf(&text.out, "\"" MODEL_PATH "%s\"", file->name);
            text.at = blob->path_span.end;
        }
    }
    copy_up_to(&text, program->source.length);
    const char *file = mil_path_join(job->arena, job->folder, MIL_STAGED_TEXT);
    int error = mil_create_file(job->made, file, mil_buffer_text(&text.out));
    return !error || mil_fail(job->outcome, MIL_ANE_NO_RESOURCE, "cannot write `%s`: %s", file,
                              mil_error_text(job->arena, error));
}

static bool stage(stager job) {
    job.arena = mil_arena_child(job.outcome->arena);
    bool staged = stage_weights(&job, true) && stage_weights(&job, false) && stage_text(&job);
    mil_arena_free(job.arena);
    return staged;
}

bool mil_stage_for_audit(const mil_program *program, const mil_audit_staging *how,
                         const char *folder, mil_creations *made, mil_outcome *outcome) {
    return stage((stager){.program = program, how, folder, made, outcome});
}

typedef struct {
    mil_program *copy;
    mil_outcome *outcome;
} verifying;

static void verify_copy(void *context) {
    const verifying *job = context;
    const char *invalidity = mil_invalidity_of(job->outcome->arena, job->copy);
    if (invalidity)
        mil_fail(job->outcome, MIL_ANE_NO_RESOURCE,
                 "the weights are not those that were checked, and %s", invalidity);
}

// The text is the one that passed, but a weight file may have been rewritten since.
static bool verify_weights(const char *folder, mil_outcome *outcome) {
    verifying job = {mil_program_load(mil_path_join(outcome->arena, folder, MIL_STAGED_TEXT)),
                     outcome};
    bool had_memory = job.copy && mil_arena_run(outcome->arena, verify_copy, &job);
    mil_program_free(job.copy);
    if (!had_memory)
        mil_arena_fail(outcome->arena);
    return !outcome->status;
}

bool mil_stage(const mil_pass *pass, const char *folder, mil_creations *made,
               mil_outcome *outcome) {
    const mil_program *program = pass->result->program;
    return stage((stager){.program = program, NULL, folder, made, outcome}) &&
           (!program->blobs.count || verify_weights(folder, outcome));
}
