#include "model/weight_store.h"

mil_memory_file *mil_find_memory_file(const mil_weight_store *store, const char *path) {
    for (size_t i = 0; store && i < store->files.count; i++)
        if (strcmp(store->files.items[i].path, path) == 0)
            return &store->files.items[i];
    return NULL;
}

const mil_open_file *mil_weights_in_memory(const mil_program *program, const char *path) {
    const mil_memory_file *found = mil_find_memory_file(program->weight_store, path);
    return found ? found->file : NULL;
}

int mil_with_weight_file(mil_arena *arena, const mil_program *program, const char *path,
                         void (*work)(void *context, const mil_open_file *file), void *context) {
    const mil_open_file *file = mil_weights_in_memory(program, path);
    if (!file)
        return mil_with_file(arena, path, work, context);
    work(context, file);
    return 0;
}

bool mil_blob_is_added(const mil_program *program, const mil_blob *blob) {
    return program->weight_store && program->weight_store->additions &&
           mil_text_is(mil_symbol_text(blob->path), MIL_ADDED_WEIGHTS_PATH);
}
