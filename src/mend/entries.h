// Counts a mending's findings by rule: those that were fixed, and those that were left and why.
#pragma once

#include "mend/mending.h"

void mil_list_entries(mil_mending *mending);
