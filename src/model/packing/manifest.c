#include "model/packing/manifest.h"

#include "base/json.h"
#include "model/json_input.h"
#include "model/plain_text.h"

// They need only differ within a package. Fixed ones make the same input give the same bytes.
#define MODEL_IDENTIFIER "6D696C67-6174-4500-8000-000000000001"
#define WEIGHTS_IDENTIFIER "6D696C67-6174-4500-8000-000000000002"

static void put_item(mil_json *json, const char *identifier, const char *description,
                     const char *name, const char *path) {
    mil_json_object(json, identifier);
    mil_json_string(json, "author", "com.apple.CoreML");
    mil_json_string(json, "description", description);
    mil_json_string(json, "name", name);
    mil_json_string(json, "path", path);
    mil_json_end_object(json);
}

static void put_weights(mil_json *json, const char *path) {
    put_item(json, WEIGHTS_IDENTIFIER, "CoreML Model Weights", "weights", path);
}

mil_text mil_new_manifest(mil_arena *arena, const char *weights) {
    mil_buffer out = {.arena = arena};
    mil_json json = {&out};
    mil_json_object(&json, NULL);
    mil_json_string(&json, "fileFormatVersion", "1.0.0");
    mil_json_object(&json, "itemInfoEntries");
    put_item(&json, MODEL_IDENTIFIER, "CoreML Model Specification", "model.mlmodel",
             MIL_USUAL_MODEL);
    put_weights(&json, weights);
    mil_json_end_object(&json);
    mil_json_string(&json, "rootModelIdentifier", MODEL_IDENTIFIER);
    mil_json_end_object(&json);
    mil_put_char(&out, '\n');
    return mil_buffer_text(&out);
}

typedef struct {
    const char *weights;
    bool is_listed;
} search;

static void find_weights(void *context, json_t *root) {
    search *job = context;
    const char *identifier;
    json_t *item;
    json_object_foreach(json_object_get(root, "itemInfoEntries"), identifier, item) {
        const char *path = json_string_value(json_object_get(item, "path"));
        job->is_listed |= path && strcmp(path, job->weights) == 0;
    }
}

// The new item goes in as text, which leaves all else as it was written.
mil_text mil_manifest_with_weights(mil_arena *arena, mil_text manifest, const char *weights) {
    mil_text text;
    search job = {weights};
    if (mil_decode_plain_text(arena, manifest, &text) ||
        mil_with_json(arena, text, find_weights, &job) || job.is_listed)
        return manifest;
    const char *start = mil_arena_string(arena, text.data, text.length);
    const char *key = strstr(start, "\"itemInfoEntries\""), *items = key ? strchr(key, '{') : NULL;
    if (!items)
        return manifest;
    mil_buffer out = {.arena = arena};
    mil_put_text(&out, (mil_text){start, (size_t)(items + 1 - start)});
    put_weights(&(mil_json){&out}, weights);
    mil_putf(&out, ",%s", items + 1);
    return mil_buffer_text(&out);
}
