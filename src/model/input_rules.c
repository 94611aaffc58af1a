#include "model/input_rules.h"

const mil_rule mil_rule_input_unreadable = {
    .id = "input/unreadable",
    .severity = MIL_ERROR,
    .summary = "a path cannot be read",
    .reason = "The path does not exist, is not a regular file or a folder, or may not be read.",
};

const mil_rule mil_rule_input_not_mil = {
    .id = "input/not-mil",
    .severity = MIL_ERROR,
    .summary = "a file holds something other than MIL",
    .reason = "The file is empty or binary, or is one of the things that are often mistaken for a "
              "model. The message says which, and how to get the real one.",
};

const mil_rule mil_rule_input_no_program = {
    .id = "input/no-program",
    .severity = MIL_ERROR,
    .summary = "a folder or model holds no ML Program",
    .reason = "Nothing was checked, so nothing passed. Only ML Programs contain MIL: Core ML's "
              "older neural networks and its other kinds of model do not.",
};

const mil_rule mil_rule_input_damaged = {
    .id = "input/damaged",
    .severity = MIL_ERROR,
    .summary = "a package or .mlmodel cannot be decoded",
    .reason = "Its Manifest.json or its protobuf is cut short or malformed, or describes something "
              "that MIL text cannot say. Most often a download was interrupted.",
};

const mil_rule *const mil_input_rules[] = {
    &mil_rule_input_unreadable,
    &mil_rule_input_not_mil,
    &mil_rule_input_no_program,
    &mil_rule_input_damaged,
    NULL,
};
