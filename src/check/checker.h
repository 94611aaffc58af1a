// What the passes of one check share. driver/check.c runs them.
#pragma once

#include "ast/program.h"
#include "evidence/target.h"

// A finding that was made of an obstacle, with what the obstacle is about. Those may be NULL.
typedef struct {
    mil_diagnostic *finding;
    const mil_function *function;
    const mil_op *op;
    const mil_variable *tensor;
} mil_target_finding;

typedef struct {
    const mil_program *program;
    mil_target target;
    bool with_fixes;    // findings get their rewrites
    bool hides_repeats; // so their help need not tell of a rewrite
    bool no_weights;    // weight files are not to be opened
    mil_result *result;
    mil_diagnostics *diagnostics;
    mil_arena *scratch;                             // lasts for the check
    MIL_VECTOR(mil_target_finding) target_findings; // those that were kept

    // The function at hand.
    const mil_function *function;
    mil_arena *function_scratch; // lasts for the function
    bool *faulty;                // by op index: an error was reported, so later passes skip it
    bool *refused_by_coreml;     // by op index: it has a `coreml/` error, so it falls back nowhere
    bool all_ops_valid;          // none is faulty or broken
    bool has_needless_unknowns;  // a result is declared with a `?` where its size may be known
} mil_checker;

// For each function. Is it valid MIL?
void mil_check_flexible_shapes(mil_checker *checker);
void mil_check_ops(mil_checker *checker);

// Last. Gives the findings their rewrites.
void mil_attach_fixes(mil_checker *checker);
