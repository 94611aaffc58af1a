// The files of one mended program: its text, and a weight file where it needs a new one.
#pragma once

#include "ast/program.h"
#include "file/open_file.h"

typedef struct {
    mil_text text;                // in UTF-8
    const char *weights_path;     // as the text spells it; NULL if the old files will do
    const mil_open_file *weights; // read from the old files, as it is written
} mil_program_files;

// Both return NULL, or what could not be read.

// For the original's folder. Weights that rewrites added go at the end of one of its files.
const char *mil_files_in_place(mil_arena *arena, const mil_program *original,
                               const mil_program *mended, mil_program_files *files);
// For anywhere: all of its weights go to one file.
const char *mil_files_of_copy(mil_arena *arena, const mil_program *mended, const char *weights_path,
                              mil_program_files *files);

// Whether the text names weights that only its mending holds.
bool mil_has_added_weights(const mil_program *mended);

// The file that `weights_path` stands for, or NULL.
const char *mil_weights_file_of(mil_arena *arena, const mil_program *mended,
                                const mil_program_files *files);
// The text as its file holds it.
mil_text mil_encoded_text(mil_arena *arena, const mil_program *mended,
                          const mil_program_files *files);
