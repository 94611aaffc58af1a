// Chooses the rewrites to keep. If all of them together make nothing worse and leave nothing to
// wish for, one comparison settles it. Otherwise they are admitted a rule at a time, each against
// what has been kept so far, and a rule whose rewrites do harm is halved until the harmful ones are
// alone or the trials run out.
#pragma once

#include "mend/candidate.h"

// Why some rewrites of a rule were left out. It completes "the fixes would …".
typedef struct {
    const mil_rule *rule;
    const char *loss;
} mil_refusal;

typedef struct {
    mil_candidate repaired, best, all, trial; // the caller discards each
    MIL_VECTOR(mil_refusal) refusals; // in the subject's arena; the last of a rule says most
} mil_rewrite_choice;

// `repaired` is assessed, and `best` is assessed and has every rewrite. `best` ends as the choice.
void mil_choose_rewrites(const mil_mend_subject *subject, mil_rewrite_choice *choice);
