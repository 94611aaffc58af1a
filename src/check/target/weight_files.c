// How many weight files a program may name.
#include "base/hash.h"
#include "check/target/rules.h"
#include "model/weight_store.h"

const mil_target_rule mil_rule_weight_file_count = {
    {
        .id = "ane/weight-files",
        .severity = MIL_ERROR,
        .summary = "a program names too many weight files",
        .reason = "The limit is on files, not tensors: one file can hold any number, at offsets.",
    },
    .constructs = {MIL_LIMIT_weight_files},
    .fix = "put the tensors in one file, and tell them apart by offset",
    .is_direct_only = true,
};

const mil_target_rule mil_rule_weight_file_order = {
    {
        .id = "host/weight-file-order",
        .severity = MIL_NOTE,
        .summary = "with some releases, several weight files may fail to load from memory",
        .reason =
            "Depending on the files' names, `_ANEInMemoryModel` fails with `verifyBundleAtPath: "
            "invalid model`. One file always works. It is noted only when such a release is named.",
    },
    .constructs = {MIL_FORM_several_weight_files},
    .fix = "put the tensors in one file, and tell them apart by offset",
    .is_direct_only = true,
};

// The first use of each.
typedef MIL_VECTOR(mil_span) weight_files;

static weight_files weight_files_of(const mil_rule_context *c) {
    weight_files files = {0};
    mil_table seen = {0};
    for (size_t i = 0; i < c->program->blobs.count; i++) {
        const mil_blob *blob = c->program->blobs.items[i], *known;
        uint32_t hash = mil_hash_pointer(blob->path);
        size_t at = hash;
        while ((known = mil_table_next(&seen, hash, &at)) && known->path != blob->path)
            continue;
        if (known || mil_blob_is_added(c->program, blob))
            continue;
        mil_table_add(c->arena, &seen, hash, (void *)blob);
        MIL_PUSH(c->arena, files, blob->path_span);
    }
    return files;
}

void mil_find_weight_file_count(mil_rule_context *c) {
    weight_files files = weight_files_of(c);
    if (!files.count || !mil_may_exceed(c, MIL_LIMIT_weight_files, (int64_t)files.count))
        return;
    mil_obstacle obstacle =
        mil_obstacle_at(c, MIL_LIMIT_weight_files, "files", (int64_t)files.count);
    long long limit = mil_limit_of(c, &obstacle);
    obstacle.span = files.items[limit];
    mil_yield_obstacle(c, obstacle, "this is weight file number %lld, and the limit is %lld",
                       limit + 1, limit);
}

void mil_find_weight_file_order(mil_rule_context *c) {
    if (!mil_target_names_release(&c->target))
        return;
    mil_obstacle obstacle = mil_obstacle_of(c, MIL_FORM_several_weight_files);
    if (!(obstacle.record.stated[MIL_SUPPORT_UNKNOWN] | obstacle.record.refuses))
        return;
    weight_files files = weight_files_of(c);
    if (files.count < 2)
        return;
    obstacle.span = files.items[1];
    mil_buffer release = {.arena = c->arena};
    mil_put_releases(&release, c->target.releases);
    mil_yield_remark(c, obstacle,
                     "with a second weight file, `_ANEInMemoryModel` on %s may say "
                     "`verifyBundleAtPath: invalid model`",
                     mil_buffer_string(&release));
}
