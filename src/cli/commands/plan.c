// milgate plan
#include "cli/inputs.h"
#include "cli/reporting.h"
#include "report/formats.h"

static cli_status run(cli_call *call) {
    const mil_format *format = cli_chosen_format(call, mil_plan_formats);
    cli_baseline baseline;
    mil_strings paths = {0};
    if (!format || !cli_baseline_open(call, &baseline) || !cli_find_inputs(call, &paths))
        return CLI_BAD_USAGE;
    call->options.route = MIL_ROUTE_COREML;
    call->options.with_fixes = false;
    return cli_check_and_report(call, paths, format, &baseline, NULL);
}

static const cli_flag flags[] = {
    {"format", "FORMAT", "text (the default), json, markdown or html"},
    {"baseline", "FILE", "accept the findings that the file lists, and fail only on new ones"},
    {"no-baseline", NULL, "use no baseline, whatever .milgaterc says"},
    {0},
};

static const cli_restriction restrictions[] = {
    {"route", "!route=coreml", "can only be coreml, since it is Core ML that chooses the devices"},
    {0},
};

const cli_command cli_command_plan = {
    .name = "plan",
    .operands = "PATH…",
    .summary = "say where Core ML is expected to run each op, and why",
    .details =
        "Says which ops are eligible for the ANE of each chip, which device Core ML is expected\n"
        "to give them, and where the model is cut between the two. Times are estimates.\n"
        "Exits as `check --route coreml` does.\n\n"
        "  milgate plan model.mlpackage --min-ane 90 --max-crossings 2\n"
        "  milgate plan model.mlpackage --format html > plan.html",
    .flags = flags,
    .shared_flags = CLI_CHECK_OPTIONS | CLI_MANY_PATHS,
    .restrictions = restrictions,
    .help_order = 15,
    .run = run,
};
