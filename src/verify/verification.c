#include "verify/verification.h"

#include <math.h>
#include <stdlib.h>

#include "base/number.h"

#include "check/target/flow.h"

const char *mil_error_percent(mil_arena *arena, double error) {
    if (isinf(error))
        return "infinite";
    mil_buffer text = {.arena = arena};
    mil_put_decimal(&text, 100 * error, error < 1 ? 3 : 5);
    mil_put_char(&text, '%');
    return mil_buffer_string(&text);
}

void mil_note_omission(mil_verification *verification, const char *sentence) {
    mil_strings *omissions = &verification->omissions;
    for (size_t i = 0; i < omissions->count; i++)
        if (strcmp(omissions->items[i], sentence) == 0)
            return;
    MIL_PUSH(verification->arena, *omissions, mil_arena_strdup(verification->arena, sentence));
}

bool mil_stage_is_ok(const mil_verified_stage *stage) {
    return !stage->runs.count || stage->runs.items[stage->shown].is_ok;
}

// An op that only rearranges numbers has the headroom of the one before.
static double fullness(const mil_profile_point *point) {
    return point->limit > 0 && !mil_op_is_layout(point->variable->op) ? point->peak / point->limit
                                                                      : 0;
}

size_t mil_least_headroom(const mil_verified_stage *stage, const mil_profile_point **points,
                          size_t capacity) {
    size_t count = 0;
    for (size_t i = 0; i < stage->profile.count; i++) {
        const mil_profile_point *point = &stage->profile.items[i];
        if (fullness(point) == 0)
            continue;
        size_t at = count < capacity ? count++ : capacity;
        for (; at && fullness(points[at - 1]) < fullness(point); at--)
            if (at < capacity)
                points[at] = points[at - 1];
        if (at < capacity)
            points[at] = point;
    }
    return count;
}

size_t mil_count_past_limit(const mil_verified_stage *stage) {
    size_t count = 0;
    for (size_t i = 0; i < stage->profile.count; i++)
        count += fullness(&stage->profile.items[i]) > 1;
    return count;
}

const char *mil_verification_error(const mil_verification *verification) {
    return verification ? verification->error : "out of memory";
}

void mil_verification_free(mil_verification *verification) {
    if (verification)
        mil_arena_free(verification->arena);
    free(verification);
}

bool mil_verification_ok(const mil_verification *verification) {
    bool is_ok = verification && !verification->status;
    for (size_t i = 0; is_ok && i < verification->stages.count; i++)
        is_ok = mil_stage_is_ok(&verification->stages.items[i]);
    return is_ok;
}

const mil_verified_output *mil_verification_output(const mil_verification *verification,
                                                   size_t index) {
    return !verification->status && index < verification->outputs.count
               ? &verification->outputs.items[index]
               : NULL;
}

const mil_diagnostic *mil_verification_diagnostic(const mil_verification *verification,
                                                  size_t index) {
    for (size_t i = 0; !verification->status && i < verification->stages.count; i++) {
        const mil_result *findings = &verification->stages.items[i].findings;
        if (index < mil_result_count(findings))
            return mil_result_diagnostic(findings, index);
        index -= mil_result_count(findings);
    }
    return NULL;
}
