// Chooses the rewrites to keep. Nearly always that is all of them, and one comparison shows it.
// Otherwise they are admitted a rule at a time, each against what has been kept so far, and a rule
// whose rewrites do harm is halved until the harmful ones are alone or the trials run out.
#pragma once

#include "mend/candidate.h"

// Why some rewrites of a rule were left out. It completes "the fixes would …".
typedef struct {
    const mil_rule *rule;
    const char *loss;
} mil_refusal;

typedef struct {
    mil_candidate repaired, best, trial; // the caller discards all three
    MIL_VECTOR(mil_refusal) refusals;    // in the subject's arena; the last of a rule says most
} mil_rewrite_choice;

// `repaired` is assessed, and `best` is assessed and has every rewrite. `best` ends as the choice.
void mil_choose_rewrites(const mil_mend_subject *subject, mil_rewrite_choice *state);
