#include "report/verify/summary.h"

#include <inttypes.h>
#include <math.h>

#include "ast/flexible.h"

enum { MOST_OUTPUTS = 8, MOST_TENSORS = 4, MOST_OMISSIONS = 4 };

static const char *decimal(mil_arena *arena, double number, int digits, const char *unit) {
    mil_buffer text = {.arena = arena};
    mil_put_decimal(&text, number, digits);
    mil_put(&text, unit);
    return mil_buffer_string(&text);
}

static const mil_verified_output *first_failure(const mil_verification *verification,
                                                bool is_versus_widened) {
    for (size_t i = 0; i < verification->outputs.count; i++) {
        const mil_verified_output *output = &verification->outputs.items[i];
        if (!output->is_ok && (output->reference == MIL_VERSUS_WIDENED) == is_versus_widened)
            return output;
    }
    return NULL;
}

const char *mil_verdict_sentence(mil_arena *arena, const mil_verification *verification) {
    const char *path = verification->stages.items[0].findings.program->path;
    const char *tolerance = mil_error_percent(arena, verification->tolerance);
    const mil_verified_output *unlike = first_failure(verification, false);
    if (first_failure(verification, true))
        return mil_arena_printf(arena, "the numbers of %s do not survive (tolerance %s)", path,
                                tolerance);
    if (unlike)
        return mil_arena_printf(
            arena, "%s survives fp16, but is not within %s of %s", path, tolerance,
            unlike->reference == MIL_VERSUS_OTHER ? verification->other_path : "what is expected");
    return mil_arena_printf(arena, "the numbers of %s survive on these inputs (tolerance %s)", path,
                            tolerance);
}

const char *mil_run_title(mil_arena *arena, const mil_verified_run *run) {
    mil_buffer title = {.arena = arena};
    mil_put(&title, run->function->name->text);
    if (run->function->flexible) {
        mil_put(&title, " at ");
        mil_put_input_shapes(&title, &run->shapes);
    }
    if (run->steps)
        mil_putf(&title, ", %s %zu step%s", run->is_ok ? "after" : "within", run->steps,
                 mil_plural(run->steps));
    return mil_buffer_string(&title);
}

static const char *error_of(mil_arena *arena, const mil_verified_output *output) {
    const mil_difference *d = &output->difference;
    if (output->nans)
        return mil_arena_printf(arena, "%" PRId64 " of %" PRId64 " NaN", output->nans, d->count);
    if (d->not_finite)
        return mil_arena_printf(arena, "%" PRId64 " of %" PRId64 " infinite", d->not_finite,
                                d->count);
    return mil_error_percent(arena, d->relative_error);
}

static mil_summary_row output_row(mil_arena *arena, const mil_verified_output *output,
                                  bool names_function) {
    static const char *const references[] = {"fp32", "expected", "the other"};
    const mil_difference *d = &output->difference;
    long millionths = lround(fabs(d->cosine) * 1e6);
    return (mil_summary_row){
        {names_function ? mil_arena_printf(arena, "%s: %s", output->function, output->name)
                        : output->name,
         references[output->reference], error_of(arena, output),
         output->nans || d->not_finite
             ? "-"
             : mil_arena_printf(arena, "%s%ld.%06ld", d->cosine < 0 ? "-" : "",
                                millionths / 1000000, millionths % 1000000),
         d->rows ? mil_arena_printf(arena, "%" PRId64 " of %" PRId64, d->agreeing_rows, d->rows)
                 : "-",
         output->is_ok ? "ok" : "fails"},
        !output->is_ok};
}

static bool is_worse(const mil_verified_output *a, const mil_verified_output *b) {
    return a->is_ok != b->is_ok
               ? b->is_ok
               : a->is_ok && a->difference.relative_error > b->difference.relative_error;
}

typedef MIL_VECTOR(const mil_verified_output *) outputs;

static outputs worst_of_each(mil_arena *arena, const mil_verification *verification,
                             const mil_verified_stage *stage) {
    outputs worst = {0};
    for (size_t r = 0; r < stage->runs.count; r++)
        for (size_t i = 0; i < stage->runs.items[r].output_count; i++) {
            const mil_verified_output *output =
                &verification->outputs.items[stage->runs.items[r].first_output + i];
            size_t at = r ? 0 : worst.count;
            while (at < worst.count && (worst.items[at]->function != output->function ||
                                        worst.items[at]->name != output->name ||
                                        worst.items[at]->reference != output->reference))
                at++;
            if (at == worst.count)
                MIL_PUSH(arena, worst, output);
            else if (is_worse(output, worst.items[at]))
                worst.items[at] = output;
        }
    return worst;
}

mil_summary_table mil_output_table(mil_arena *arena, const mil_verification *verification,
                                   const mil_verified_stage *stage) {
    outputs worst = worst_of_each(arena, verification, stage);
    mil_summary_table table = {0};
    MIL_PUSH(arena, table,
             (mil_summary_row){{"output", "against", "error", "cosine", "largest agrees", ""}});
    for (size_t i = 0; i < worst.count && i < MOST_OUTPUTS; i++) {
        for (size_t j = i + 1; worst.count > MOST_OUTPUTS && j < worst.count; j++)
            if (is_worse(worst.items[j], worst.items[i])) {
                const mil_verified_output *better = worst.items[i];
                worst.items[i] = worst.items[j];
                worst.items[j] = better;
            }
        MIL_PUSH(arena, table,
                 output_row(arena, worst.items[i], stage->findings.program->functions.count > 1));
    }
    if (worst.count > MOST_OUTPUTS)
        MIL_PUSH(arena, table,
                 (mil_summary_row){{mil_arena_printf(arena, "and %zu more, none worse",
                                                     worst.count - MOST_OUTPUTS),
                                    "", "", "", "", ""}});
    return table;
}

mil_summary_table mil_headroom_table(mil_arena *arena, const mil_verified_stage *stage) {
    const mil_profile_point *points[MOST_TENSORS];
    size_t count = mil_least_headroom(stage, points, MOST_TENSORS);
    size_t past = mil_count_past_limit(stage);
    mil_summary_table table = {0};
    MIL_PUSH(arena, table,
             (mil_summary_row){{"least headroom", "op", "line", "reaches", "limit", "room"}});
    for (size_t i = 0; i < count; i++) {
        const mil_profile_point *point = points[i];
        bool is_past = point->peak > point->limit;
        MIL_PUSH(
            arena, table,
            (mil_summary_row){{point->variable->name->text, point->variable->op->name->text,
                               mil_arena_printf(arena, "%u", point->line),
                               decimal(arena, point->peak, point->peak < 1e5 ? 5 : 3, ""),
                               decimal(arena, point->limit, 5, ""),
                               is_past ? "none"
                                       : decimal(arena, point->limit / point->peak,
                                                 point->limit < 100 * point->peak ? 2 : 4, "x")},
                              is_past});
    }
    if (past > count)
        MIL_PUSH(arena, table,
                 (mil_summary_row){{mil_arena_printf(arena, "and %zu more with none", past - count),
                                    "", "", "", "", ""}});
    return table;
}

mil_strings mil_verification_notes(mil_arena *arena, const mil_verification *verification) {
    const mil_verified_stage *stage = verification->stages.items;
    while (stage < &MIL_LAST(verification->stages) && mil_stage_is_ok(stage))
        stage++;
    const mil_verified_stage *first = verification->stages.items;
    const mil_verified_run *shown = &stage->runs.items[stage->shown];
    const char *seeded = shown->seeded ? shown->seeded : first->runs.items[first->shown].seeded;
    mil_strings notes = {0};
    if (first->runs.count > 1) {
        size_t failed = 0;
        for (size_t i = 0; i < stage->runs.count; i++)
            failed += !stage->runs.items[i].is_ok;
        MIL_PUSH(arena, notes,
                 mil_arena_printf(arena,
                                  "%zu runs, one for each function and shape, of which %zu "
                                  "failed. Each output is shown at its worst.",
                                  stage->runs.count, failed));
    }
    if (seeded)
        MIL_PUSH(arena, notes,
                 mil_arena_printf(arena,
                                  "The inputs were made up: %s. Real ones are better, since "
                                  "ranges depend on them: give them with --input.",
                                  seeded));
    const mil_strings *omissions = &verification->omissions;
    for (size_t i = 0; i < omissions->count; i++)
        if (i < MOST_OMISSIONS || i + 1 == omissions->count)
            MIL_PUSH(arena, notes, omissions->items[i]);
        else if (i == MOST_OMISSIONS)
            MIL_PUSH(arena, notes,
                     mil_arena_printf(arena, "--format json has %zu more such notes.",
                                      omissions->count - MOST_OMISSIONS - 1));
    MIL_PUSH(arena, notes, shown->model);
    return notes;
}
