#include "mend/blame.h"

#include <stdlib.h>

// A place is a part of the text, known by one of its offsets: a statement, a function or the whole.
typedef struct {
    uint32_t place;
    size_t fix; // an index into the batch
} placed_fix;

typedef MIL_VECTOR(placed_fix) placed_fixes;

typedef struct {
    mil_arena *arena;
    const mil_result *result;
    const mil_selection *batch;
    mil_offsets semicolons;
    placed_fixes edited;   // each place that each fix touches
    placed_fixes suspects; // by the place of their regression
} search;

typedef enum { UNSUSPECTED, SUSPECTED, EARLIER_HALF, LATER_HALF, SOLE_SUSPECT } standing;

static int compare_offsets(const void *left, const void *right) {
    uint32_t a = *(const uint32_t *)left, b = *(const uint32_t *)right;
    return (a > b) - (a < b);
}

static int compare_placed(const void *left, const void *right) {
    const placed_fix *a = left, *b = right;
    return a->place != b->place ? compare_offsets(&a->place, &b->place)
                                : (a->fix > b->fix) - (a->fix < b->fix);
}

// Sorts, and returns the number of distinct items, which are moved to the front.
static size_t sort_distinct(void *items, size_t count, size_t size,
                            int (*compare)(const void *, const void *)) {
    if (!count)
        return 0;
    qsort(items, count, size, compare);
    char *first = items, *last = first;
    for (size_t i = 1; i < count; i++)
        if (compare(last, first + i * size) != 0)
            memmove(last += size, first + i * size, size);
    return (size_t)(last - first) / size + 1;
}

// For sorted items that start with an offset.
static size_t first_from(const void *items, size_t count, size_t size, uint32_t offset) {
    size_t low = 0, high = count;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (compare_offsets((const char *)items + middle * size, &offset) < 0)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

#define FIRST_FROM(vector, offset)                                                                 \
    first_from((vector).items, (vector).count, sizeof *(vector).items, (offset))
#define SORT_DISTINCT(vector, compare)                                                             \
    ((vector).count =                                                                              \
         sort_distinct((vector).items, (vector).count, sizeof *(vector).items, (compare)))

// The tree lacks a statement that could not be parsed, so that is taken to end at the next `;`.
static uint32_t place_of(const search *s, uint32_t offset, mil_blame_scope scope) {
    const mil_function *function = mil_function_at(s->result->program, offset);
    if (scope != MIL_BLAME_NEARBY)
        return function && scope == MIL_BLAME_FUNCTION ? function->span.start : 0;
    const mil_op *op = function ? mil_op_at(function, offset) : NULL;
    return op ? op->span.start : s->semicolons.items[FIRST_FROM(s->semicolons, offset)];
}

static void find_semicolons(search *s) {
    const mil_source *source = &s->result->program->source;
    for (uint32_t offset = 0; offset <= source->length; offset++)
        if (offset == source->length || source->text[offset] == ';')
            MIL_PUSH(s->arena, s->semicolons, offset);
}

static void place_fixes(search *s, mil_blame_scope scope) {
    s->edited.count = 0;
    for (size_t fix = 0; fix < s->batch->count; fix++) {
        const mil_diagnostic *finding = mil_selected(s->result, s->batch, fix);
        MIL_PUSH(s->arena, s->edited, (placed_fix){place_of(s, finding->span.start, scope), fix});
        for (size_t e = 0; e < finding->edits.count; e++)
            MIL_PUSH(s->arena, s->edited,
                     (placed_fix){place_of(s, finding->edits.items[e].span.start, scope), fix});
    }
    SORT_DISTINCT(s->edited, compare_placed);
}

// False if no fix touches the place.
static bool suspect_fixes_at(search *s, uint32_t place, uint32_t regression) {
    size_t first = FIRST_FROM(s->edited, place), end = first;
    for (; end < s->edited.count && s->edited.items[end].place == place; end++)
        MIL_PUSH(s->arena, s->suspects, (placed_fix){regression, s->edited.items[end].fix});
    return end > first;
}

static void pass_to_producers(const mil_op *op, const mil_op **affected) {
    for (uint32_t a = 0; a < op->argument_count; a++) {
        for (uint32_t i = 0; i < op->arguments[a].operand_count; i++) {
            const mil_variable *read = op->arguments[a].operands[i].variable;
            if (read && read->op && !affected[read->op->index])
                affected[read->op->index] = affected[op->index];
        }
    }
}

// An op follows its producers, so one backward pass serves all regressions. Each path ends at the
// first statement that has a fix.
static void suspect_producers(search *s, const mil_function *function,
                              const mil_offsets *unexplained) {
    // For each op, a regressed one that depends on it.
    const mil_op **affected = MIL_NEW(s->arena, const mil_op *, function->op_count);
    for (uint32_t i = function->op_count; i--;) {
        const mil_op *op = function->ops[i];
        if (bsearch(&op->span.start, unexplained->items, unexplained->count, sizeof(uint32_t),
                    compare_offsets))
            affected[i] = op;
        if (affected[i] && !suspect_fixes_at(s, op->span.start, affected[i]->span.start))
            pass_to_producers(op, affected);
    }
}

static void find_suspects(search *s, const mil_offsets *regressions, mil_blame_scope scope) {
    place_fixes(s, scope);
    mil_offsets places = {0}, unexplained = {0};
    for (size_t i = 0; i < regressions->count; i++)
        MIL_PUSH(s->arena, places, place_of(s, regressions->items[i], scope));
    SORT_DISTINCT(places, compare_offsets);
    for (size_t i = 0; i < places.count; i++)
        if (!suspect_fixes_at(s, places.items[i], places.items[i]))
            MIL_PUSH(s->arena, unexplained, places.items[i]);
    if (scope == MIL_BLAME_NEARBY && unexplained.count)
        for (size_t i = 0; i < s->result->program->functions.count; i++)
            suspect_producers(s, &s->result->program->functions.items[i], &unexplained);
    SORT_DISTINCT(s->suspects, compare_placed);
}

// A fix that is suspected of several regressions stays in the half that the first gave it.
static void halve(const placed_fixes *suspects, standing *standings) {
    for (size_t first = 0, end = 0; first < suspects->count; first = end) {
        while (end < suspects->count && suspects->items[end].place == suspects->items[first].place)
            end++;
        for (size_t i = first; i < end; i++) {
            standing *it = &standings[suspects->items[i].fix];
            if (end - first == 1)
                *it = SOLE_SUSPECT;
            else if (*it == SUSPECTED)
                *it = i - first < (end - first) / 2 ? EARLIER_HALF : LATER_HALF;
        }
    }
}

mil_blame mil_blame_fixes(mil_arena *arena, const mil_result *result, const mil_selection *batch,
                          const mil_offsets *regressions, mil_blame_scope scope) {
    search s = {mil_arena_child(arena), result, batch};
    find_semicolons(&s);
    while (!s.suspects.count)
        find_suspects(&s, regressions, scope++);

    standing *standings = MIL_NEW(s.arena, standing, batch->count);
    for (size_t i = 0; i < s.suspects.count; i++)
        standings[s.suspects.items[i].fix] = SUSPECTED;
    mil_blame blame = {0};
    for (size_t fix = 0; fix < batch->count; fix++)
        blame.has_cleared |= standings[fix] == UNSUSPECTED;
    if (!blame.has_cleared)
        halve(&s.suspects, standings);

    for (size_t fix = 0; fix < batch->count; fix++) {
        if (standings[fix] == UNSUSPECTED || standings[fix] == EARLIER_HALF)
            MIL_PUSH(arena, blame.parts.first, batch->items[fix]);
        else if (standings[fix] != SOLE_SUSPECT)
            MIL_PUSH(arena, blame.parts.second, batch->items[fix]);
    }
    mil_arena_free(s.arena);
    return blame;
}
