// Which rewrite answers which obstacle.
#include "rewrite/table.h"

#include "check/coreml/rules.h"
#include "check/target/rules.h"
#include "evidence/record.h"
#include "rewrite/rewrites.h"

static const mil_rewrite rewrites[] = {
#define REWRITE(rule, function, ...) {&rule, function, __VA_ARGS__},
#include "rewrite/table.def"
};

static bool replaces(const mil_rewrite *rewrite, mil_op_kind kind) {
    for (size_t i = 0; i < MIL_COUNT(rewrite->ops) && rewrite->ops[i]; i++)
        if (rewrite->ops[i] == kind || (kind && rewrite->ops[i] == MIL_ANY_OP))
            return true;
    return !kind && !rewrite->ops[0];
}

static bool is_available(mil_op_kind kind, const mil_target *target) {
    mil_record record = mil_record_of(target, kind);
    return mil_record_severity(target, &record) != MIL_ERROR;
}

static const mil_rewrite *search_from(size_t first, const mil_rule *rule, mil_op_kind kind,
                                      const mil_target *target) {
    for (const mil_rewrite *row = rewrites + first; row < rewrites + MIL_COUNT(rewrites); row++)
        if (&row->rule->rule == rule && replaces(row, kind) && is_available(row->needs, target))
            return row;
    return NULL;
}

const mil_rewrite *mil_rewrite_for(const mil_rule *rule, mil_op_kind kind,
                                   const mil_target *target) {
    return search_from(0, rule, kind, target);
}

const mil_rewrite *mil_rewrite_after(const mil_rewrite *rewrite, mil_op_kind kind,
                                     const mil_target *target) {
    for (size_t i = 0; i < MIL_COUNT(rewrites); i++)
        if (&rewrites[i] == rewrite)
            return search_from(i + 1, &rewrite->rule->rule, kind, target);
    return NULL;
}
