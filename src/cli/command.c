#include "cli/command.h"

bool cli_takes_option(const cli_command *command, const char *name) {
    return command->shared_flags & CLI_CHECK_OPTIONS ||
           (command->shared_flags & CLI_EVIDENCE && strcmp(name, "evidence") == 0);
}

const cli_flag *cli_flags_of(mil_arena *arena, const cli_command *command) {
    MIL_VECTOR(cli_flag) flags = {0};
    for (const mil_option *option = mil_option_table; option->name; option++)
        if (cli_takes_option(command, option->name))
            MIL_PUSH(arena, flags, (cli_flag){option->name, option->value, option->help});
    for (const cli_flag *flag = command->flags; flag && flag->name; flag++)
        MIL_PUSH(arena, flags, *flag);
    if (command->shared_flags & CLI_MANY_PATHS) {
        MIL_PUSH(
            arena, flags,
            (cli_flag){"files-from", "FILE", "read paths from a file, one a line; - for stdin"});
        MIL_PUSH(arena, flags,
                 (cli_flag){"exclude", "LIST",
                            "names that a search of a folder skips, such as build,'*.bad.mil'"});
        MIL_PUSH(arena, flags, (cli_flag){"jobs", "N", "threads to use (default: all cores)", 'j'});
    }
    if (command->shared_flags & (CLI_CHECK_OPTIONS | CLI_EVIDENCE)) {
        MIL_PUSH(arena, flags,
                 (cli_flag){"config", "FILE", "use this in place of the nearest .milgaterc"});
        MIL_PUSH(arena, flags, (cli_flag){"no-config", NULL, "read no .milgaterc"});
    }
    MIL_PUSH(arena, flags, (cli_flag){"help", NULL, "show this help", 'h'});
    MIL_PUSH(arena, flags, (cli_flag){0});
    return flags.items;
}

static const cli_setting *last_setting(const cli_call *call, const char *name) {
    for (size_t i = call->settings.count; i--;)
        if (strcmp(call->settings.items[i].name, name) == 0)
            return &call->settings.items[i];
    return NULL;
}

const char *cli_value(const cli_call *call, const char *name) {
    const cli_setting *setting = last_setting(call, name);
    return setting ? setting->value : NULL;
}

bool cli_is_given(const cli_call *call, const char *name) {
    const cli_setting *setting = last_setting(call, name);
    return setting && !setting->file;
}

mil_strings cli_values(const cli_call *call, const char *name) {
    mil_strings values = {0};
    for (size_t i = 0; i < call->settings.count; i++) {
        if (strcmp(call->settings.items[i].name, name) != 0)
            continue;
        mil_text list = mil_text_of(call->settings.items[i].value);
        for (mil_text value; mil_text_split(&list, ',', &value);) {
            value = mil_text_trim(value);
            MIL_PUSH(call->arena, values, mil_arena_string(call->arena, value.data, value.length));
        }
    }
    return values;
}

const char *cli_origin_of(const cli_call *call, const cli_setting *setting) {
    return setting->file ? mil_arena_printf(call->arena, "%s:%u: %s", setting->file, setting->line,
                                            setting->name)
                         : mil_arena_printf(call->arena, "--%s", setting->name);
}

const char *cli_origin(const cli_call *call, const char *name) {
    const cli_setting *setting = last_setting(call, name);
    return cli_origin_of(call, setting ? setting : &(cli_setting){name});
}

int cli_choice(const cli_call *call, const char *name, const char *const *choices) {
    const char *value = cli_value(call, name);
    return value ? cli_index_of(call, name, value, choices) : 0;
}

int cli_index_of(const cli_call *call, const char *name, const char *value,
                 const char *const *choices) {
    size_t count = 0;
    for (; choices[count]; count++)
        if (strcmp(value, choices[count]) == 0)
            return (int)count;
    mil_buffer list = {.arena = call->arena};
    for (size_t i = 0; i < count; i++) {
        mil_put_list_separator(&list, i, count, "or");
        mil_put(&list, choices[i]);
    }
    cli_complain(call->arena, "%s takes %s, not `%s`", cli_origin(call, name),
                 mil_buffer_string(&list), value);
    return -1;
}
