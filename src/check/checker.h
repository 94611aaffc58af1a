// What the passes of one check share. check.c runs them in the order listed here.
#pragma once

#include "check/result.h"

typedef struct {
    const mil_program *program;
    const mil_options *options;
    mil_route route;
    mil_result *result;
    mil_diagnostics *diagnostics;
    mil_arena *scratch; // lasts for the check
    mil_table op_names; // of the ops that have been considered for the result's `unproven`

    // The function at hand.
    const mil_function *function;
    mil_arena *function_scratch; // lasts for the function
    bool *faulty;                // by op index: an error was reported, so later passes skip it
    bool all_ops_valid;          // none is faulty or broken
} mil_checker;

// For each function. Is it valid MIL?
void mil_check_flexible_shapes(mil_checker *checker);
void mil_check_ops(mil_checker *checker);

// For each function, unless the route is none. Will the Neural Engine take it?
void mil_check_target(mil_checker *checker);
// Once, after the functions, on the same condition.
void mil_check_target_program(mil_checker *checker);

// Last. Gives the findings their rewrites.
void mil_attach_fixes(mil_checker *checker);
