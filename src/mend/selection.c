#include "mend/selection.h"

// What is claimed of an offset. A replacement claims the offset after its span too, since the order
// of two that meet would be a guess. Insertions can share one, in the order of their findings.
enum { FREE, INSERTION, REPLACEMENT };

static bool is_available(const char *claims, mil_span span) {
    if (span.start == span.end)
        return claims[span.start] != REPLACEMENT;
    for (uint32_t offset = span.start; offset <= span.end; offset++)
        if (claims[offset] != FREE)
            return false;
    return true;
}

static bool claim(char *claims, const mil_diagnostic *finding) {
    for (size_t i = 0; i < finding->edits.count; i++)
        if (!is_available(claims, finding->edits.items[i].span))
            return false;
    for (size_t i = 0; i < finding->edits.count; i++) {
        mil_span span = finding->edits.items[i].span;
        memset(claims + span.start, span.start == span.end ? INSERTION : REPLACEMENT,
               span.end - span.start + 1);
    }
    return true;
}

mil_partition mil_select_disjoint(mil_arena *arena, const mil_result *result,
                                  const mil_selection *candidates) {
    mil_partition parts = {0};
    size_t size = (size_t)result->program->source.length + 1;
    char *claims = memset(mil_arena_resize(arena, NULL, size, 1), FREE, size);
    for (size_t i = 0; i < candidates->count; i++) {
        mil_selection *part =
            claim(claims, mil_selected(result, candidates, i)) ? &parts.first : &parts.second;
        MIL_PUSH(arena, *part, candidates->items[i]);
    }
    mil_arena_release(claims);
    return parts;
}

mil_edits mil_selected_edits(mil_arena *arena, const mil_result *result,
                             const mil_selection *selection) {
    mil_edits edits = {0};
    for (size_t i = 0; i < selection->count; i++) {
        const mil_diagnostic *finding = mil_selected(result, selection, i);
        for (size_t e = 0; e < finding->edits.count; e++)
            MIL_PUSH(arena, edits, finding->edits.items[e]);
    }
    mil_sort_edits(arena, &edits);
    return edits;
}
