#include "cli/apple/session.h"

#include <poll.h>
#include <stdlib.h>

#include "ane/host.h"
#include "ane/library.h"
#include "cli/apple/dispatch.h"
#include "cli/output.h"
#include "report/terminal.h"

enum { MOST_CAUSES = 10 };
// In seconds.
static const double DEFAULT_TIMEOUT = 300, LONGEST_TIMEOUT = 1e6, SHORTEST_PROBE_TIMEOUT = 10,
                    LONGEST_REST = 15;

bool cli_require_direct_route(cli_call *call) {
    const char *route = cli_value(call, "route");
    bool is_flag = route && mil_text_starts_with(mil_text_of(cli_origin(call, "route")), "--");
    if (is_flag && call->options.route != MIL_ROUTE_DIRECT)
        return !cli_complain(call->arena,
                             "%s gives programs straight to Apple's compiler, so its route is "
                             "direct, not `%s`",
                             call->command->name, route);
    call->options.route = MIL_ROUTE_DIRECT;
    return true;
}

static bool read_timeout(const cli_call *call, cli_apple *apple) {
    const char *value = cli_value(call, "timeout");
    char *end = NULL;
    apple->timeout = value ? strtod(value, &end) : DEFAULT_TIMEOUT;
    if (value && (*end || !(apple->timeout > 0 && apple->timeout <= LONGEST_TIMEOUT)))
        return !cli_complain(call->arena,
                             "--timeout takes seconds, above 0 and up to %.0f, not `%s`",
                             LONGEST_TIMEOUT, value);
    return true;
}

// The compiler knows only the names that start with `h`, and those go to it with their suffix.
static bool read_offline_chip(const cli_call *call, cli_apple *apple) {
    const char *target = cli_value(call, "target");
    mil_text name = mil_text_trim(mil_text_of(target ? target : ""));
    mil_chip chip;
    mil_chip_lookup found = mil_chip_named(name, &chip);
    char *lower = mil_arena_string(call->arena, name.data, name.length);
    for (char *at = lower; *at; at++)
        *at = mil_lower(*at);
    bool is_apples = found != MIL_NO_SUCH_CHIP && *lower == 'h';
    if (!is_apples && found != MIL_KNOWN_CHIP)
        return !cli_complain(call->arena,
                             "--offline needs one chip, such as --target m4 or --target h16g");
    apple->chip = is_apples ? lower : mil_chips[chip].name;
    return true;
}

static void probe(cli_apple *apple, mil_arena *arena) {
    cli_job job = {apple->offline ? CLI_PROBE_OFFLINE : CLI_PROBE,
                   apple->timeout < SHORTEST_PROBE_TIMEOUT ? SHORTEST_PROBE_TIMEOUT
                                                           : apple->timeout,
                   .outcome.arena = arena};
    if (mil_require_mac(&job.outcome))
        cli_dispatch(&job, NULL, NULL);
    apple->host = job.outcome;
    if (!apple->offline)
        apple->chip = job.chip;
    apple->release = mil_host_release(arena);
    if (job.outcome.status == MIL_ANE_ABSENT && apple->release && !apple->offline)
        apple->host.message = mil_arena_printf(
            arena, "%s; `--offline --target CHIP` compiles without one", job.outcome.message);
}

static void default_to_host(cli_call *call, const cli_apple *apple) {
    mil_options *options = &call->options;
    if (apple->chip && !options->targets && !mil_target_chip(options, apple->chip))
        cli_complain(call->arena,
                     "there are no records for this Mac's chip, %s; checking as if "
                     "none were named",
                     apple->chip);
    if (apple->release && !options->os && !mil_target_release(options, apple->release))
        cli_complain(call->arena,
                     "there are no records for macOS %s; checking as if no release "
                     "were named",
                     apple->release);
}

bool cli_apple_open(cli_call *call, cli_apple *apple) {
    *apple = (cli_apple){.offline = cli_value(call, "offline")};
    if (!cli_require_direct_route(call) || !read_timeout(call, apple) ||
        (apple->offline && !read_offline_chip(call, apple)))
        return false;
    probe(apple, call->arena);
    default_to_host(call, apple);
    return true;
}

// A service that has just died or stalled is said to need 15 s. A user who sets a short timeout is
// in a hurry, and waits less.
static void rest(const cli_apple *apple) {
    double share = apple->timeout / DEFAULT_TIMEOUT;
    poll(NULL, 0, (int)(1000 * LONGEST_REST * (share < 1 ? share : 1)));
}

static mil_outcome submit(cli_apple *apple, cli_job *job, const mil_pass *pass,
                          const mil_staging *how) {
    if (apple->host.status)
        return apple->host;
    if (apple->needs_rest)
        rest(apple);
    job->patience = apple->timeout;
    cli_dispatch(job, pass, how);
    apple->needs_rest = !apple->offline && job->outcome.setback == MIL_SETBACK_SERVICE_LOST;
    return job->outcome;
}

mil_outcome cli_apple_compile(cli_apple *apple, const mil_pass *pass, const mil_staging *how,
                              mil_arena *arena) {
    cli_job job = {apple->offline ? CLI_COMPILE_OFFLINE : CLI_COMPILE, .chip = apple->chip,
                   .outcome.arena = arena};
    return submit(apple, &job, pass, how);
}

mil_outcome cli_apple_run(cli_apple *apple, const mil_pass *pass, cli_run *run, mil_arena *arena) {
    cli_job job = {CLI_RUN, .run = *run, .outcome.arena = arena};
    mil_outcome outcome = submit(apple, &job, pass, NULL);
    *run = job.run;
    return outcome;
}

static const struct {
    cli_status status;
    const char *word;
} endings[] = {
    [MIL_ANE_OK] = {CLI_OK, "compiled"},
    [MIL_ANE_BAD_REQUEST] = {CLI_BAD_USAGE, "bad request"},
    [MIL_ANE_NO_RESOURCE] = {CLI_BAD_USAGE, "not staged"},
    [MIL_ANE_ABSENT] = {CLI_NO_ANE, "no ANE"},
    [MIL_ANE_REFUSED] = {CLI_APPLE_REFUSED, "refused"},
    [MIL_ANE_NO_VERDICT] = {CLI_NO_VERDICT, "no verdict"},
};

cli_status cli_apple_status(mil_ane_status status) {
    return endings[status].status;
}

const char *cli_apple_word(mil_ane_status status) {
    return endings[status].word;
}

const char *cli_apple_machine(const cli_apple *apple, mil_arena *arena) {
    return mil_arena_printf(arena, "%s%s, macOS %s", apple->chip ? apple->chip : "an unknown chip",
                            apple->offline ? " (offline)" : "",
                            apple->release ? apple->release : "of an unknown release");
}

void cli_json_apple(mil_json *json, const mil_outcome *outcome) {
    mil_json_string(json, "apple", outcome ? cli_apple_word(outcome->status) : "not sent");
    mil_json_string(json, "apple_message", outcome ? outcome->message : NULL);
    mil_json_array(json, "apple_errors");
    for (size_t i = 0; outcome && i < outcome->details.count; i++)
        mil_json_string(json, NULL, outcome->details.items[i]);
    mil_json_end_array(json);
}

// The other families of warning are about programs that compile.
static bool may_cause_refusal(const mil_diagnostic *finding) {
    return finding->severity == MIL_WARNING && !mil_rule_in_family(finding->rule, "perf/") &&
           !mil_rule_in_family(finding->rule, "numeric/") &&
           !mil_rule_in_family(finding->rule, "host/");
}

static void put_likely_causes(mil_buffer *out, const mil_result *result) {
    size_t count = 0;
    for (size_t i = 0; i < mil_result_count(result); i++) {
        const mil_diagnostic *finding = mil_result_diagnostic(result, i);
        if (!may_cause_refusal(finding) || ++count > MOST_CAUSES)
            continue;
        mil_put(out, count == 1 ? "  likely causes:\n    " : "    ");
        mil_put_place(out, result->program, finding->start);
        mil_put(out, ": ");
        mil_put_headline(out, finding, (mil_style){0});
        mil_put_char(out, '\n');
    }
    if (count > MOST_CAUSES)
        mil_putf(out, "    and %zu more\n", count - MOST_CAUSES);
    if (!count)
        mil_put(out, "  milgate knows no cause; please report this, with the table that `milgate "
                     "audit` prints for it\n");
}

void cli_put_apple_failure(mil_buffer *out, const mil_outcome *outcome, const mil_result *result) {
    mil_put_program_name(out, result->program);
    mil_putf(out, ": %s: ", cli_apple_word(outcome->status));
    mil_put_printable(out, mil_text_of(outcome->message));
    mil_put_char(out, '\n');
    for (size_t i = 0; i < outcome->details.count; i++) {
        mil_put(out, "  ");
        mil_put_printable(out, mil_text_of(outcome->details.items[i]));
        mil_put_char(out, '\n');
    }
    if (outcome->status == MIL_ANE_REFUSED)
        put_likely_causes(out, result);
}
