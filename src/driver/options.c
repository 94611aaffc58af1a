#include "driver/options.h"

#include <stdio.h>
#include <stdlib.h>

#include "base/nearest.h"
#include "base/number.h"
#include "driver/rules.h"

static const char *const route_names[] = {
    [MIL_ROUTE_DIRECT] = "direct", [MIL_ROUTE_COREML] = "coreml", [MIL_ROUTE_NONE] = "none"};

const char *mil_route_name(mil_route route) {
    return route_names[route];
}

bool mil_options_refuse(mil_options *options, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(options->error, sizeof options->error, format, arguments);
    va_end(arguments);
    return false;
}

static bool refuse_unknown(mil_options *options, const char *what, mil_text name,
                           const char *nearest) {
    int shown = name.length < 80 ? (int)name.length : 80;
    if (!nearest)
        return mil_options_refuse(options, "there is no %s `%.*s`", what, shown, name.data);
    return mil_options_refuse(options, "there is no %s `%.*s`; did you mean `%s`?", what, shown,
                              name.data, nearest);
}

static bool set_route(mil_options *options, const char *value) {
    for (mil_route route = MIL_ROUTE_DIRECT; route <= MIL_ROUTE_NONE; route++) {
        if (strcmp(value, route_names[route]) == 0) {
            options->route = route;
            return true;
        }
    }
    return mil_options_refuse(options, "the route is direct, coreml or none, not `%.80s`", value);
}

static bool refuse_target(mil_options *options, mil_text typed) {
    const char *nearest = mil_nearest_target_name(typed);
    int shown = typed.length < 80 ? (int)typed.length : 80;
    if (nearest)
        return mil_options_refuse(
            options, "`%.*s` is not a chip or device that milgate knows; did you mean `%s`?", shown,
            typed.data, nearest);
    return mil_options_refuse(
        options, "`%.*s` is not a chip or device that milgate knows; `milgate targets` lists them",
        shown, typed.data);
}

static bool set_target(mil_options *options, const char *value) {
    mil_text list = mil_text_of(value);
    for (mil_text typed; mil_text_split(&list, ',', &typed);) {
        typed = mil_text_trim(typed);
        mil_target_name name;
        if (!mil_read_target_name(typed, &name))
            return refuse_target(options, typed);
        if (!mil_add_target_name(&options->target_names, &name))
            return mil_options_refuse(options, "at most %d targets can be named",
                                      MIL_MOST_TARGET_NAMES);
        options->targets |= mil_chip_bit(name.chip);
    }
    return true;
}

static bool set_os(mil_options *options, const char *value) {
    mil_text typed = mil_text_trim(mil_text_of(value));
    mil_releases releases;
    if (mil_find_release(&mil_builtin_catalog, typed, &releases) == MIL_NO_SUCH_RELEASE)
        return mil_options_refuse(options,
                                  "`%.80s` is not a release that runs ML Programs; a bare number "
                                  "is macOS, and `milgate targets` lists the releases",
                                  value);
    options->os = releases;
    snprintf(options->os_name, sizeof options->os_name, "%s%.*s",
             mil_is_digit(*typed.data) ? "macOS " : "", (int)typed.length, typed.data);
    return true;
}

mil_target mil_options_target(const mil_options *options, mil_route route) {
    return (mil_target){options->targets,          options->os,
                        route == MIL_ROUTE_DIRECT, mil_user_evidence_rows(options->evidence),
                        &options->target_names,    .ranges = options->ranges};
}

static bool set_evidence(mil_options *options, const char *path) {
    if (!*path)
        return mil_options_refuse(options, "expected the name of a file");
    mil_user_evidence *more =
        mil_user_evidence_load(options->evidence, path, options->error, sizeof options->error);
    if (!more)
        return false;
    mil_user_evidence_release(options->evidence);
    options->evidence = more;
    return true;
}

static bool set_min_ane(mil_options *options, const char *value) {
    size_t whole = strspn(value, "0123456789"), length = whole;
    if (value[whole] == '.')
        length += 1 + strspn(value + whole + 1, "0123456789");
    bool is_number = whole && length < 32 && !value[length + (value[length] == '%')];
    double percent = is_number ? mil_parse_float((mil_text){value, length}) : -1;
    if (percent < 0 || percent > 100)
        return mil_options_refuse(options, "expected a percentage from 0 to 100, found `%.80s`",
                                  value);
    options->bounds.least_share = percent;
    return true;
}

static bool set_max_crossings(mil_options *options, const char *value) {
    if (!*value || value[strspn(value, "0123456789")])
        return mil_options_refuse(options, "expected a whole number from 0 up, found `%.80s`",
                                  value);
    options->bounds.has_most_crossings = true;
    options->bounds.most_crossings = (size_t)mil_parse_int64(mil_text_of(value));
    return true;
}

static bool set_switch(mil_options *options, bool *flag, const char *value) {
    if (strcmp(value, "true") != 0 && strcmp(value, "false") != 0)
        return mil_options_refuse(options, "expected true or false, found `%.80s`", value);
    *flag = *value == 't';
    return true;
}

static bool set_no_weights(mil_options *options, const char *value) {
    return set_switch(options, &options->no_weights, value);
}

static bool set_strict(mil_options *options, const char *value) {
    return set_switch(options, &options->strict, value);
}

bool mil_options_ignore(const mil_options *options, const mil_rule *rule) {
    for (size_t i = 0; i < options->ignored_count; i++)
        if (options->ignored[i] == rule)
            return true;
    return false;
}

static bool set_ignore(mil_options *options, const char *value) {
    mil_rule_list rules = mil_rules();
    mil_text list = mil_text_of(value);
    for (mil_text name; mil_text_split(&list, ',', &name);) {
        name = mil_text_trim(name);
        const char *family = mil_rule_family_named(name);
        const mil_rule *named = mil_rule_find(name);
        if (name.length && !family && !named)
            return refuse_unknown(options, "rule or family", name, mil_rule_nearest(name));
        for (size_t i = 0; i < rules.count; i++) {
            const mil_rule *rule = rules.items[i];
            bool is_meant = rule == named || (family && mil_rule_in_family(rule, family));
            if (is_meant && !mil_options_ignore(options, rule))
                options->ignored[options->ignored_count++] = rule;
        }
    }
    return true;
}

const mil_option mil_option_table[] = {
    {"route", "ROUTE",
     "direct: straight to the ANE compiler (the default for text); coreml: through Core ML, which "
     "can fall back (the default for packages); none: check the language only",
     set_route},
    {"target", "LIST", "the chips or devices that must take it, as `milgate targets` names them",
     set_target},
    {"os", "RELEASE",
     "the release that must load it, and so Apple's compiler: 26.1, macos15, ios18; a bare number "
     "is macOS",
     set_os},
    {"evidence", "FILE",
     "records from your own Mac, which override the built-in ones; may be repeated", set_evidence,
     .is_path = true},
    {"min-ane", "PERCENT", "fail if less of the work is eligible for the ANE", set_min_ane},
    {"max-crossings", "N", "fail if the work is expected to change device more often",
     set_max_crossings},
    {"no-weights", NULL, "don't open weight files", set_no_weights},
    {"ignore", "LIST", "silence rules or families, such as ane/state,perf/; syntax errors stay",
     set_ignore},
    {"strict", NULL, "fail on warnings too", set_strict},
    {0},
};

mil_options *mil_options_new(void) {
    mil_options *options = calloc(1, sizeof *options);
    // A caller may render the result in any format.
    if (options)
        options->with_fixes = true;
    return options;
}

const mil_option *mil_option_named(const char *name) {
    const mil_option *option = mil_option_table;
    while (option->name && strcmp(name, option->name) != 0)
        option++;
    return option->name ? option : NULL;
}

bool mil_options_set(mil_options *options, const char *name, const char *value) {
    options->error[0] = '\0';
    const mil_option *named = mil_option_named(name);
    if (named && named->value && !value)
        return mil_options_refuse(options, "`%s` needs a value", name);
    if (named)
        return named->set(options, value ? value : "true");
    mil_nearest nearest = mil_nearest_to(mil_text_of(name));
    for (const mil_option *option = mil_option_table; option->name; option++)
        mil_nearest_offer(&nearest, option->name);
    return refuse_unknown(options, "option", mil_text_of(name), nearest.best);
}

const char *mil_options_error(const mil_options *options) {
    return options->error;
}

void mil_options_free(mil_options *options) {
    if (options)
        mil_user_evidence_release(options->evidence);
    free(options);
}
