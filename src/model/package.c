#include "model/package.h"

#include "base/limits.h"
#include "file/file.h"
#include "file/path.h"
#include "model/input_rules.h"
#include "model/json_input.h"
#include "model/plain_text.h"
#include "model/protobuf/model.h"
#include "model/unreadable.h"

typedef struct {
    mil_arena *arena;
    const char *model; // its path below Data/, or NULL
} manifest;

static bool read_file(mil_program *program, const char *file, mil_text *bytes) {
    program->file = file;
    int error = mil_read_file(program->arena, file, MIL_MAX_TEXT_BYTES, bytes);
    if (error)
        mil_report_unreadable(program, file, error);
    return !error;
}

void mil_load_model_file(mil_program *program, const char *file) {
    program->origin = MIL_FROM_PROTOBUF;
    mil_text bytes;
    if (read_file(program, file, &bytes))
        mil_load_protobuf(program, bytes);
}

static void find_root_model(void *context, json_t *root) {
    manifest *found = context;
    const char *identifier = json_string_value(json_object_get(root, "rootModelIdentifier"));
    json_t *entry = json_object_get(json_object_get(root, "itemInfoEntries"), identifier);
    const char *path = json_string_value(json_object_get(entry, "path"));
    if (path)
        found->model = mil_arena_strdup(found->arena, path);
}

// Returns NULL, or what is wrong.
static const char *read_manifest(mil_text bytes, manifest *found) {
    mil_text text;
    const char *fault = mil_decode_plain_text(found->arena, bytes, &text);
    if (fault)
        return mil_arena_printf(found->arena, "is not JSON: %s", fault);
    fault = mil_with_json(found->arena, text, find_root_model, found);
    if (fault)
        return mil_arena_printf(found->arena, "is not a JSON object: %s", fault);
    if (!found->model)
        return "names no model: its `rootModelIdentifier` must be a key of `itemInfoEntries`, "
               "and that entry must have a `path`";
    return mil_path_stays_inside(found->model) ? NULL : "puts the model outside the package";
}

void mil_load_package(mil_program *program, const char *folder) {
    mil_arena *arena = program->arena;
    program->origin = MIL_FROM_PROTOBUF;
    mil_text bytes;
    if (!read_file(program, mil_path_join(arena, folder, "Manifest.json"), &bytes) ||
        mil_report_near_miss(program, bytes, MIL_WANT_PLAIN))
        return;
    manifest found = {arena};
    const char *fault = read_manifest(bytes, &found);
    if (fault)
        mil_help(mil_diagnose(&program->diagnostics, &mil_rule_input_damaged, (mil_span){0, 0},
                              "the package's Manifest.json %s", fault),
                 "download or save the package again, or give the .mlmodel file inside it");
    else
        mil_load_model_file(
            program, mil_path_join(arena, mil_path_join(arena, folder, "Data"), found.model));
}
