#include "fix/relocation.h"

#include <inttypes.h>

mil_edits mil_relocation_edits(mil_arena *arena, const mil_gathering *gathered,
                               const mil_program *program, const char *path) {
    const char *quoted = mil_arena_printf(arena, "\"%s\"", path);
    mil_edits edits = {0};
    for (size_t i = 0; i < program->blobs.count; i++) {
        const mil_blob *blob = program->blobs.items[i];
        uint64_t offset = mil_gathered_offset(gathered, program, blob);
        if (!offset)
            continue;
        bool is_path_first = blob->path_span.start < blob->offset_span.start;
        bool has_path = mil_text_is(mil_symbol_text(blob->path), path);
        if (!has_path && is_path_first)
            MIL_PUSH(arena, edits, (mil_edit){blob->path_span, quoted});
        if (offset != blob->offset)
            MIL_PUSH(arena, edits,
                     (mil_edit){blob->offset_span, mil_arena_printf(arena, "%" PRIu64, offset)});
        if (!has_path && !is_path_first)
            MIL_PUSH(arena, edits, (mil_edit){blob->path_span, quoted});
    }
    return edits;
}
