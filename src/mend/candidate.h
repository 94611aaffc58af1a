// A model with some choice of its fixes applied.
#pragma once

#include "mend/figures.h"
#include "mend/interface.h"
#include "mend/rounds.h"

typedef struct {
    mil_arena *arena;
    mil_fixed_text *stages;
    mil_program *revision; // of every stage; NULL if no text has changed
    mil_figures figures;
    mil_interface_changes interface;
} mil_candidate;

// What all candidates of one model share.
typedef struct {
    mil_arena *arena;
    const mil_program *original;
    size_t stage_count;
    const mil_program *stages; // copies of the original's that may take added weights
    const bool *is_left_alone; // by stage
    const mil_options *options;
    mil_fix_safety allowed;

    // The original with its text repaired, which rewrites are held against; NULL until it is made.
    const mil_program *repaired;
    const mil_reference_run *reference; // of that; NULL if it is not run
    bool measures_ranges;
    bool is_quick; // the caller wants no run, nor any trial that it can be spared
} mil_mend_subject;

// Which rewrites a candidate may have. It always has the repairs.
typedef struct {
    bool (*permits)(const void *context, size_t stage, const mil_applied_fix *fix);
    const void *context;
} mil_rewrite_filter;

// Both fill an empty candidate, which the caller discards even if the subject's arena fails. A
// zeroed filter permits all.
void mil_repair_candidate(const mil_mend_subject *subject, mil_candidate *candidate);
void mil_rewrite_candidate(const mil_mend_subject *subject, mil_rewrite_filter filter,
                           mil_candidate *candidate);
// Sets its figures, and how its interface differs from the repaired model's.
void mil_assess_candidate(const mil_mend_subject *subject, mil_candidate *candidate);
// Its fixes that are no repairs of the text.
size_t mil_count_rewrites(const mil_mend_subject *subject, const mil_candidate *candidate,
                          bool only_unsafe);
// Leaves it empty.
void mil_discard_candidate(mil_candidate *candidate);

static inline const mil_program *mil_candidate_model(const mil_mend_subject *subject,
                                                     const mil_candidate *candidate) {
    return candidate->revision ? candidate->revision : subject->original;
}
