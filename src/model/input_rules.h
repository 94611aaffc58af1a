// Why an input is no program that can be checked. Each gives the verdict "unreadable".
#pragma once

#include "base/rule.h"

extern const mil_rule mil_rule_input_unreadable, mil_rule_input_not_mil, mil_rule_input_no_program,
    mil_rule_input_damaged;
extern const mil_rule *const mil_input_rules[];
