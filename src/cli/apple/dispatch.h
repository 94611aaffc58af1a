// One job, from staging to the removal of its folder.
#pragma once

#include "ane/stage.h"
#include "cli/apple/job.h"

// Fills in the job's outcome. A probe has no pass.
void cli_dispatch(cli_job *job, const mil_pass *pass, const mil_staging *how);
