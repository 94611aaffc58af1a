// Matching findings against a baseline.
#include "driver/baseline.h"

#include <math.h>
#include <stdlib.h>

#include "base/limits.h"
#include "driver/rules.h"
#include "driver/silence.h"
#include "driver/subject.h"
#include "file/path.h"
#include "file/relative_path.h"

#define COMPARE(a, b) (((a) > (b)) - ((a) < (b)))

// Machines may round the last digits of an amount differently.
static const double AMOUNT_TOLERANCE = 1e-12;

static int compare_programs(const mil_baseline_entry *a, const mil_baseline_entry *b) {
    int order = strcmp(a->path, b->path);
    return order ? order : strcmp(a->stage, b->stage);
}

static int compare_faults(const mil_baseline_entry *a, const mil_baseline_entry *b) {
    int order = compare_programs(a, b);
    order = order ? order : strcmp(a->function, b->function);
    order = order ? order : strcmp(a->value, b->value);
    order = order ? order : strcmp(a->rule, b->rule);
    return order ? order : strcmp(a->fault, b->fault);
}

// Of entries for one fault, the mildest comes first.
static int compare_entries(const void *left, const void *right) {
    const mil_baseline_entry *a = left, *b = right;
    int order = compare_faults(a, b);
    order = order ? order : COMPARE(a->amount, b->amount);
    order = order ? order : COMPARE(a->severity, b->severity);
    order = order ? order : COMPARE(a->chips, b->chips);
    return order ? order : COMPARE(a->shapes, b->shapes);
}

// The index of the first entry that does not come before `key`.
static size_t lower_bound(const mil_baseline *baseline, const mil_baseline_entry *key) {
    size_t low = 0, high = baseline->count;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (compare_entries(&baseline->items[middle], key) < 0)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

void mil_baseline_sort(mil_baseline *baseline) {
    if (!baseline->count)
        return;
    mil_baseline_entry *entries = baseline->items;
    qsort(entries, baseline->count, sizeof *entries, compare_entries);
    size_t last = 0;
    for (size_t i = 1; i < baseline->count; i++) {
        size_t sum = entries[last].count + entries[i].count;
        if (compare_entries(&entries[last], &entries[i]) == 0)
            entries[last].count = sum < MIL_BASELINE_MAX_COUNT ? sum : MIL_BASELINE_MAX_COUNT;
        else
            entries[++last] = entries[i];
    }
    baseline->count = last + 1;
}

void mil_baseline_add(mil_arena *arena, mil_baseline *baseline, mil_baseline_entry entry) {
    const char **strings[] = {&entry.path,  &entry.stage, &entry.function,
                              &entry.value, &entry.rule,  &entry.fault};
    for (size_t i = 0; i < MIL_COUNT(strings); i++)
        *strings[i] = mil_arena_strdup(arena, *strings[i]);
    MIL_PUSH(arena, *baseline, entry);
}

// JSON holds only UTF-8, and a file or a stage may be named anything.
static const char *as_stored(mil_buffer *stored, const char *text) {
    stored->length = 0;
    mil_put_printable(stored, mil_text_of(text ? text : ""));
    return mil_buffer_string(stored);
}

const char *mil_baseline_path(mil_arena *arena, const char *folder, const mil_program *program) {
    return as_stored(&(mil_buffer){.arena = arena},
                     program->file ? mil_path_from(arena, folder, program->file) : "-");
}

typedef struct mil_baseline_matcher {
    mil_result *result;
    mil_program_baseline *baseline;
    mil_baseline_entry first; // the least that the program can have
    mil_baseline left;        // a copy of the program's entries, whose counts are used up
    mil_buffer fault;
    const char *quoted_folder; // a backtick, and what `@model_path/` stands for
} matcher;

void mil_start_baseline(mil_result *result, mil_arena *scratch) {
    mil_program_baseline *baseline = result->options.baseline;
    const char *stage = as_stored(&(mil_buffer){.arena = scratch}, result->program->stage);
    matcher *m = baseline->matcher = MIL_NEW(scratch, matcher, 1);
    *m = (matcher){result, baseline, .fault.arena = scratch,
                   .first = {baseline->path, stage, "", "", "", .fault = "", .amount = -INFINITY}};
    m->quoted_folder =
        mil_arena_printf(scratch, "`%s", mil_path_join(scratch, result->program->model_path, ""));
    // Findings that will be accepted must not crowd out a new one.
    result->diagnostics.cap = MIL_BASELINE_MAX_NAMED;
    const mil_baseline *known = baseline->known;
    baseline->accepts_invalid = !known;
    if (!known)
        return;
    for (size_t i = lower_bound(known, &m->first);
         i < known->count && compare_programs(&known->items[i], &m->first) == 0; i++) {
        const mil_baseline_entry *entry = &known->items[i];
        MIL_PUSH(scratch, m->left, *entry);
        baseline->accepts_invalid |= mil_invalidates(&(mil_rule){entry->rule}, entry->severity);
        if (strcmp(entry->value, MIL_BASELINE_ANY_VALUE) != 0)
            result->diagnostics.cap += entry->count;
    }
}

// A fact names a weight file by way of the program's path, which each command may spell its own
// way.
static const char *fault_of(matcher *m, const mil_fault_extent *extent) {
    const char *fault = extent->quantity ? extent->quantity : extent->fact;
    const char *folder = strstr(fault, m->quoted_folder);
    if (!folder)
        return as_stored(&m->fault, fault);
    return as_stored(&m->fault,
                     mil_arena_printf(m->fault.arena, "%.*s`@model_path/%s", (int)(folder - fault),
                                      fault, folder + strlen(m->quoted_folder)));
}

// Its `fault` lasts until the next call.
static mil_baseline_entry entry_for(matcher *m, const mil_diagnostic *finding) {
    mil_subject subject = mil_subject_at(m->result->program, finding->span.start);
    const mil_symbol *value = subject.input ? subject.input->name : NULL;
    if (subject.op)
        value = subject.op->result_count ? subject.op->results[0].name : subject.op->name;
    const mil_fault_extent *extent = &finding->extent;
    return (mil_baseline_entry){
        .path = m->first.path,
        .stage = m->first.stage,
        .function = subject.function ? subject.function->name->text : "",
        .value = value ? value->text : "",
        .rule = finding->rule->id,
        .severity = finding->severity,
        .count = 1,
        .fault = fault_of(m, extent),
        .amount = extent->quantity ? extent->amount : 0,
        .chips = (mil_chip_set)extent->chips,
        .shapes = extent->shapes,
    };
}

static bool covers(const mil_baseline_entry *entry, const mil_baseline_entry *found) {
    if (entry->count < found->count || entry->severity < found->severity)
        return false;
    bool has_more_shapes = entry->shapes && (!found->shapes || found->shapes > entry->shapes);
    return !*entry->fault || !(has_more_shapes || found->chips & ~entry->chips);
}

// Uses up the mildest entry that is as bad as what was found, if there is one.
static bool take(matcher *m, const mil_baseline_entry *found) {
    mil_baseline_entry least = *found;
    least.amount -= fabs(found->amount) * AMOUNT_TOLERANCE;
    least.severity = MIL_NOTE;
    least.chips = 0;
    least.shapes = 0;
    for (size_t i = lower_bound(&m->left, &least);
         i < m->left.count && compare_faults(&m->left.items[i], found) == 0; i++) {
        if (covers(&m->left.items[i], found)) {
            m->left.items[i].count -= found->count;
            return true;
        }
    }
    return false;
}

static bool accept_entry(matcher *m, mil_baseline_entry found) {
    if (m->baseline->known)
        return take(m, &found);
    mil_baseline_add(m->result->arena, &m->baseline->recorded, found);
    return true;
}

static bool accept_by_version_1(matcher *m, mil_baseline_entry found) {
    found.fault = "";
    found.amount = 0;
    bool is_accepted = take(m, &found);
    m->baseline->by_version_1 += is_accepted;
    return is_accepted;
}

static bool accept_finding(void *context, const mil_diagnostic *finding) {
    if (!mil_can_be_silenced(finding->rule, finding->severity))
        return false;
    mil_baseline_entry found = entry_for(context, finding);
    return accept_entry(context, found) || accept_by_version_1(context, found);
}

// An entry without a fault was recorded when a finding stood for its repeats and for the lesser
// faults of its op. It is matched at the end, once those have been folded under the finding.
bool mil_baseline_accepts(mil_program_baseline *baseline, const mil_diagnostic *finding) {
    matcher *m = baseline->matcher;
    return baseline->recorded.count < MIL_BASELINE_MAX_NAMED &&
           mil_can_be_silenced(finding->rule, finding->severity) &&
           accept_entry(m, entry_for(m, finding));
}

static bool accept_tally(matcher *m, const mil_tally *tally) {
    if (!tally->count || !mil_can_be_silenced(tally->rule, tally->severity) ||
        (!m->baseline->known && tally->count <= MIL_BASELINE_MAX_NAMED))
        return false;
    return accept_entry(m, (mil_baseline_entry){m->first.path, m->first.stage, "",
                                                MIL_BASELINE_ANY_VALUE, tally->rule->id,
                                                tally->severity, tally->count, ""});
}

static bool is_stale(const mil_result *result, const mil_baseline_entry *entry) {
    mil_text rule = mil_text_of(entry->rule);
    return entry->count && mil_result_has_sought(result, rule) &&
           !mil_options_ignore(&result->options, mil_rule_find(rule));
}

void mil_finish_baseline(mil_result *result) {
    matcher *m = result->options.baseline->matcher;
    mil_diagnostics *list = &result->diagnostics;
    for (size_t i = 0; i < list->tallies.count; i++)
        if (accept_tally(m, &list->tallies.items[i]))
            mil_diagnostics_silence_tally(list, &list->tallies.items[i]);
    list->cap = MIL_MAX_FINDINGS_PER_RULE;
    mil_diagnostics_silence(list, accept_finding, m);
    // An invalid program is not wholly examined.
    if (mil_diagnostics_invalidate(list))
        return;
    for (size_t i = 0; i < m->left.count; i++)
        if (is_stale(result, &m->left.items[i]))
            MIL_PUSH(result->arena, m->baseline->unused, m->left.items[i]);
}
