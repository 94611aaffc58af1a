// Fields may be added; none may change.
#include "report/mend/formats.h"

static void put_figure(mil_json *json, const char *key, double figure) {
    if (figure < 0)
        mil_json_string(json, key, NULL);
    else
        mil_json_float(json, key, figure);
}

static void put_figures(mil_json *json, const char *key, const mil_model_figures *figures) {
    if (!figures) {
        mil_json_string(json, key, NULL);
        return;
    }
    mil_json_object(json, key);
    put_figure(json, "eligible_percent", figures->eligible_percent);
    put_figure(json, "doubted_percent", figures->doubted_percent);
    if (figures->crossings < 0)
        mil_json_string(json, "crossings", NULL);
    else
        mil_json_int(json, "crossings", figures->crossings);
    mil_json_int(json, "weight_bytes", (int64_t)figures->weight_bytes);
    put_figure(json, "error", figures->error);
    mil_json_end_object(json);
}

static void put_entries(mil_json *json, const char *key, const mil_mending_entries *entries,
                        const char *note_key) {
    mil_json_array(json, key);
    for (size_t i = 0; i < entries->count; i++) {
        mil_json_object(json, NULL);
        mil_json_string(json, "rule", entries->items[i].rule);
        mil_json_int(json, "count", (int64_t)entries->items[i].count);
        mil_json_string(json, note_key, entries->items[i].note);
        mil_json_end_object(json);
    }
    mil_json_end_array(json);
}

static void put_sentences(mil_json *json, const char *key, const mil_strings *sentences) {
    mil_json_array(json, key);
    for (size_t i = 0; i < sentences->count; i++)
        mil_json_string(json, NULL, sentences->items[i]);
    mil_json_end_array(json);
}

void mil_json_mending(mil_json *json, const mil_mending *mending, const char *output) {
    mil_json_object(json, NULL);
    mil_json_string(json, "path", mending->subject.original->path);
    mil_json_string(json, "output", output);
    mil_json_bool(json, "ok", mil_mending_ok(mending));
    put_figures(json, "before", mending->has_figures ? mil_mending_before(mending) : NULL);
    put_figures(json, "after", mending->has_figures ? mil_mending_after(mending) : NULL);
    mil_json_string(json, "made_up_inputs", mending->made_up);
    put_entries(json, "fixed", &mending->fixed, "assumes");
    put_entries(json, "left", &mending->left, "why");
    put_sentences(json, "interface_changes", &mending->choice.best.interface.changes);
    put_sentences(json, "notes", &mending->notes);
    mil_json_end_object(json);
}
