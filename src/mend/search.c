#include "mend/search.h"

#include <stdlib.h>

#include "mend/losses.h"
#include "mend/regression.h"

// Beyond the one for each rule. They isolate one harmful rewrite among 256.
enum { MOST_HALVED_TRIALS = 16 };

// Known again by its finding's place in the original text.
typedef struct {
    const mil_rule *rule;
    size_t stage;
    uint32_t offset;
    bool is_permitted;
} rewrite;

typedef struct {
    size_t first, end;
} group;

typedef struct {
    const mil_mend_subject *subject;
    mil_rewrite_choice *choice;
    MIL_VECTOR(rewrite) rewrites; // sorted
    MIL_VECTOR(group) groups;     // in the order of their trials
} search;

static bool is_numeric(const rewrite *it) {
    return mil_rule_in_family(it->rule, "numeric/");
}

// Until the numbers are right, the error says little of the other rewrites. So those come first.
static int compare_rewrites(const void *left, const void *right) {
    const rewrite *a = left, *b = right;
    if (a->rule != b->rule)
        return is_numeric(a) != is_numeric(b) ? is_numeric(b) - is_numeric(a)
                                              : strcmp(a->rule->id, b->rule->id);
    if (a->stage != b->stage)
        return a->stage < b->stage ? -1 : 1;
    return (a->offset > b->offset) - (a->offset < b->offset);
}

// Among other fixes, a finding may be at a place not seen before. It then goes with its neighbour.
static bool permits(const void *context, size_t stage, const mil_applied_fix *fix) {
    const search *s = context;
    const rewrite *items = s->rewrites.items, key = {fix->rule, stage, fix->offset};
    size_t low = 0, high = s->rewrites.count - 1;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (compare_rewrites(&items[middle], &key) < 0)
            low = middle + 1;
        else
            high = middle;
    }
    low -= low && items[low].rule != fix->rule;
    return items[low].rule == fix->rule && items[low].is_permitted;
}

// The numeric rules are one group, since a model that overflows twice is no better for one fix.
static void list_rewrites(search *s) {
    mil_arena *arena = s->subject->arena;
    for (size_t stage = 0; stage < s->subject->stage_count; stage++) {
        const mil_fixed_text *fixed = &s->choice->best.stages[stage];
        for (size_t i = 0; i < fixed->applied.count; i++)
            if (!mil_rule_is_about_validity(fixed->applied.items[i].rule))
                MIL_PUSH(
                    arena, s->rewrites,
                    (rewrite){fixed->applied.items[i].rule, stage, fixed->applied.items[i].offset});
    }
    rewrite *items = s->rewrites.items;
    if (items)
        qsort(items, s->rewrites.count, sizeof *items, compare_rewrites);
    for (size_t i = 0; i < s->rewrites.count; i++) {
        if (!i || (items[i].rule != items[i - 1].rule && !is_numeric(&items[i])))
            MIL_PUSH(arena, s->groups, (group){i});
        MIL_LAST(s->groups).end = i + 1;
    }
}

static const char *harm_of(const search *s, const mil_candidate *before,
                           const mil_candidate *after) {
    mil_arena *arena = s->subject->arena;
    if (after->interface.needed_port)
        return mil_arena_printf(arena,
                                "change `%s`, which the model's classifier or another stage needs",
                                after->interface.needed_port);
    // Small rises must not add up either.
    const char *loss = mil_find_lost_accuracy(arena, &before->figures, &after->figures);
    return loss ? loss
                : mil_find_raised_error(arena, &s->choice->repaired.figures, &after->figures);
}

// NULL if the step is worth taking.
static const char *loss_of(const search *s, const mil_candidate *before,
                           const mil_candidate *after) {
    const char *harm = harm_of(s, before, after);
    return harm || mil_is_needed(&before->figures, &after->figures)
               ? harm
               : mil_find_cost(s->subject->arena, &before->figures, &after->figures);
}

static void set_permitted(search *s, group tried, bool is_permitted) {
    for (size_t i = tried.first; i < tried.end; i++)
        s->rewrites.items[i].is_permitted = is_permitted;
}

static void make_trial(search *s) {
    mil_rewrite_candidate(s->subject, (mil_rewrite_filter){permits, s}, &s->choice->trial);
}

static void replace(mil_candidate *kept, mil_candidate *better) {
    mil_discard_candidate(kept);
    *kept = *better;
    *better = (mil_candidate){0};
}

// Returns NULL, or why the group is not kept.
static const char *admit(search *s, group tried) {
    mil_rewrite_choice *choice = s->choice;
    set_permitted(s, tried, true);
    make_trial(s);
    mil_assess_candidate(s->subject, &choice->trial);
    const char *loss = loss_of(s, &choice->best, &choice->trial);
    set_permitted(s, tried, !loss);
    if (loss)
        mil_discard_candidate(&choice->trial);
    else
        replace(&choice->best, &choice->trial);
    return loss;
}

static void refuse(search *s, group tried, const char *loss) {
    mil_arena *arena = s->subject->arena;
    const rewrite *items = s->rewrites.items;
    for (size_t i = tried.first; i < tried.end; i++)
        if (i == tried.first || items[i].rule != items[i - 1].rule)
            MIL_PUSH(arena, s->choice->refusals, (mil_refusal){items[i].rule, loss});
    size_t middle = tried.first + (tried.end - tried.first) / 2;
    if (middle == tried.first)
        return;
    MIL_PUSH(arena, s->groups, (group){tried.first, middle});
    MIL_PUSH(arena, s->groups, (group){middle, tried.end});
}

static bool needs_search(const search *s) {
    const mil_candidate *repaired = &s->choice->repaired, *all = &s->choice->best;
    return harm_of(s, repaired, all) ||
           mil_find_cost(s->subject->arena, &repaired->figures, &all->figures) ||
           (!s->subject->is_quick && s->groups.count > 1 &&
            mil_may_hide_loss(&repaired->figures, &all->figures));
}

static void admit_groups(search *s) {
    // With no rewrite, it is the repaired model again; but it knows which findings have fixes.
    make_trial(s);
    s->choice->trial.figures = s->choice->repaired.figures;
    replace(&s->choice->best, &s->choice->trial);
    size_t most = s->groups.count + MOST_HALVED_TRIALS;
    for (size_t i = 0; i < s->groups.count && i < most; i++) {
        group tried = s->groups.items[i];
        const char *loss = admit(s, tried);
        if (loss)
            refuse(s, tried, loss);
    }
}

void mil_choose_rewrites(const mil_mend_subject *subject, mil_rewrite_choice *choice) {
    search s = {subject, choice};
    list_rewrites(&s);
    if (!s.rewrites.count || !needs_search(&s))
        return;
    replace(&choice->all, &choice->best);
    admit_groups(&s);
    // Rewrites that were refused one by one may pay together.
    if (loss_of(&s, &choice->best, &choice->all))
        mil_discard_candidate(&choice->all);
    else
        replace(&choice->best, &choice->all);
}
