// Writes a folder of files, whole or not at all, and never in place of one that holds an input.
//
// Each `name` is a path within the new folder. After the first fault, no more is written.
#pragma once

#include "file/open_file.h"
#include "file/replace_folder.h"

typedef struct mil_folder_writer mil_folder_writer;

typedef struct {
    const char *output; // as the user spelled it
    const mil_folder_replacement *plan;
    // Asked between pieces of the work, which is given up if it returns true. May be NULL.
    bool (*is_cancelled)(void);
    // Returns NULL, or a sentence that says why it gave up. The arena is freed afterwards.
    const char *(*fill)(const void *context, mil_arena *arena, mil_folder_writer *writer);
    const void *context;
} mil_folder_job;

// Returns NULL, or a sentence that says why nothing was written. Call it under mil_arena_run.
const char *mil_write_folder(mil_arena *arena, const mil_folder_job *job);

// NULL, or why the planned folder must not be replaced: that would remove `input`, which may be
// NULL.
const char *mil_loss_of_input(mil_arena *arena, const mil_folder_replacement *plan,
                              const char *input);
// For a file that the new content is read from. Those that are copied need no such call.
void mil_folder_protect(mil_folder_writer *writer, const char *input);

void mil_folder_add_folder(mil_folder_writer *writer, const char *name);
void mil_folder_add_file(mil_folder_writer *writer, const char *name, const mil_open_file *content);
void mil_folder_add_bytes(mil_folder_writer *writer, const char *name, mil_text bytes);
void mil_folder_add_copy(mil_folder_writer *writer, const char *name, const char *source);

// Copies all of `source` that has been neither added nor left out. Links are followed, since a
// cache of downloads makes a link of every file.
void mil_folder_add_rest(mil_folder_writer *writer, const char *source);
void mil_folder_leave_out(mil_folder_writer *writer, const char *name);
