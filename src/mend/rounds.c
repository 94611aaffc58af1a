#include "mend/rounds.h"

#include "fix/cascade.h"
#include "mend/blame.h"
#include "mend/dead_code.h"
#include "mend/regression.h"
#include "mend/revision.h"

enum {
    MAX_FOLLOW_UPS = 8,    // a fix may call for another: a corrected op, for a missing argument
    MAX_NEARBY_BLAMES = 4, // in a row; then the cause is sought in the whole function
    MAX_BATCHES = 32,      // that a round tries
    MAX_CHECKS = 1024,     // ends fixes that undo each other
};

// Each goes on until it has nothing more to give.
typedef enum { REPAIRS, REWRITES, GUESSES, PHASE_COUNT } phase;

typedef struct {
    mil_program *program; // NULL for the original, which is the caller's
    mil_result *result;
} version;

typedef struct {
    mil_arena *arena, *scratch;
    const mil_program *original;
    mil_options options;
    const mil_fix_policy *policy;
    version current, trial;
    mil_changes trial_changes; // from the current text
    mil_fixed_text out;
} mender;

typedef struct {
    mil_selection fixes;
    unsigned blames; // how often suspects have been taken out of it
} batch;

typedef MIL_VECTOR(batch) batches;

// Versions of the text

static void discard(version *v) {
    mil_result_free(v->result);
    mil_program_free(v->program);
    *v = (version){0};
}

static void extend_fixes(void *context) {
    mil_result *result = context;
    mil_extend_fixes(result->program, &result->diagnostics);
}

static void check(mender *m, version *v, const mil_program *program) {
    mil_arena *arena = mil_arena_child(m->arena);
    if (m->policy->measure)
        m->options.ranges = m->policy->measure(m->policy->context, arena, program);
    v->result = mil_check(program, &m->options);
    mil_arena_free(arena);
    if (!v->result || (m->policy->allowed == MIL_FIX_UNSAFE &&
                       !mil_arena_run(v->result->arena, extend_fixes, v->result)))
        mil_arena_fail(m->arena);
    m->out.checks++;
}

static void parse(mender *m, version *v, mil_text text) {
    discard(v);
    v->program = mil_program_with_text(m->original, text, SIZE_MAX);
    if (!v->program)
        mil_arena_fail(m->arena);
}

// Trials

// The finding is the trial's, or the current text's if there is no trial.
static mil_applied_fix fix_for(const mender *m, const mil_diagnostic *finding) {
    uint32_t offset = mil_origin_of(&m->trial_changes, finding->span.start).start;
    return (mil_applied_fix){finding->rule, mil_origin_of(&m->out.changes, offset).start};
}

// Why it is not tried; or else why it would be left if it were.
static mil_unfixed_reason reason_to_leave(const mender *m, const mil_diagnostic *finding) {
    const mil_fix_policy *policy = m->policy;
    if (!finding->edits.count)
        return MIL_HAS_NO_FIX;
    if (finding->safety > policy->allowed)
        return MIL_FIX_IS_UNSAFE;
    mil_applied_fix fix = fix_for(m, finding);
    return !policy->permits || policy->permits(policy->context, &fix) ? MIL_FIX_FAILED
                                                                      : MIL_FIX_NOT_PERMITTED;
}

static bool is_allowed(const mender *m, const mil_diagnostic *finding) {
    return reason_to_leave(m, finding) == MIL_FIX_FAILED;
}

static phase phase_of(const mil_diagnostic *finding) {
    if (finding->safety == MIL_FIX_UNSAFE)
        return GUESSES;
    return mil_rule_is_about_validity(finding->rule) ? REPAIRS : REWRITES;
}

static void record(mender *m, const mil_diagnostic *finding) {
    mil_applied_fix fix = fix_for(m, finding);
    if (finding->safety == MIL_FIX_UNSAFE)
        fix.assumption = mil_arena_printf(m->arena, "%s", finding->assumption);
    MIL_PUSH(m->arena, m->out.applied, fix);
}

// The trial starts as the current text.
static void edit_trial(mender *m, mil_arena *arena, const mil_edits *edits) {
    const mil_program *from = m->trial.program ? m->trial.program : m->current.program;
    mil_buffer text = {.arena = arena};
    mil_changes step = mil_apply_edits(&text, &from->source, edits);
    mil_changes changes = mil_compose_changes(m->arena, &m->trial_changes, &step);
    mil_arena_release(m->trial_changes.items);
    m->trial_changes = changes;
    parse(m, &m->trial, mil_buffer_text(&text));
}

// Applies fixes to the trial, and checks it.
static void advance(mender *m, mil_arena *arena, const mil_selection *fixes) {
    const mil_result *from = m->trial.result ? m->trial.result : m->current.result;
    bool has_rewrite = false;
    for (size_t i = 0; i < fixes->count; i++) {
        const mil_diagnostic *finding = mil_selected(from, fixes, i);
        record(m, finding);
        has_rewrite |= !mil_rule_is_about_validity(finding->rule);
    }
    mil_edits edits = mil_selected_edits(arena, from, fixes);
    edit_trial(m, arena, &edits);
    if (has_rewrite) {
        edits = mil_dead_code_edits(arena, m->current.program, m->trial.program, &m->trial_changes);
        if (edits.count)
            edit_trial(m, arena, &edits);
    }
    check(m, &m->trial, m->trial.program);
}

static void end_trial(mender *m) {
    discard(&m->trial);
    mil_arena_release(m->trial_changes.items);
    m->trial_changes = (mil_changes){0};
}

static void keep_trial(mender *m) {
    mil_changes changes = mil_compose_changes(m->arena, &m->out.changes, &m->trial_changes);
    mil_arena_release(m->out.changes.items);
    m->out.changes = changes;
    discard(&m->current);
    m->current = m->trial;
    m->trial = (version){0};
}

// The regressions that have fixes of their own. An exact rewrite must not need a guess.
static mil_selection follow_ups(const mender *m, const mil_selection *regressions, phase kind) {
    mil_selection fixable = {0};
    for (size_t i = 0; i < regressions->count; i++) {
        const mil_diagnostic *finding = mil_selected(m->trial.result, regressions, i);
        if (is_allowed(m, finding) && !(kind == REWRITES && phase_of(finding) == GUESSES))
            MIL_PUSH(m->scratch, fixable, regressions->items[i]);
    }
    return fixable.count ? mil_select_disjoint(m->scratch, m->trial.result, &fixable).first
                         : fixable;
}

static mil_selection apply_and_compare(mender *m, const mil_selection *next,
                                       const mil_selection *fixes, phase kind) {
    mil_arena *arena = mil_arena_child(m->scratch);
    advance(m, arena, next);
    mil_arena_free(arena);
    return mil_find_regressions(m->scratch, &(mil_comparison){m->current.result, m->trial.result,
                                                              &m->trial_changes, fixes,
                                                              .may_uncover = kind == REPAIRS});
}

// Keeps all of the fixes, or none. Returns where in the current text they left regressions.
static mil_offsets try_fixes(mender *m, const mil_selection *fixes, phase kind) {
    size_t applied = m->out.applied.count;
    mil_selection regressions = apply_and_compare(m, fixes, fixes, kind);
    for (unsigned step = 0; step < MAX_FOLLOW_UPS; step++) {
        mil_selection next = follow_ups(m, &regressions, kind);
        if (!next.count)
            break;
        regressions = apply_and_compare(m, &next, fixes, kind);
    }
    mil_offsets places = {0};
    for (size_t i = 0; i < regressions.count; i++) {
        uint32_t offset = mil_selected(m->trial.result, &regressions, i)->span.start;
        MIL_PUSH(m->scratch, places, mil_origin_of(&m->trial_changes, offset).start);
    }
    if (regressions.count)
        m->out.applied.count = applied;
    else
        keep_trial(m);
    end_trial(m);
    return places;
}

// Rounds

static void add_batch(mender *m, batches *pending, batch added) {
    if (added.fixes.count)
        MIL_PUSH(m->scratch, *pending, added);
}

// A round ends with its first success, which should leave the least for later rounds.
static batch take_largest(batches *pending) {
    batch *largest = pending->items;
    for (size_t i = 1; i < pending->count; i++)
        if (pending->items[i].fixes.count > largest->fixes.count)
            largest = &pending->items[i];
    batch taken = *largest;
    *largest = pending->items[--pending->count];
    return taken;
}

// If it fails, leaves the parts of it that may yet succeed.
static bool try_batch(mender *m, batch tried, phase kind, batches *pending) {
    const mil_result *result = m->current.result;
    mil_partition disjoint = mil_select_disjoint(m->scratch, result, &tried.fixes);
    mil_offsets regressions = try_fixes(m, &disjoint.first, kind);
    if (!regressions.count)
        return true;
    mil_blame blame =
        mil_blame_fixes(m->scratch, result, &disjoint.first, &regressions,
                        tried.blames < MAX_NEARBY_BLAMES ? MIL_BLAME_NEARBY : MIL_BLAME_FUNCTION);
    add_batch(m, pending, (batch){blame.parts.first, blame.has_cleared ? tried.blames + 1 : 0});
    add_batch(m, pending, (batch){blame.parts.second});
    add_batch(m, pending, (batch){disjoint.second});
    return false;
}

static mil_selection candidates(const mender *m, phase kind) {
    const mil_diagnostics *list = &m->current.result->diagnostics;
    mil_selection fixes = {0};
    for (size_t i = 0; i < list->kept.count; i++)
        if (is_allowed(m, list->kept.items[i]) && phase_of(list->kept.items[i]) == kind)
            MIL_PUSH(m->scratch, fixes, i);
    return fixes;
}

static bool run_round(mender *m, phase kind) {
    m->scratch = mil_arena_child(m->arena);
    batches pending = {0};
    add_batch(m, &pending, (batch){candidates(m, kind)});
    bool has_changed = false;
    for (unsigned tries = 0; !has_changed && pending.count && tries < MAX_BATCHES; tries++) {
        m->out.gave_up = m->out.checks >= MAX_CHECKS;
        has_changed = !m->out.gave_up && try_batch(m, take_largest(&pending), kind, &pending);
    }
    mil_arena_free(m->scratch);
    return has_changed;
}

// Ends once every phase has had a round on the same text.
static void run_rounds(mender *m) {
    phase kind = REPAIRS;
    for (unsigned idle = 0; idle < PHASE_COUNT;) {
        idle = run_round(m, kind) ? 0 : idle + 1;
        kind = idle ? (kind + 1) % PHASE_COUNT : kind;
    }
}

static void count_left(mender *m, const mil_diagnostic *finding) {
    mil_unfixed_reason reason = reason_to_leave(m, finding);
    for (size_t i = 0; i < m->out.left.count; i++) {
        mil_unfixed *left = &m->out.left.items[i];
        if (left->rule == finding->rule && left->severity == finding->severity &&
            left->reason == reason) {
            left->count++;
            return;
        }
    }
    MIL_PUSH(m->arena, m->out.left, (mil_unfixed){finding->rule, finding->severity, reason, 1});
}

static void mend(void *context) {
    mender *m = context;
    // The text is parsed again, since the original has only as many findings as a report shows.
    if (m->original->source.length) {
        parse(m, &m->current, m->out.text);
        check(m, &m->current, m->current.program);
        run_rounds(m);
    } else {
        check(m, &m->current, m->original);
    }
    const mil_diagnostics *left = &m->current.result->diagnostics;
    for (size_t i = 0; i < left->kept.count; i++)
        count_left(m, left->kept.items[i]);
    m->out.is_ok = mil_result_ok(m->current.result);
    if (m->out.changes.count) {
        const mil_source *source = &m->current.program->source;
        m->out.text =
            (mil_text){mil_arena_string(m->arena, source->text, source->length), source->length};
    }
}

size_t mil_count_unfixed(const mil_fixed_text *fixed, mil_unfixed_reason reason) {
    size_t count = 0;
    for (size_t i = 0; i < fixed->left.count; i++)
        count += fixed->left.items[i].reason == reason ? fixed->left.items[i].count : 0;
    return count;
}

mil_fixed_text mil_apply_fixes(mil_arena *arena, const mil_program *program,
                               const mil_fix_policy *policy) {
    mender m = {arena, .original = program, .options = *policy->options, .policy = policy,
                .out.text = {program->source.text, program->source.length}};
    m.options.with_fixes = m.options.lists_each_op = true;
    bool has_finished = mil_arena_run(arena, mend, &m);
    discard(&m.trial);
    discard(&m.current);
    if (!has_finished)
        mil_arena_fail(arena);
    return m.out;
}
