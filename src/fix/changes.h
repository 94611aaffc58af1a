// How one text differs from another, as the edits that led from the first to the second.
#pragma once

#include "base/buffer.h"
#include "base/diagnostic.h"

typedef struct {
    mil_span before, after;
} mil_change;

// In the order of the text, and never overlapping.
typedef MIL_VECTOR(mil_change) mil_changes;
typedef MIL_VECTOR(mil_edit) mil_edits;

// A statement with the blanks after it, and with its line if it is alone there.
mil_span mil_span_to_delete(const mil_source *source, mil_span statement);

// Into the order of the text. Insertions at one place keep their order.
void mil_sort_edits(mil_arena *arena, mil_edits *edits);
// Writes the edited text to an empty buffer. The edits are sorted, and do not overlap.
mil_changes mil_apply_edits(mil_buffer *out, const mil_source *source, const mil_edits *edits);

// The changes from the text before `first` to the text after `second`.
mil_changes mil_compose_changes(mil_arena *arena, const mil_changes *first,
                                const mil_changes *second);
// Where an offset of the later text came from: an empty span, or all that its change replaced.
mil_span mil_origin_of(const mil_changes *changes, uint32_t offset);
