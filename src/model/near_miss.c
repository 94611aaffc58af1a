#include "model/near_miss.h"

#include "model/input_rules.h"

enum { SAMPLE_BYTES = 2048 };

typedef struct {
    bool (*matches)(mil_text sample);
    const char *what, *advice;
} near_miss;

static bool contains(mil_text text, const char *part) {
    for (; text.length; text = (mil_text){text.data + 1, text.length - 1})
        if (mil_text_starts_with(text, part))
            return true;
    return false;
}

bool mil_is_lfs_pointer(mil_text bytes) {
    return mil_text_starts_with(bytes, "version https://git-lfs.");
}

static bool is_empty(mil_text sample) {
    return !sample.length;
}

static bool is_zip(mil_text sample) {
    return mil_text_starts_with(sample, "PK\3\4") || mil_text_starts_with(sample, "PK\5\6");
}

static bool is_gzip(mil_text sample) {
    return mil_text_starts_with(sample, "\x1F\x8B");
}

static bool is_web_page(mil_text sample) {
    return mil_text_starts_with(sample, "<") &&
           (contains(sample, "html") || contains(sample, "HTML") || contains(sample, "<?xml"));
}

static bool is_json(mil_text sample) {
    return mil_text_starts_with(sample, "{") &&
           mil_text_starts_with(mil_text_trim((mil_text){sample.data + 1, sample.length - 1}),
                                "\"");
}

static bool is_markdown(mil_text sample) {
    return mil_text_starts_with(sample, "```") || mil_text_starts_with(sample, "~~~") ||
           contains(sample, "\n```");
}

static bool is_python_listing(mil_text sample) {
    return contains(sample, "[CoreML") && contains(sample, "block") && contains(sample, "%");
}

static bool is_binary(mil_text sample) {
    size_t odd = 0;
    for (size_t at = 0; at < sample.length;) {
        uint32_t c = mil_utf8_next(sample, &at);
        if (!c)
            return true;
        odd += c == MIL_BAD_CHARACTER || (c < ' ' && !mil_is_space((char)c));
    }
    return odd * 10 > sample.length;
}

static const near_miss failed_downloads[] = {
    {is_empty, "the file is empty", "check the generator or the download that wrote it"},
    {mil_is_lfs_pointer, "this is a Git LFS pointer, not the file that it stands for",
     "run `git lfs pull` in the repository"},
    {is_zip, "this is a zip archive", "unzip it, and check the model inside"},
    {is_gzip, "this is a gzip archive", "unpack it, and check the model inside"},
    {is_web_page, "this is an HTML page, probably saved in place of a download",
     "download the raw file again, and see that the request succeeds"},
};

static const near_miss other_formats[] = {
    {is_binary, "this is a binary file, not MIL text",
     "give a .mil file, a .mlmodelc, a .mlpackage, or a Core ML model named *.mlmodel"},
    {is_json, "this is JSON, not MIL text", "give the model's folder, or its model.mil"},
    {is_markdown, "this is Markdown with a code fence, not bare MIL text",
     "keep only what is between the ``` lines"},
    {is_python_listing, "this is what coremltools prints for `print(program)`, not MIL text",
     "save the model with `ct.convert(program).save(\"model.mlpackage\")`, and check that"},
};

static mil_text sample_of(mil_text text) {
    text = mil_text_trim(text);
    return (mil_text){text.data, text.length < SAMPLE_BYTES ? text.length : SAMPLE_BYTES};
}

static bool report_first(mil_program *program, mil_text sample, const near_miss *kinds,
                         size_t count) {
    for (size_t i = 0; i < count; i++) {
        if (!kinds[i].matches(sample))
            continue;
        mil_diagnostic *fault = mil_diagnose(&program->diagnostics, &mil_rule_input_not_mil,
                                             (mil_span){0, 0}, "%s", kinds[i].what);
        mil_help(fault, "%s", kinds[i].advice);
        return true;
    }
    return false;
}

bool mil_report_failed_download(mil_program *program, mil_text bytes) {
    return report_first(program, sample_of(bytes), failed_downloads, MIL_COUNT(failed_downloads));
}

bool mil_report_near_miss(mil_program *program, mil_text text) {
    mil_text sample = sample_of(text);
    if (mil_text_starts_with(sample, "program") || mil_text_starts_with(sample, "//") ||
        mil_text_starts_with(sample, "/*"))
        return false;
    return mil_report_failed_download(program, text) ||
           report_first(program, sample, other_formats, MIL_COUNT(other_formats));
}
