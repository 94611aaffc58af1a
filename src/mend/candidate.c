#include "mend/candidate.h"

#include "mend/regression.h"
#include "mend/revision.h"
#include "verify/ranges.h"

typedef struct {
    const mil_mend_subject *subject;
    mil_rewrite_filter filter;
    size_t stage;
} stage_job;

static bool permits(void *context, const mil_applied_fix *fix) {
    const stage_job *job = context;
    return !job->subject->is_left_alone[job->stage] &&
           (mil_rule_is_about_validity(fix->rule) || !job->filter.permits ||
            job->filter.permits(job->filter.context, job->stage, fix));
}

// Rewrites keep what a stage computes, so the stages before it run as they were.
static const mil_measured_ranges *measure(void *context, mil_arena *arena,
                                          const mil_program *revision) {
    const stage_job *job = context;
    const mil_mend_subject *subject = job->subject;
    const mil_measured_ranges *ranges;
    mil_measure_ranges(arena, &subject->reference->source,
                       mil_list_stages(arena, subject->repaired)[job->stage], revision, &ranges);
    return ranges;
}

static void fill(const mil_mend_subject *subject, mil_fix_policy policy, mil_rewrite_filter filter,
                 mil_candidate *candidate) {
    candidate->arena = mil_arena_child(subject->arena);
    candidate->stages = MIL_NEW(candidate->arena, mil_fixed_text, subject->stage_count);
    stage_job job = {subject, filter};
    policy.permits = permits;
    policy.context = &job;
    bool has_changed = false;
    for (; job.stage < subject->stage_count; job.stage++) {
        mil_fixed_text *fixed = &candidate->stages[job.stage];
        *fixed = mil_apply_fixes(candidate->arena, &subject->stages[job.stage], &policy);
        has_changed |= fixed->changes.count > 0;
    }
    mil_program **link = &candidate->revision;
    for (size_t i = 0; has_changed && i < subject->stage_count; i++, link = &(*link)->next_stage)
        if (!(*link = mil_program_with_text(&subject->stages[i], candidate->stages[i].text, 0)))
            mil_arena_fail(subject->arena);
}

// With no target, the check has no rewrite to offer.
void mil_repair_candidate(const mil_mend_subject *subject, mil_candidate *candidate) {
    mil_options language = *subject->options;
    language.route = MIL_ROUTE_NONE;
    fill(subject, (mil_fix_policy){&language, subject->allowed}, (mil_rewrite_filter){0},
         candidate);
}

void mil_rewrite_candidate(const mil_mend_subject *subject, mil_rewrite_filter filter,
                           mil_candidate *candidate) {
    fill(subject,
         (mil_fix_policy){subject->options, subject->allowed,
                          .measure = subject->measures_ranges ? measure : NULL},
         filter, candidate);
}

size_t mil_count_rewrites(const mil_mend_subject *subject, const mil_candidate *candidate,
                          bool only_unsafe) {
    size_t count = 0;
    for (size_t stage = 0; stage < subject->stage_count; stage++) {
        const mil_fixed_text *fixed = &candidate->stages[stage];
        for (size_t i = 0; i < fixed->applied.count; i++) {
            const mil_applied_fix *fix = &fixed->applied.items[i];
            count += !mil_rule_is_about_validity(fix->rule) && (fix->assumption || !only_unsafe);
        }
    }
    return count;
}

void mil_assess_candidate(const mil_mend_subject *subject, mil_candidate *candidate) {
    const mil_program *model = mil_candidate_model(subject, candidate);
    candidate->figures = mil_check_figures(candidate->arena, model, subject->options);
    candidate->figures.unsafe_rewrites = mil_count_rewrites(subject, candidate, true);
    candidate->interface = mil_compare_interfaces(candidate->arena, subject->repaired, model);
    if (subject->reference && !candidate->interface.needed_port)
        mil_run_figures(candidate->arena, subject->reference, model, &candidate->figures);
}

void mil_discard_candidate(mil_candidate *candidate) {
    mil_program_free(candidate->revision);
    mil_arena_free(candidate->arena);
    *candidate = (mil_candidate){0};
}
