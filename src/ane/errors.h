// What Apple's errors mean. Only those known to be about the program count as a refusal.
#pragma once

#include "ane/objc.h"

// Fails with the whole chain of an NSError, which may be nil. `step` is a verb: "compile".
bool mil_fail_with_error(const mil_objc *objc, mil_id error, const char *step,
                         mil_outcome *outcome);

// Fails for a result of ANECCompile. The outcome's details hold the compiler's list of errors.
bool mil_fail_with_compiler_status(long status, mil_outcome *outcome);
