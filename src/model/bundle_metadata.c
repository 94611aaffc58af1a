#include "model/bundle_metadata.h"

#include "base/limits.h"
#include "file/discover.h"
#include "file/file.h"
#include "file/path.h"
#include "model/json_input.h"

typedef struct {
    mil_arena *arena;
    mil_bundle_metadata found;
} reader;

static mil_text text_at(const reader *r, const json_t *object, const char *key) {
    const char *string = json_string_value(json_object_get(object, key));
    return mil_text_of(string ? mil_arena_strdup(r->arena, string) : "");
}

static mil_pixel_kind pixels_named(mil_text colours) {
    if (mil_text_is(colours, "RGB"))
        return MIL_PIXELS_RGB;
    if (mil_text_is(colours, "BGR"))
        return MIL_PIXELS_BGR;
    if (mil_text_is(colours, "Grayscale"))
        return MIL_PIXELS_GRAY;
    return mil_text_starts_with(colours, "Grayscale16") ? MIL_PIXELS_GRAY_FP16 : MIL_PIXELS_UNSET;
}

static mil_model_features read_features(const reader *r, const json_t *object, const char *key) {
    mil_model_features features = {0};
    const json_t *list = json_object_get(object, key);
    for (size_t i = 0; i < json_array_size(list); i++) {
        const json_t *port = json_array_get(list, i);
        mil_text type = text_at(r, port, "type");
        mil_model_feature feature = {
            .name = text_at(r, port, "name"),
            .kind = mil_text_is(type, "Image")        ? MIL_HOLDS_IMAGE
                    : mil_text_is(type, "Dictionary") ? MIL_HOLDS_DICT
                                                      : MIL_HOLDS_ARRAY,
            .is_optional = mil_text_is(text_at(r, port, "isOptional"), "1"),
            .pixels = pixels_named(text_at(r, port, "colorspace")),
            .summary = text_at(r, port, "shortDescription"),
        };
        MIL_PUSH(r->arena, features, feature);
    }
    return features;
}

static mil_interface read_interface(const reader *r, const json_t *object) {
    return (mil_interface){text_at(r, object, "name"), read_features(r, object, "inputSchema"),
                           read_features(r, object, "outputSchema"),
                           read_features(r, object, "stateSchema")};
}

static const mil_model_metadata *read_metadata(const reader *r, json_t *root) {
    mil_model_metadata made = {text_at(r, root, "shortDescription"), text_at(r, root, "version"),
                               text_at(r, root, "author"), text_at(r, root, "license")};
    json_t *entries = json_object_get(root, "userDefinedMetadata"), *value;
    const char *key;
    json_object_foreach(entries, key, value) {
        mil_metadata_entry entry = {mil_text_of(mil_arena_strdup(r->arena, key)),
                                    text_at(r, entries, key)};
        MIL_PUSH(r->arena, made.entries, entry);
    }
    return mil_arena_copy(r->arena, &made, 1, sizeof made);
}

static const char *label_among(const reader *r, const json_t *outputs) {
    for (size_t i = 0; i < json_array_size(outputs); i++) {
        mil_text type = text_at(r, json_array_get(outputs, i), "type");
        if (mil_text_is(type, "String") || mil_text_is(type, "Int64"))
            return text_at(r, json_array_get(outputs, i), "name").data;
    }
    return NULL;
}

static mil_classifier *read_classifier(const reader *r, const json_t *root) {
    mil_classifier *made = MIL_NEW(r->arena, mil_classifier, 1);
    made->label = label_among(r, json_object_get(root, "outputSchema"));
    const json_t *classes = json_object_get(root, "classLabels");
    for (size_t i = 0; i < json_array_size(classes); i++) {
        const json_t *item = json_array_get(classes, i);
        made->has_numbers = !json_is_string(item);
        MIL_PUSH(r->arena, made->classes,
                 made->has_numbers
                     ? mil_arena_printf(r->arena, "%lld", (long long)json_integer_value(item))
                     : mil_arena_strdup(r->arena, json_string_value(item)));
    }
    return made->label && made->classes.count ? made : NULL;
}

static void read_model(void *context, json_t *root) {
    reader *r = context;
    mil_description *description = MIL_NEW(r->arena, mil_description, 1);
    description->whole = read_interface(r, root);
    description->metadata = read_metadata(r, root);
    description->default_function = text_at(r, root, "defaultFunctionName");
    const json_t *functions = json_object_get(root, "functions");
    for (size_t i = 0; i < json_array_size(functions); i++)
        MIL_PUSH(r->arena, description->functions, read_interface(r, json_array_get(functions, i)));
    r->found = (mil_bundle_metadata){description, read_classifier(r, root)};
}

mil_bundle_metadata mil_read_bundle_metadata(mil_arena *arena, const mil_program *program) {
    reader r = {arena};
    if (!program->file || !mil_text_is(mil_path_name(program->file), "model.mil"))
        return r.found;
    // A pipeline has one file for all of its stages.
    const char *folder =
        program->stage ? mil_model_folder(arena, program->path) : program->model_path;
    mil_text text;
    if (mil_read_file(arena, mil_path_join(arena, folder, "metadata.json"), MIL_MAX_TEXT_BYTES,
                      &text))
        return r.found;
    text = mil_text_trim(text);
    if (text.length > 2 && text.data[0] == '[') // of one object
        mil_with_json(arena, (mil_text){text.data + 1, text.length - 2}, read_model, &r);
    if (program->next_stage)
        r.found.classifier = NULL;
    return r.found;
}

bool mil_find_scores(mil_classifier *classifier, const mil_block *block) {
    size_t candidates = 0;
    for (uint32_t i = 0; i < block->output_count; i++) {
        const mil_variable *output = block->outputs[i].variable;
        if (mil_type_is_tensor(output->type) &&
            mil_type_elements(output->type) == (int64_t)classifier->classes.count) {
            classifier->scores = output->name->text;
            candidates++;
        }
    }
    return candidates == 1;
}
