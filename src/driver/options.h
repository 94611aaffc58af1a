// What a check is asked to do. One table serves the API, the command line and configuration.
#pragma once

#include "base/attributes.h"
#include "base/rule.h"
#include "evidence/target.h"
#include "evidence/user_evidence.h"
#include "plan/bounds.h"

typedef enum {
    MIL_ROUTE_BY_INPUT, // direct for text, coreml for protobuf
    MIL_ROUTE_DIRECT,
    MIL_ROUTE_COREML,
    MIL_ROUTE_NONE,
} mil_route;

enum { MIL_MAX_RULES = 256, MIL_RELEASE_NAME_SIZE = 24 };

// A zeroed struct is the defaults. Assignment makes a copy that borrows the evidence.
struct mil_options {
    mil_route route;
    mil_chip_set targets; // empty if none is named
    mil_target_names target_names;
    mil_releases os;                     // zero if none is named
    char os_name[MIL_RELEASE_NAME_SIZE]; // as typed, with "macOS" before a bare number
    mil_user_evidence *evidence;         // or NULL; whoever sets the option releases it
    mil_plan_bounds bounds;
    bool no_weights;
    bool strict;
    bool for_execution;  // to compile or run: errors that make it invalid cannot be silenced
    bool with_fixes;     // findings get their rewrites
    bool hides_repeats;  // the report shows no help for a repeated finding
    bool lists_each_op;  // no finding stands for more ops by counting them
    bool lists_inferred; // reports for people name the ops that are only inferred
    bool with_index;     // see driver/finding_index.h
    bool with_plans;     // on the direct route too
    const mil_rule *ignored[MIL_MAX_RULES];
    size_t ignored_count;
    struct mil_program_baseline *baseline;    // or NULL; see driver/baseline.h
    const struct mil_measured_ranges *ranges; // or NULL; see check/measured_ranges.h
    char error[1024];
};

typedef struct {
    const char *name;
    const char *value; // its placeholder in help; NULL for a switch
    const char *help;
    bool (*set)(mil_options *options, const char *value);
    bool is_path;
} mil_option;

// Ends with a NULL name.
extern const mil_option mil_option_table[];
// NULL if there is none.
const mil_option *mil_option_named(const char *name);

bool mil_options_ignore(const mil_options *options, const mil_rule *rule);
// `route` is the one taken.
mil_target mil_options_target(const mil_options *options, mil_route route);
const char *mil_route_name(mil_route route);

// For an option's `set`: records why a value is refused, and returns false.
bool mil_options_refuse(mil_options *options, const char *format, ...) MIL_PRINTF(2, 3);
