#include "check/releases.h"

#define DEPLOYMENT_TARGETS                                                                         \
    "https://github.com/apple/coremltools/blob/main/coremltools/converters/mil/"                   \
    "_deployment_compatibility.py"

static const mil_rule direct_opset = {
    .id = "ane/opset",
    .severity = MIL_ERROR,
    .summary = "the opset is newer than the named release or device can compile",
    .reason = "Apple's compiler comes with the OS, and knows only the opsets up to its own. Write "
              "the program in an older opset, or require a later release.",
    .evidence = "Inferred from the release that introduced each opset: " DEPLOYMENT_TARGETS,
};

static const mil_rule coreml_opset = {
    .id = "coreml/opset",
    .severity = MIL_ERROR,
    .summary = "the opset is newer than the named release or device can load",
    .reason = "Core ML comes with the OS, and loads no model that was made for a later one. "
              "Convert again with a lower `minimum_deployment_target`.",
    .evidence = "https://github.com/apple/coremltools/issues/2283 and " DEPLOYMENT_TARGETS,
};

static const mil_rule old_chip = {
    .id = "ane/old-chip",
    .severity = MIL_ERROR,
    .summary = "a target is older than the chips that are known to take MIL directly",
    .reason = "Such a chip is reached through Core ML, and on that route this is a note: its "
              "Neural Engine has hardly any records, so a pass says only that the model is valid "
              "and has no fault known from later chips.",
    .evidence = "https://github.com/sbryngelson/ANEForge/blob/c4baf44/aneforge/_targets.py",
};

static const mil_rule device_release = {
    .id = "host/device-release",
    .severity = MIL_NOTE,
    .summary = "a named device does not run the named release",
    .reason = "The program is checked against both, so a finding may be about a pair that no user "
              "has. To check each device at a release of its own, run a check for each.",
    .evidence = "https://github.com/kudit/Device/tree/55580e6/Sources/Models",
};

const mil_rule *const mil_release_rules[] = {&direct_opset, &coreml_opset, &old_chip,
                                             &device_release, NULL};

static mil_opset opset_of(const mil_function *function) {
    return function->body_count ? function->bodies[0].opset : MIL_OPSET_INVALID;
}

// The first of those with the newest opset, or NULL.
static const mil_function *newest_function(const mil_program *program) {
    const mil_function *newest = NULL;
    for (size_t i = 0; i < program->functions.count; i++) {
        const mil_function *function = &program->functions.items[i];
        if (opset_of(function) > (newest ? opset_of(newest) : MIL_OPSET_INVALID))
            newest = function;
    }
    return newest;
}

const mil_release_row *mil_first_release_with(mil_opset opset) {
    const mil_catalog *catalog = &mil_builtin_catalog;
    const mil_release_row *row = &catalog->releases[catalog->release_count - 1];
    while (row > catalog->releases && (row[-1].opset >= opset || row[-1].opset == row->opset))
        row--;
    return row;
}

// The last row that is not later than `release`.
static const mil_release_row *row_at(mil_release release) {
    const mil_catalog *catalog = &mil_builtin_catalog;
    const mil_release_row *row = &catalog->releases[catalog->release_count - 1];
    while (row > catalog->releases && row->macos > mil_release_major(release))
        row--;
    return row;
}

// A package's specification may have come with a later opset than any that it uses.
static mil_opset opset_needed(const mil_program *program, const mil_function *newest) {
    mil_opset opset = opset_of(newest);
    while (program->description && opset < MIL_OPSET_NEWER &&
           program->description->specification > mil_specification_of(opset))
        opset++;
    return opset;
}

const mil_release_row *mil_release_needed(const mil_program *program) {
    const mil_function *function = newest_function(program);
    return function ? mil_first_release_with(opset_needed(program, function)) : NULL;
}

void mil_put_release_row(mil_buffer *out, const mil_release_row *release) {
    mil_putf(out, "macOS %u or iOS %u", release->macos, release->ios);
}

static size_t name_count(const mil_target *target) {
    return target->names ? target->names->count : 0;
}

static void check_opset(const mil_program *program, const mil_function *function,
                        const mil_target *target, mil_diagnostics *diagnostics,
                        mil_arena *scratch) {
    const mil_release_row *needed = mil_release_needed(program), *oldest = needed;
    mil_buffer text = {.arena = scratch};
    if (opset_needed(program, function) == opset_of(function))
        mil_putf(&text, "opset `%s` needs ", function->bodies[0].opset_tag->text);
    else
        mil_putf(&text, "specification %d needs ", program->description->specification);
    mil_put_release_row(&text, needed);
    if (mil_target_names_release(target) && row_at(target->releases.last) < needed) {
        oldest = row_at(target->releases.last);
        mil_put(&text, "; --os is ");
        mil_put_release_row(&text, oldest);
    }
    for (size_t i = 0; i < name_count(target); i++) {
        const mil_target_name *name = &target->names->items[i];
        const mil_release_row *last = name->device ? row_at(name->device->releases.last) : needed;
        if (last < needed)
            mil_putf(&text, "; %s runs nothing after iOS %u", name->typed, last->ios);
        oldest = last < oldest ? last : oldest;
    }
    if (oldest == needed)
        return;
    mil_diagnostic *finding =
        mil_diagnose(diagnostics, target->is_direct ? &direct_opset : &coreml_opset,
                     function->name_span, "%s", mil_buffer_string(&text));
    if (target->is_direct)
        mil_help(finding, "write it in opset `%s`", mil_opset_tag(oldest->opset));
    else
        mil_help(finding, "convert with minimum_deployment_target=ct.target.iOS%u", oldest->ios);
}

static void check_old_chips(const mil_target *target, mil_diagnostics *diagnostics,
                            mil_arena *scratch) {
    mil_chip_set old = target->chips & ~MIL_DIRECT_CHIPS;
    if (!old)
        return;
    mil_buffer chips = {.arena = scratch};
    mil_put_target_chips(&chips, target, old, 0);
    if (target->is_direct)
        mil_help(mil_diagnose(diagnostics, &old_chip, (mil_span){0},
                              "%s %s too old to take MIL on the direct route",
                              mil_buffer_string(&chips), mil_chip_count(old) > 1 ? "are" : "is"),
                 "go through Core ML, and check with `--route coreml`");
    else
        mil_diagnose_as(diagnostics, &old_chip, MIL_NOTE, (mil_span){0},
                        "the ops and sizes that the ANE of %s takes are not on record; it may "
                        "take fewer than later chips do",
                        mil_buffer_string(&chips));
}

static void check_devices(const mil_target *target, mil_diagnostics *diagnostics) {
    for (size_t i = 0; i < name_count(target); i++) {
        const mil_target_name *name = &target->names->items[i];
        if (!name->device ||
            mil_releases_overlap(name->device->releases, mil_target_releases(target)))
            continue;
        mil_releases runs = name->device->releases;
        bool is_too_late = target->releases.first > runs.last;
        mil_diagnose(diagnostics, &device_release, (mil_span){0},
                     "%s does not run the release that --os names: its %s is iOS %u", name->typed,
                     is_too_late ? "last" : "first",
                     row_at(is_too_late ? runs.last : runs.first)->ios);
    }
}

void mil_check_releases(const mil_program *program, const mil_target *target,
                        mil_diagnostics *diagnostics, mil_arena *scratch) {
    const mil_function *function = newest_function(program);
    if (!function)
        return;
    check_old_chips(target, diagnostics, scratch);
    check_devices(target, diagnostics);
    check_opset(program, function, target, diagnostics, scratch);
}
