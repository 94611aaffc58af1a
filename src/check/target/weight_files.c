// How many weight files a program may name.
#include "check/target/examples.h"
#include "check/target/rules.h"

enum { MAX_FILES = 16, ORDER_MATTERS_ON = 27 };

// clang-format off
#define WEIGHTS(count, file) \
    FUNCTION(ROW " x0", \
        "$" #count "(" \
        CONST("w$i", ROW, "BLOBFILE(\n" \
            "        path = string(\"@model_path/weights/" file ".bin\"), offset = uint64(64))") \
        LET(ROW " x$i", "mul(x = x$p, y = w$i)") "$)", \
        "x" #count)
// clang-format on

static const mil_target_rule rule_count = {
    {
        .id = "ane/weight-files",
        .severity = MIL_ERROR,
        .summary = "a program names more than 16 weight files",
        .reason = "The limit is on files, not tensors: one file can hold any number, at offsets.",
        .evidence = "16 files pass and 17, 20 and 24 fail, by the notes of "
                    "github.com/christopherkarani/Espresso (h15), github.com/luengnat/rustane "
                    "(h16) and " QWEN_ANE ". 128 tensors in one file pass.",
        .bad = WEIGHTS(17, "w$i"),
        .good = WEIGHTS(17, "weight"),
    },
    .fix = "put the tensors in one file, and tell them apart by offset",
    .is_direct_only = true,
};

static const mil_target_rule rule_order = {
    {
        .id = "host/weight-file-order",
        .severity = MIL_NOTE,
        .summary = "on macOS 27, several weight files may fail to load from memory",
        .reason = "Depending on the files' names, `_ANEInMemoryModel` fails with "
                  "`verifyBundleAtPath: invalid model`. One file always works.",
        .evidence = COPY_ANE ".",
        .bad = WEIGHTS(2, "w$i"),
        .good = WEIGHTS(2, "weight"),
        .example_options = "os=27",
    },
    .fix = "put the tensors in one file, and tell them apart by offset",
    .is_direct_only = true,
};

const mil_rule *const mil_weight_file_rules[] = {&rule_count.rule, &rule_order.rule, NULL};

void mil_check_weight_file_count(mil_target *t) {
    const mil_program *program = t->checker->program;
    const mil_blob *first_uses[MAX_FILES + 1];
    size_t count = 0;
    for (size_t i = 0; t->is_direct && i < program->blobs.count && count <= MAX_FILES; i++) {
        size_t known = 0;
        while (known < count && first_uses[known]->path != program->blobs.items[i]->path)
            known++;
        if (known == count)
            first_uses[count++] = program->blobs.items[i];
    }
    if (count > MAX_FILES) {
        mil_match_rule(t, &rule_count, mil_record_of("??RRR"),
                       "this is weight file number %zu, and the limit is %d", count, MAX_FILES);
        mil_report(t, first_uses[MAX_FILES]->path_span);
    }
    if (count > 1 && t->checker->options->os == ORDER_MATTERS_ON)
        mil_remark(t, &rule_order, first_uses[1]->path_span,
                   "with a second weight file, `_ANEInMemoryModel` on macOS 27 may say "
                   "`verifyBundleAtPath: invalid model`");
}
