#include "base/fold.h"

#include "base/hash.h"

enum { FEWEST_TO_FOLD = 4, MOST_SHOWN_PER_RULE = 20 };

typedef struct {
    uint64_t key;
    size_t members, shown;
    size_t last_fold;
} group;

static uint64_t rule_key(const mil_diagnostic *finding) {
    return mil_hash_word((uintptr_t)finding->rule, finding->severity);
}

// Layers differ in the numbers within their names, which a message has in backticks.
static uint64_t message_key(const mil_diagnostic *finding) {
    uint64_t key = rule_key(finding);
    bool in_code = false, in_name = false;
    for (const char *c = finding->message; *c; c++) {
        in_code ^= *c == '`';
        in_name = in_code && (*c == '_' || (in_name && mil_is_digit(*c)));
        if (!in_name)
            key = mil_hash_word(key, (unsigned char)*c);
    }
    return key;
}

static group *group_of(mil_arena *arena, mil_table *groups, uint64_t key) {
    group *found;
    for (size_t at = (uint32_t)key; (found = mil_table_next(groups, (uint32_t)key, &at));)
        if (found->key == key)
            return found;
    found = MIL_NEW(arena, group, 1);
    found->key = key;
    mil_table_add(arena, groups, (uint32_t)key, found);
    return found;
}

bool mil_will_be_folded(mil_arena *arena, mil_table *seen, const mil_diagnostic *finding) {
    return ++group_of(arena, seen, message_key(finding))->members >= FEWEST_TO_FOLD;
}

static void fold_under(mil_fold *fold, const mil_diagnostic *finding) {
    if (fold->more < MIL_FOLD_LINES)
        fold->lines[fold->more] = finding->start.line;
    fold->more++;
}

mil_folds mil_fold_findings(mil_arena *arena, const mil_diagnostics *findings) {
    mil_table groups = {0};
    for (size_t i = 0; i < findings->kept.count; i++)
        group_of(arena, &groups, message_key(findings->kept.items[i]))->members++;

    mil_folds folds = {0};
    for (size_t i = 0; i < findings->kept.count; i++) {
        const mil_diagnostic *finding = findings->kept.items[i];
        group *alike = group_of(arena, &groups, message_key(finding));
        group *of_rule = group_of(arena, &groups, rule_key(finding));
        if (folds.count && alike->shown && alike->members >= FEWEST_TO_FOLD) {
            fold_under(&folds.items[alike->last_fold], finding);
        } else if (folds.count && of_rule->shown == MOST_SHOWN_PER_RULE) {
            fold_under(&folds.items[of_rule->last_fold], finding);
            folds.items[of_rule->last_fold].is_mixed = true;
        } else {
            alike->last_fold = of_rule->last_fold = folds.count;
            alike->shown++;
            of_rule->shown++;
            MIL_PUSH(arena, folds, (mil_fold){.shown = finding});
        }
    }
    return folds;
}
