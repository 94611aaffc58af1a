#include "mend/entries.h"

typedef struct {
    mil_mending_entries *entries;
    mil_symbols known; // each rule and note means the index of their entry
} tally;

// The note outlives the entries.
static void add(tally *t, const mil_rule *rule, const char *note, size_t count) {
    mil_arena *arena = t->known.arena;
    mil_symbol *key = mil_intern(
        &t->known, mil_text_of(mil_arena_printf(arena, "%s %s", rule->id, note ? note : "")));
    if (!key->meaning) {
        key->meaning = mil_arena_copy(arena, &t->entries->count, 1, sizeof(size_t));
        MIL_PUSH(arena, *t->entries, (mil_mending_entry){rule->id, 0, note});
    }
    t->entries->items[*(size_t *)key->meaning].count += count;
}

static const char *why_left(const mil_mending *mending, const mil_unfixed *left) {
    const mil_rewrite_choice *choice = &mending->choice;
    switch (left->reason) {
    case MIL_HAS_NO_FIX: return "no fix is known";
    case MIL_FIX_IS_UNSAFE: return "the fix is unsafe, and unsafe fixes were not asked for";
    case MIL_FIX_FAILED: return "the fix would bring another error";
    case MIL_FIX_NOT_PERMITTED: break;
    }
    for (size_t i = choice->refusals.count; i--;)
        if (choice->refusals.items[i].rule == left->rule)
            return mil_arena_printf(mending->arena, "the fix would %s",
                                    choice->refusals.items[i].loss);
    return "the fix was not tried, since others were left out";
}

// A note that has no fix is no fault that mending failed at.
static bool is_advice(const mil_unfixed *left) {
    return left->severity == MIL_NOTE && left->reason == MIL_HAS_NO_FIX;
}

void mil_list_entries(mil_mending *mending) {
    tally fixed = {&mending->fixed, {.arena = mending->arena}};
    tally left = {&mending->left, {.arena = mending->arena}};
    tally refused = {&mending->refused, {.arena = mending->arena}};
    for (size_t stage = 0; stage < mending->subject.stage_count; stage++) {
        const mil_fixed_text *text = mil_mended_stage(mending, stage);
        for (size_t i = 0; i < text->applied.count; i++)
            add(&fixed, text->applied.items[i].rule, text->applied.items[i].assumption, 1);
        for (size_t i = 0; !mending->subject.is_left_alone[stage] && i < text->left.count; i++) {
            const mil_unfixed *it = &text->left.items[i];
            if (!is_advice(it))
                add(&left, it->rule, why_left(mending, it), it->count);
            if (it->reason == MIL_FIX_NOT_PERMITTED)
                add(&refused, it->rule, why_left(mending, it), it->count);
        }
    }
}
