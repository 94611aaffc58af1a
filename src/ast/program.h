// A program: its text, its tree, and what went wrong while reading it. Immutable once loaded.
#pragma once

#include "ast/classifier.h"
#include "ast/description.h"
#include "ast/tree.h"
#include "base/diagnostic.h"
#include "lexer/version.h"

typedef enum {
    MIL_FROM_TEXT,     // a .mil file, a .mlmodelc, or a string
    MIL_FROM_PROTOBUF, // a .mlpackage or .mlmodel; the source is the text Apple would write for it
} mil_origin;

typedef struct mil_weight_store mil_weight_store; // see model/weight_store.h

struct mil_program {
    mil_arena *arena;
    const char *path;       // as the user spelled it
    const char *file;       // the file that holds the program; NULL for a string or stdin
    const char *model_path; // the folder that `@model_path` stands for
    const char *stage;      // its name within a pipeline or a bundle; NULL for the main program
    mil_program *next_stage;
    const char *foreign_stage; // of a pipeline: its first stage that is no ML Program, or NULL
    mil_origin origin;
    const mil_description *description; // NULL for text
    const mil_description *pipeline;    // the outermost, which the first stage holds; or NULL
    const mil_classifier *classifier;   // from the `classify` that a package's text omits; or NULL
    mil_weight_store *weight_store;     // its weight files that are in memory; or NULL
    mil_source source;
    mil_text encoded; // the bytes that the source was decoded from

    mil_symbols symbols;
    mil_types types;
    unsigned minor_version;
    mil_attributes attributes;
    MIL_VECTOR(mil_function) functions;
    MIL_VECTOR(const mil_blob *) blobs; // every well-formed BLOBFILE, in the order of the text
    MIL_VECTOR(mil_span) comments;

    mil_diagnostics diagnostics;
};

// An empty program in an arena of its own, to be filled under mil_arena_run(program->arena, …).
// NULL if memory ran out.
mil_program *mil_program_new(const char *path);

// Readable, and free of syntax errors: the tree holds all of the text.
bool mil_program_is_whole(const mil_program *program);

// What encloses an offset, or NULL. The op is the innermost.
const mil_function *mil_function_at(const mil_program *program, uint32_t offset);
const mil_op *mil_op_at(const mil_function *function, uint32_t offset);
