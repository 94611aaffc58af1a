#include "cli/arguments.h"

#include "base/nearest.h"
#include "cli/output.h"

static const cli_flag *find_flag(const cli_flag *flags, mil_text name, bool is_short) {
    for (; flags->name; flags++)
        if (is_short ? flags->letter == *name.data : mil_text_is(name, flags->name))
            return flags;
    return NULL;
}

static void report_unknown_flag(const cli_call *call, const cli_flag *flags, const char *word) {
    mil_text written = {word, strcspn(word, "=")};
    size_t dashes = strspn(word, "-");
    mil_text name = {word + dashes, written.length - dashes};
    mil_nearest nearest = mil_nearest_to(name);
    for (; flags->name; flags++) {
        mil_nearest_offer(&nearest, flags->name);
        if (!nearest.best && name.length > 2 && strncmp(flags->name, name.data, name.length) == 0)
            nearest.best = flags->name;
    }
    const char *command = call->command->name;
    if (nearest.best)
        cli_complain(call->arena, "%s has no option `%.*s`; did you mean `--%s`?", command,
                     MIL_TEXT_ARGS(written), nearest.best);
    else
        cli_complain(call->arena, "%s has no option `%.*s`; see `milgate %s --help`", command,
                     MIL_TEXT_ARGS(written), command);
}

// Takes `--name`, `--name value`, `--name=value`, `-n value` or `-nvalue` off the arguments.
static bool take_flag(cli_call *call, const cli_flag *flags, char ***arguments) {
    const char *word = *(*arguments)++;
    bool is_short = word[1] != '-';
    mil_text name =
        is_short ? (mil_text){word + 1, 1} : (mil_text){word + 2, strcspn(word + 2, "=")};
    const char *rest = name.data + name.length;
    const cli_flag *flag = find_flag(flags, name, is_short);
    if (!flag || (is_short && *rest && !flag->value)) {
        report_unknown_flag(call, flags, word);
        return false;
    }
    const char *value = *rest ? rest + (*rest == '=') : NULL;
    if (flag->value && !value && **arguments)
        value = *(*arguments)++;
    if (!flag->value != !value) {
        cli_complain(call->arena, value ? "--%s takes no value" : "--%s needs a value", flag->name);
        return false;
    }
    MIL_PUSH(call->arena, call->settings, (cli_setting){flag->name, value ? value : "true"});
    return true;
}

bool cli_parse_arguments(cli_call *call, char **arguments) {
    const cli_flag *flags = cli_flags_of(call->arena, call->command);
    for (bool flags_ended = false; *arguments;) {
        const char *word = *arguments;
        if (flags_ended || word[0] != '-' || !word[1]) {
            MIL_PUSH(call->arena, call->operands, *arguments++);
        } else if (strcmp(word, "--") == 0) {
            flags_ended = true;
            arguments++;
        } else if (!take_flag(call, flags, &arguments)) {
            return false;
        }
    }
    return true;
}
