#include "report/mend/remarks.h"

#include <stdlib.h>

#include "report/mend/figures.h"

typedef struct {
    mil_buffer *out;
    const mil_program *program;
    const mil_applied_fix *fixes, *end; // sorted
} summary;

static int compare_rules(const mil_applied_fix *a, const mil_applied_fix *b) {
    return strcmp(a->rule->id, b->rule->id);
}

static int compare_assumptions(const mil_applied_fix *a, const mil_applied_fix *b) {
    int order = compare_rules(a, b);
    return order ? order
                 : strcmp(a->assumption ? a->assumption : "", b->assumption ? b->assumption : "");
}

static int compare_fixes(const void *left, const void *right) {
    const mil_applied_fix *a = left, *b = right;
    int order = compare_assumptions(a, b);
    return order ? order : (a->offset > b->offset) - (a->offset < b->offset);
}

// How many in a row compare equal to the first.
static size_t count_alike(const summary *s, const mil_applied_fix *first,
                          int (*compare)(const mil_applied_fix *, const mil_applied_fix *)) {
    const mil_applied_fix *fix = first;
    while (fix < s->end && compare(first, fix) == 0)
        fix++;
    return (size_t)(fix - first);
}

const char *mil_text_name(mil_arena *arena, const mil_program *program) {
    if (program->origin == MIL_FROM_TEXT)
        return program->file ? program->file : program->path;
    return program->stage ? mil_arena_printf(arena, "%s/%s", program->path, program->stage)
                          : program->path;
}

void mil_put_remark(mil_buffer *out, const char *name, const char *text) {
    mil_put(out, "milgate: ");
    mil_put_printable(out, mil_text_of(name));
    mil_put(out, ": ");
    mil_put_printable(out, mil_text_of(text));
    mil_put_char(out, '\n');
}

static void start_line(const summary *s) {
    mil_put(s->out, "milgate: ");
    mil_put_printable(s->out, mil_text_of(mil_text_name(s->out->arena, s->program)));
}

static void put_counts(const summary *s, bool is_written) {
    size_t total = (size_t)(s->end - s->fixes), count;
    start_line(s);
    mil_putf(s->out, ": %s %zu finding%s", is_written ? "fixed" : "would fix", total,
             mil_plural(total));
    for (const mil_applied_fix *fix = s->fixes; fix < s->end; fix += count) {
        count = count_alike(s, fix, compare_rules);
        mil_putf(s->out, "%s %zu %s", fix == s->fixes ? ":" : ",", count, fix->rule->id);
    }
    mil_put_char(s->out, '\n');
}

static void put_assumptions(const summary *s) {
    mil_locator locator = {.arena = s->out->arena, .source = &s->program->source};
    size_t count;
    for (const mil_applied_fix *fix = s->fixes; fix < s->end; fix += count) {
        count = count_alike(s, fix, compare_assumptions);
        if (!fix->assumption)
            continue;
        start_line(s);
        mil_putf(s->out, ":%u: unsafe fix for %s", mil_locate(&locator, fix->offset).line,
                 fix->rule->id);
        if (count > 1)
            mil_putf(s->out, ", here and %zu more time%s", count - 1, mil_plural(count - 1));
        mil_put(s->out, ": assumes that ");
        mil_put_printable(s->out, mil_text_of(fix->assumption));
        mil_put_char(s->out, '\n');
    }
}

void mil_put_stage_remarks(mil_buffer *out, const mil_mending *mending, size_t stage,
                           bool is_written) {
    const mil_fixed_text *fixed = mil_mended_stage(mending, stage);
    summary s = {out, &mending->subject.stages[stage]};
    if (fixed->applied.count) {
        mil_applied_fix *sorted = MIL_COPY(out->arena, fixed->applied, 0);
        qsort(sorted, fixed->applied.count, sizeof *sorted, compare_fixes);
        s.fixes = sorted;
        s.end = sorted + fixed->applied.count;
        put_counts(&s, is_written);
        put_assumptions(&s);
    }
    size_t rejected = mil_count_unfixed(fixed, MIL_FIX_FAILED);
    if (fixed->gave_up) {
        start_line(&s);
        mil_putf(out, ": stopped after %zu checks; more may be fixable\n", fixed->checks);
    } else if (rejected) {
        start_line(&s);
        mil_putf(out, ": left out %zu fix%s that would bring another error\n", rejected,
                 rejected == 1 ? "" : "es");
    }
}

static void put_figures(mil_buffer *out, const mil_mending *mending, const char *name) {
    mil_figure_rows rows = mil_figure_rows_of(out->arena, mending);
    mil_buffer line = {.arena = out->arena};
    for (size_t i = 0; i < rows.count; i++) {
        const mil_figure_row *row = &rows.items[i];
        mil_putf(&line, "%s%s %s", line.length ? ", " : "", row->name, row->before);
        if (strcmp(row->before, row->after) != 0)
            mil_putf(&line, " → %s", row->after);
    }
    if (mil_mending_after(mending)->error < 0)
        mil_putf(&line, "%serror not measured", line.length ? ", " : "");
    mil_put_remark(out, name, mil_buffer_string(&line));
}

void mil_put_model_remarks(mil_buffer *out, const mil_mending *mending) {
    const char *name = mending->subject.original->path, *change;
    for (size_t i = 0; i < mending->refused.count; i++) {
        const mil_mending_entry *entry = &mending->refused.items[i];
        mil_put_remark(out, name,
                       mil_arena_printf(out->arena, "left %zu %s: %s", entry->count, entry->rule,
                                        entry->note));
    }
    for (size_t i = 0; (change = mil_mending_interface_change(mending, i)); i++)
        mil_put_remark(out, name, change);
    if (mending->has_figures && mending->fixed.count)
        put_figures(out, mending, name);
}

void mil_put_mending_remarks(mil_buffer *out, const mil_mending *mending, bool is_written) {
    for (size_t stage = 0; stage < mending->subject.stage_count; stage++)
        mil_put_stage_remarks(out, mending, stage, is_written);
    mil_put_model_remarks(out, mending);
}
