#include "fix/changes.h"

#include <stdlib.h>

#include "lexer/lexer.h"

static int compare_edits(const void *left, const void *right) {
    const mil_edit *a = *(const mil_edit *const *)left, *b = *(const mil_edit *const *)right;
    if (a->span.start != b->span.start)
        return a->span.start < b->span.start ? -1 : 1;
    if (a->span.end != b->span.end)
        return a->span.end < b->span.end ? -1 : 1;
    return (a > b) - (a < b);
}

void mil_sort_edits(mil_arena *arena, mil_edits *edits) {
    if (edits->count < 2)
        return;
    const mil_edit *unsorted = MIL_COPY(arena, *edits, 0);
    const mil_edit **order = MIL_NEW(arena, const mil_edit *, edits->count);
    for (size_t i = 0; i < edits->count; i++)
        order[i] = &unsorted[i];
    qsort(order, edits->count, sizeof *order, compare_edits);
    for (size_t i = 0; i < edits->count; i++)
        edits->items[i] = *order[i];
}

mil_changes mil_apply_edits(mil_buffer *out, const mil_source *source, const mil_edits *edits) {
    mil_changes changes = {0};
    uint32_t copied = 0;
    for (size_t i = 0; i < edits->count; i++) {
        const mil_edit *edit = &edits->items[i];
        mil_put_text(out, mil_source_slice(source, (mil_span){copied, edit->span.start}));
        uint32_t start = (uint32_t)out->length;
        mil_put(out, edit->replacement);
        MIL_PUSH(out->arena, changes, (mil_change){edit->span, {start, (uint32_t)out->length}});
        copied = edit->span.end;
    }
    mil_put_text(out, mil_source_slice(source, (mil_span){copied, source->length}));
    return changes;
}

mil_changes mil_compose_changes(mil_arena *arena, const mil_changes *first,
                                const mil_changes *second) {
    mil_changes whole = {0};
    // What takes an offset of the middle text to the earliest and to the latest, modulo 2^32.
    uint32_t back = 0, forward = 0;
    for (size_t a = 0, b = 0; a < first->count || b < second->count;) {
        uint32_t next_a = a < first->count ? first->items[a].after.start : UINT32_MAX;
        uint32_t next_b = b < second->count ? second->items[b].before.start : UINT32_MAX;
        uint32_t end = next_a < next_b ? next_a : next_b;
        mil_change joined = {.before.start = end + back, .after.start = end + forward};
        for (;;) {
            uint32_t reach;
            if (a < first->count && first->items[a].after.start <= end) {
                reach = first->items[a].after.end;
                back = first->items[a++].before.end - reach;
            } else if (b < second->count && second->items[b].before.start <= end) {
                reach = second->items[b].before.end;
                forward = second->items[b++].after.end - reach;
            } else {
                break;
            }
            end = reach > end ? reach : end;
        }
        joined.before.end = end + back;
        joined.after.end = end + forward;
        MIL_PUSH(arena, whole, joined);
    }
    return whole;
}

mil_span mil_origin_of(const mil_changes *changes, uint32_t offset) {
    size_t low = 0, high = changes->count;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (changes->items[middle].after.start <= offset)
            low = middle + 1;
        else
            high = middle;
    }
    if (!low)
        return (mil_span){offset, offset};
    const mil_change *last = &changes->items[low - 1];
    if (offset < last->after.end)
        return last->before;
    uint32_t origin = last->before.end + (offset - last->after.end);
    return (mil_span){origin, origin};
}

mil_span mil_span_to_delete(const mil_source *source, mil_span statement) {
    uint32_t start = statement.start, end = statement.end;
    while (end < source->length && (source->text[end] == ' ' || source->text[end] == '\t'))
        end++;
    uint32_t feed = end + (end < source->length && source->text[end] == '\r');
    if (feed < source->length && source->text[feed] == '\n' && mil_starts_line(source, start))
        return (mil_span){start - (uint32_t)mil_indent_at(source, start).length, feed + 1};
    return (mil_span){start, end};
}
