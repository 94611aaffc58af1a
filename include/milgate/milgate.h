// libmilgate: reads MIL programs and says what is wrong with them.
//
//     mil_program *program = mil_program_load("model.mil");
//     mil_result *result = mil_check(program, NULL);
//     if (result && mil_result_verdict(result) != MIL_PASS) { ... }
//     mil_result_free(result);
//     mil_program_free(program);
//
// The library has no global state, and never prints or exits. Threads may work on separate
// programs at once. Unless a function says otherwise, a NULL result means that memory ran out, and
// strings belong to the object that they came from. Every *_free accepts NULL.
#ifndef MILGATE_MILGATE_H
#define MILGATE_MILGATE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#if defined(__GNUC__)
#define MIL_API __attribute__((visibility("default")))
#else
#define MIL_API
#endif

#ifdef __cplusplus
extern "C" {
#endif

MIL_API const char *mil_version(void);
// Frees a `char *` that the library returned.
MIL_API void mil_string_free(char *string);

// Programs

typedef struct mil_program mil_program;

// Reads a .mil file, a .mlmodelc, a .mlpackage or a .mlmodel. Input that is missing or malformed
// still gives a program, whose check reports the fault.
MIL_API mil_program *mil_program_load(const char *path);
// Copies and parses text. `path` names it in reports, and weight files are sought beside it.
MIL_API mil_program *mil_program_parse(const char *path, const char *text, size_t length);
// Gives a program a weight file that is in memory, to be used in place of any on disk. `path` is as
// the text has it, with or without "@model_path/". The bytes are the whole file, header included.
// They are not copied, and must stay as they are until the program is freed. Call this before the
// program is checked. False if an argument is NULL, or memory ran out.
MIL_API bool mil_program_set_weights(mil_program *program, const char *path, const void *bytes,
                                     size_t size);
// The weight file that the program has in memory under this path; NULL if it has none.
MIL_API const void *mil_program_weights(const mil_program *program, const char *path, size_t *size);
// The path of each weight file that the program reads from disk, in turn, which the caller frees.
// Also NULL past the last.
MIL_API char *mil_program_weight_file(const mil_program *program, size_t index);
// The text that lines, columns and edits refer to, in UTF-8 and followed by a NUL. For a package it
// is the text that `milgate show` prints.
MIL_API const char *mil_program_source(const mil_program *program, size_t *length);
// The next stage of a pipeline, which the first stage owns; NULL after the last.
MIL_API mil_program *mil_program_next_stage(const mil_program *program);
MIL_API void mil_program_free(mil_program *program);

typedef enum {
    MIL_PRINT_CANONICAL, // as Apple's printer would: sorted, floats in hexadecimal, no comments
    MIL_PRINT_FORMATTED, // the original tokens and comments in Apple's layout
    MIL_PRINT_JSON,      // the tree
} mil_print_style;

// The caller frees the text. Also NULL for a program that is unreadable or has syntax errors.
MIL_API char *mil_program_print(const mil_program *program, mil_print_style style);

// Options

typedef struct mil_options mil_options;

MIL_API mil_options *mil_options_new(void);
// Names and values are those of `milgate check`, without the dashes: ("route", "coreml"),
// ("ignore", "perf/,host/"), ("no-weights", "true"). On false, mil_options_error says why.
// ("evidence", PATH) reads that file at once, and may be repeated.
MIL_API bool mil_options_set(mil_options *options, const char *name, const char *value);
MIL_API const char *mil_options_error(const mil_options *options);
MIL_API void mil_options_free(mil_options *options);

// Checking

typedef struct mil_result mil_result;
typedef struct mil_diagnostic mil_diagnostic;
// Proof that a program passed. Nothing reaches Apple's compiler without one.
typedef struct mil_pass mil_pass;

typedef enum {
    MIL_PASS,       // no known obstacle
    MIL_BLOCKED,    // valid MIL that the Neural Engine refuses
    MIL_INVALID,    // not valid MIL
    MIL_UNREADABLE, // missing, over a limit, or no ML Program at all
} mil_verdict;

typedef enum { MIL_NOTE, MIL_WARNING, MIL_ERROR } mil_severity;

MIL_API const char *mil_verdict_name(mil_verdict verdict);
MIL_API const char *mil_severity_name(mil_severity severity);

// NULL options mean the defaults, and a NULL program gives NULL. The program must outlive the
// result; the options need not.
MIL_API mil_result *mil_check(const mil_program *program, const mil_options *options);
MIL_API void mil_result_free(mil_result *result);

MIL_API mil_verdict mil_result_verdict(const mil_result *result);
// Whether `milgate check` would exit 0: the verdict is a pass, and "strict" has no objection.
MIL_API bool mil_result_ok(const mil_result *result);
// NULL unless the result is ok and was checked on the direct route. Also NULL if an error that
// makes a program invalid was silenced, or "no-weights" left weights unchecked. The result owns it.
MIL_API const mil_pass *mil_result_pass(const mil_result *result);

// What a pass rests on. Ops are counted each time that they occur.
typedef enum {
    MIL_INFERRED_OPS,   // only inferred to be accepted on some target; 0 unless it is a pass
    MIL_UNRECORDED_OPS, // with no clear record on some target; 0 unless it is a pass
    MIL_UNCHECKED_OPS,  // with no known signature
    MIL_UNCHECKED_WEIGHTS,
    MIL_SILENCED_FINDINGS,
} mil_reservation;

MIL_API size_t mil_result_reservations(const mil_result *result, mil_reservation kind);
// The first major releases that can load the program. False if it has no valid opset.
MIL_API bool mil_result_needs(const mil_result *result, unsigned *macos, unsigned *ios);

// Diagnostics are in the order of the text. NULL past the last.
MIL_API size_t mil_result_count(const mil_result *result);
MIL_API const mil_diagnostic *mil_result_diagnostic(const mil_result *result, size_t index);
// The report in a format of `milgate check`, which the caller frees. Also NULL for an unknown one.
MIL_API char *mil_result_render(const mil_result *result, const char *format);

MIL_API const char *mil_diagnostic_rule(const mil_diagnostic *diagnostic);
MIL_API mil_severity mil_diagnostic_severity(const mil_diagnostic *diagnostic);
MIL_API const char *mil_diagnostic_message(const mil_diagnostic *diagnostic);
// These two are NULL where there is none.
MIL_API const char *mil_diagnostic_help(const mil_diagnostic *diagnostic);
MIL_API const char *mil_diagnostic_function(const mil_diagnostic *diagnostic);
// A finding may hold at only some shapes of a flexible function. Of the first such, this returns
// the name of input `index` and sets its sizes. NULL past the last input, and for any other
// finding.
MIL_API const char *mil_diagnostic_shape(const mil_diagnostic *diagnostic, size_t index,
                                         const int64_t **sizes, size_t *rank);
// From 1, in characters. The end is just past the last character.
MIL_API unsigned mil_diagnostic_line(const mil_diagnostic *diagnostic);
MIL_API unsigned mil_diagnostic_column(const mil_diagnostic *diagnostic);
MIL_API unsigned mil_diagnostic_end_line(const mil_diagnostic *diagnostic);
MIL_API unsigned mil_diagnostic_end_column(const mil_diagnostic *diagnostic);

// A finding's fix is all of its edits together, which do not overlap. This returns the replacement
// of edit `index`, and sets the bytes of mil_program_source that it replaces. NULL past the last,
// so for index 0 if there is no fix. The fixes of two findings may overlap, and a rewrite that adds
// weights has no edits: <milgate/mend.h> takes care of both.
MIL_API const char *mil_diagnostic_edit(const mil_diagnostic *diagnostic, size_t index,
                                        size_t *start, size_t *end);
// Whether there is a fix, and it keeps the interface and, within fp16 rounding, the result.
MIL_API bool mil_diagnostic_fix_is_safe(const mil_diagnostic *diagnostic);
// What an unsafe fix takes for granted, to follow "it assumes that"; or NULL.
MIL_API const char *mil_diagnostic_assumption(const mil_diagnostic *diagnostic);

#ifdef __cplusplus
}
#endif

#endif
