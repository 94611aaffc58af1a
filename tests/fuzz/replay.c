// Gives a fuzz target every file under the folders named.
#include <ftw.h>
#include <stdio.h>
#include <sys/stat.h>

#include "fuzzer.h"

static size_t replayed;

static int replay(const char *path, const struct stat *status, int kind, struct FTW *place) {
    (void)place;
    if (kind != FTW_F)
        return 0;
    size_t size = (size_t)status->st_size;
    uint8_t *data = malloc(size + !size);
    FILE *file = fopen(path, "rb");
    REQUIRE(data && file && fread(data, 1, size, file) == size && !fclose(file));
    fprintf(stderr, "%s\n", path);
    LLVMFuzzerTestOneInput(data, size);
    free(data);
    replayed++;
    return 0;
}

int main(int count, char **arguments) {
    for (int i = 1; i < count; i++)
        nftw(arguments[i], replay, 8, 0);
    return !replayed;
}
