// A .mlmodel, through the whole check.
// seeds: *.mlmodel
#include "fuzzer.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    check_and_free(mil_program_load(scratch_file("model.mlmodel", data, size)), "coreml", NULL);
    return 0;
}
