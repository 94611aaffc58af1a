#include "check/weights.h"

#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>

#include "ast/printer.h"
#include "check/weight_layout.h"
#include "file/file.h"
#include "file/path.h"
#include "model/weight_store.h"

enum {
    NAMES_SHOWN = 5,
    // Records that no constant uses are read only to count them, and only so many in one check.
    SPARE_RECORDS = 1 << 16,
};

static const mil_rule rule_missing = {
    .id = "weights/missing",
    .severity = MIL_ERROR,
    .summary = "a weight file is absent, or cannot be read",
    .reason = "`@model_path` stands for the folder that holds the program. Each file is reported "
              "once, at its first use. `--no-weights` checks a program without its weights.",
    .evidence = "Apple's message \"Could not open …/weights/weight.bin\" in "
                "https://github.com/exPHAT/SwiftWhisper/issues/15",
};

static const mil_rule rule_path = {
    .id = "weights/path",
    .severity = MIL_WARNING,
    .summary = "a weight file's path is relative, but lacks `@model_path`",
    .reason =
        "milgate looks for such a file beside the program. Apple's compiler is not known to do "
        "the same: every path that it writes starts with `@model_path`.",
    .evidence = "coremltools, converters/mil/backend/mil/load.py",
};

static const mil_rule rule_size = {
    .id = "weights/size",
    .severity = MIL_WARNING,
    .summary = "a record's size is not that of its tensor, though the data is all there",
    .reason = "A weight file stores no shapes, so the size is all that ties a blob to its tensor. "
              "The ANE compiler has accepted wrong sizes, but nothing shows that it then read the "
              "intended bytes. Most often the offset is another tensor's.",
    .evidence = "coremltools, mlmodel/src/MILBlob/Blob/StorageReader.cpp; accepted: "
                "maderix/ANE@d91c984, inmem_peak.m",
};

const mil_rule *const mil_weights_rules[] = {
    &rule_missing,
    &rule_path,
    &mil_rule_weights_format,
    &mil_rule_weights_offset,
    &mil_rule_weights_bounds,
    &mil_rule_weights_type,
    &rule_size,
    &mil_rule_weights_layout,
    NULL,
};

// The constants that are stored in one file.
typedef struct {
    const char *path;
    MIL_VECTOR(const mil_blob *) blobs;
} file_uses;

typedef struct {
    mil_weight_check check;
    const mil_program *program;
    const file_uses *uses;
    MIL_VECTOR(mil_weight_record) records; // by rising offset
    uint64_t *used_offsets;                // of all the constants, rising
    size_t *records_left;
} file_check;

// Returns whether all of them were found.
static bool list_records(file_check *job) {
    mil_weight_record record = {0};
    mil_weight_status status;
    for (; *job->records_left; --*job->records_left) {
        if (!mil_next_weight_record(job->check.file, &record, &status))
            return !status;
        MIL_PUSH(job->check.arena, job->records, record);
    }
    return false;
}

static size_t records_before(const file_check *job, uint64_t offset) {
    size_t low = 0, high = job->records.count;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (job->records.items[middle].offset < offset)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static void suggest_record(const file_check *job, mil_diagnostic *fault, uint64_t offset) {
    size_t before = records_before(job, offset);
    if (before)
        mil_help(fault,
                 "the last record before it is at %" PRIu64
                 "; `milgate weights list` shows them all",
                 job->records.items[before - 1].offset);
    else if (offset < MIL_WEIGHT_BLOCK)
        mil_help(fault, "the first record is at %d, after the header", MIL_WEIGHT_BLOCK);
    else
        mil_help(fault, "a blob's data must be preceded by a record of %d bytes", MIL_WEIGHT_BLOCK);
}

static bool points_at_data(const file_check *job, uint64_t offset) {
    mil_weight_record before;
    return offset >= 2 * MIL_WEIGHT_BLOCK &&
           !mil_read_weight_record(job->check.file, offset - MIL_WEIGHT_BLOCK, &before) &&
           before.size;
}

static void report_record(file_check *job, const mil_blob *blob, mil_weight_status status,
                          const mil_weight_record *record) {
    bool is_at_data = status != MIL_WEIGHT_DATA_OUTSIDE && points_at_data(job, blob->offset);
    if (is_at_data)
        status = MIL_WEIGHT_NO_SENTINEL;
    mil_diagnostic *fault =
        mil_report_weight_record(&job->check, blob->offset_span, status, record);
    if (is_at_data) {
        uint64_t meant = blob->offset - MIL_WEIGHT_BLOCK;
        mil_help(fault,
                 "that is the data of the record at %" PRIu64 ", and `offset` must be the record's",
                 meant);
        mil_fix(fault, MIL_FIX_UNSAFE, blob->offset_span, "%" PRIu64, meant);
    } else if (status == MIL_WEIGHT_NO_SENTINEL) {
        suggest_record(job, fault, blob->offset);
    }
}

static void report_type(const file_check *job, const mil_blob *blob,
                        const mil_weight_record *record) {
    mil_dtype declared = blob->type->dtype, stored;
    const char *found =
        mil_weight_dtype(record->type_code, &stored)
            ? mil_arena_printf(job->check.arena, "`%s`", mil_dtype_name(stored))
            : mil_arena_printf(job->check.arena, "the unknown type %" PRIu32, record->type_code);
    mil_diagnostic *fault =
        mil_diagnose(job->check.diagnostics, &mil_rule_weights_type, blob->span,
                     "the tensor is of `%s`, but the record at %" PRIu64 " holds %s",
                     mil_dtype_name(declared), blob->offset, found);
    if (mil_weight_type_code(declared))
        mil_help(fault, "check the offset, or write type code %" PRIu32 " at byte 4 of the record",
                 mil_weight_type_code(declared));
    else
        mil_help(fault, "a weight file cannot hold `%s`: write the elements inline",
                 mil_dtype_name(declared));
}

static int compare_offsets(const void *a, const void *b) {
    uint64_t left = *(const uint64_t *)a, right = *(const uint64_t *)b;
    return (left > right) - (left < right);
}

static void sort_used_offsets(file_check *job) {
    size_t count = job->uses->blobs.count;
    job->used_offsets = MIL_NEW(job->check.arena, uint64_t, count);
    for (size_t i = 0; i < count; i++)
        job->used_offsets[i] = job->uses->blobs.items[i]->offset;
    qsort(job->used_offsets, count, sizeof *job->used_offsets, compare_offsets);
}

// The least offset of a constant from `start` on, or UINT64_MAX.
static uint64_t next_used_offset(const file_check *job, uint64_t start) {
    size_t low = 0, high = job->uses->blobs.count;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (job->used_offsets[middle] < start)
            low = middle + 1;
        else
            high = middle;
    }
    return low < job->uses->blobs.count ? job->used_offsets[low] : UINT64_MAX;
}

static bool is_zero(const char *bytes, size_t length) {
    while (length && !bytes[length - 1])
        length--;
    return !length;
}

// Whether a record's data gives way, just where its size says, to the zeros that align the next.
static bool ends_in_padding(const mil_open_file *file, const mil_weight_record *record,
                            uint64_t wanted) {
    char block[MIL_WEIGHT_BLOCK];
    size_t filled = (size_t)(record->size % MIL_WEIGHT_BLOCK);
    uint64_t first = record->size - filled;
    if (wanted <= record->size || wanted - first > sizeof block)
        return false;
    size_t length = (size_t)(wanted - first);
    return !mil_read_at(file, mil_weight_data_start(record) + first, block, length) &&
           !is_zero(block, filled) && is_zero(block + filled, length - filled);
}

// How many of the wanted bytes are there. The record's size is not trusted: data ends where the
// file does, or where another record starts.
static uint64_t bytes_present(const file_check *job, const mil_weight_record *record,
                              uint64_t wanted) {
    const mil_open_file *file = job->check.file;
    uint64_t start = mil_weight_data_start(record), present = file->size - start;
    present = present < wanted ? present : wanted;
    mil_weight_record next = *record;
    mil_weight_status status;
    if (record->size < present && mil_next_weight_record(file, &next, &status) &&
        next.offset - start < present)
        return record->size;
    uint64_t used = next_used_offset(job, start);
    if (used - start < present && !mil_read_weight_record(file, used, &next))
        present = used - start;
    return ends_in_padding(file, record, present) ? record->size : present;
}

static void check_size(const file_check *job, const mil_blob *blob,
                       const mil_weight_record *record) {
    int64_t elements = mil_type_elements(blob->type);
    if (elements < 0)
        return;
    mil_dtype dtype = blob->type->dtype;
    uint64_t needed = mil_weight_bytes(dtype, (uint64_t)elements);
    uint64_t present = bytes_present(job, record, needed);
    if (present == needed && elements == mil_weight_elements(record))
        return;
    const char *type = mil_type_string(job->check.arena, blob->type, job->program->minor_version);
    if (present < needed)
        mil_help(mil_diagnose(job->check.diagnostics, &mil_rule_weights_bounds, blob->span,
                              "`%s` takes %" PRIu64 " bytes, but only %" PRIu64
                              " follow the record at %" PRIu64,
                              type, needed, present, blob->offset),
                 "check the shape and the offset, or write the weight file again");
    else if (needed != record->size)
        mil_help(mil_diagnose(job->check.diagnostics, &rule_size, blob->span,
                              "`%s` takes %" PRIu64 " bytes, but the record at %" PRIu64
                              " has %" PRIu64,
                              type, needed, blob->offset, record->size),
                 "check the shape and the offset, and the size at byte 8 of the record");
    else
        mil_help(mil_diagnose(job->check.diagnostics, &rule_size, blob->span,
                              "`%s` leaves %u bits of its last byte unused, but the record at "
                              "%" PRIu64 " says %" PRIu64,
                              type, mil_weight_padding(dtype, (uint64_t)elements), blob->offset,
                              record->padding_bits),
                 "check the shape, and the count of unused bits at byte 24 of the record");
}

// Listing the file has read most records already.
static mil_weight_status find_record(const file_check *job, uint64_t offset,
                                     mil_weight_record *record) {
    size_t index = records_before(job, offset);
    if (index == job->records.count || job->records.items[index].offset != offset)
        return mil_read_weight_record(job->check.file, offset, record);
    *record = job->records.items[index];
    return MIL_WEIGHT_OK;
}

// A size field that leads past the end of the file shows a cut only if the tensor does so too.
static bool holds_tensor(const file_check *job, const mil_blob *blob,
                         const mil_weight_record *record) {
    int64_t elements = mil_type_elements(blob->type);
    return elements >= 0 && mil_file_holds(job->check.file, mil_weight_data_start(record),
                                           mil_weight_bytes(blob->type->dtype, (uint64_t)elements));
}

static void check_blob(file_check *job, const mil_blob *blob) {
    mil_weight_record record;
    mil_weight_status status = find_record(job, blob->offset, &record);
    if (status && !(status == MIL_WEIGHT_DATA_OUTSIDE && holds_tensor(job, blob, &record))) {
        report_record(job, blob, status, &record);
        return;
    }
    if (!record.type_code || record.type_code != mil_weight_type_code(blob->type->dtype))
        report_type(job, blob, &record);
    else
        check_size(job, blob, &record);
    mil_check_weight_placement(&job->check, blob->offset_span, &record);
}

static void check_open_file(void *context, const mil_open_file *file) {
    file_check *job = context;
    mil_span first_use = job->uses->blobs.items[0]->path_span;
    job->check.file = file;
    if (!mil_check_weight_header(&job->check, first_use))
        return;
    bool has_all = list_records(job);
    sort_used_offsets(job);
    const mil_blob *const *blobs = job->uses->blobs.items;
    for (size_t i = 0; i < job->uses->blobs.count; i++)
        check_blob(job, blobs[i]);
    if (has_all)
        mil_check_weight_count(&job->check, first_use, job->records.count);
}

static void describe_folder(mil_arena *arena, mil_diagnostic *fault, const char *folder) {
    mil_strings names = {0};
    mil_buffer out = {.arena = arena};
    int error = mil_list_folder(arena, folder, &names);
    if (error == ENOENT)
        mil_putf(&out, "there is no folder `%s`", folder);
    else
        mil_putf(&out, "`%s` %s", folder,
                 error         ? "cannot be listed"
                 : names.count ? "holds "
                               : "is empty");
    size_t shown = names.count < NAMES_SHOWN ? names.count : NAMES_SHOWN;
    for (size_t i = 0; i < shown; i++) {
        mil_put_list_separator(&out, i, names.count, "and");
        mil_putf(&out, "`%s`", names.items[i]);
    }
    if (shown < names.count)
        mil_putf(&out, " and %zu more", names.count - shown);
    mil_help(fault, "%s; to check the program alone, pass `--no-weights`", mil_buffer_string(&out));
}

static void report_unreadable(const file_check *job, int error) {
    mil_arena *arena = job->check.arena;
    const file_uses *uses = job->uses;
    mil_diagnostic *fault = mil_diagnose(
        job->check.diagnostics, &rule_missing, uses->blobs.items[0]->path_span,
        "cannot read the weight file `%s`: %s", uses->path, mil_error_text(arena, error));
    const mil_weight_store *store = job->program->weight_store;
    if (error == ENOENT && store && store->files.count && !store->additions)
        mil_help(fault, "it is not among the files in memory either, the first of which is `%s`",
                 store->files.items[0].path);
    else if (error == ENOENT && mil_is_link(uses->path))
        mil_help(fault, "it is a symbolic link whose target is gone: download the model again");
    else if (error == ENOENT && fault)
        describe_folder(arena, fault, mil_path_folder(arena, uses->path));
}

static void check_path(mil_diagnostics *diagnostics, const mil_blob *blob) {
    const char *path = blob->path->text;
    if (*path == '/' || mil_text_starts_with(mil_symbol_text(blob->path), "@model_path"))
        return;
    mil_diagnostic *fault = mil_diagnose(diagnostics, &rule_path, blob->path_span,
                                         "this path does not say which folder it starts from");
    mil_help(fault, "start it with `@model_path/`, the folder that holds the program");
    uint32_t inside = blob->path_span.start + 1;
    mil_fix(fault, MIL_FIX_UNSAFE, (mil_span){inside, inside}, "@model_path/");
}

void mil_check_weights(const mil_program *program, mil_diagnostics *diagnostics,
                       mil_arena *scratch) {
    mil_symbols by_path = {.arena = scratch};
    MIL_VECTOR(file_uses *) files = {0};
    file_uses *uses = NULL;
    for (size_t i = 0; i < program->blobs.count; i++) {
        const mil_blob *blob = program->blobs.items[i];
        if (!uses || MIL_LAST(uses->blobs)->path != blob->path) {
            mil_symbol *path =
                mil_intern(&by_path, mil_text_of(mil_blob_file(scratch, program, blob)));
            if (!path->meaning) {
                path->meaning = mil_arena_copy(scratch, &(file_uses){path->text}, 1, sizeof *uses);
                MIL_PUSH(scratch, files, path->meaning);
                check_path(diagnostics, blob);
            }
            uses = path->meaning;
        }
        MIL_PUSH(scratch, uses->blobs, blob);
    }

    size_t records_left = program->blobs.count + SPARE_RECORDS;
    for (size_t i = 0; i < files.count; i++) {
        mil_arena *arena = mil_arena_child(scratch);
        file_check job = {{diagnostics, arena, files.items[i]->path},
                          program,
                          files.items[i],
                          .records_left = &records_left};
        int error = mil_with_weight_file(diagnostics->arena, program, job.check.path,
                                         check_open_file, &job);
        if (error)
            report_unreadable(&job, error);
        mil_arena_free(arena);
    }
}
