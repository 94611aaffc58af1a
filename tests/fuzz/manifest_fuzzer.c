// A package's Manifest.json.
// seeds: Manifest.json
#include "fuzzer.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    char *path = (char *)scratch_file("model.mlpackage/Manifest.json", data, size);
    *strrchr(path, '/') = '\0';
    check_and_free(mil_program_load(path), "coreml", NULL);
    return 0;
}
