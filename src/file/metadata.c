#include "file/metadata.h"

#include <errno.h>
#include <stdlib.h>
#include <unistd.h>

#include "file/file.h"

#if defined(__APPLE__)

#include <copyfile.h>

#define st_mtim st_mtimespec
#define st_ctim st_ctimespec

static int copy_attributes(int from, int to) {
    return fcopyfile(from, to, NULL, COPYFILE_ACL | COPYFILE_XATTR) && errno != ENOTSUP ? errno : 0;
}

#else

#include <sys/xattr.h>

enum { ATTRIBUTE_BYTES = 64 << 10 }; // the kernel's limit on a value, and on the list of names

static int copy_attribute(int from, int to, const char *name, char *value) {
    ssize_t size = fgetxattr(from, name, value, ATTRIBUTE_BYTES);
    if (size >= 0 && fsetxattr(to, name, value, (size_t)size, 0) == 0)
        return 0;
    // A security module labels a new file itself, and may let nobody else do so.
    return mil_text_starts_with(mil_text_of(name), "security.") ? 0 : errno;
}

// The ACL is one of the attributes.
static int copy_attributes(int from, int to) {
    fremovexattr(to, "system.posix_acl_access"); // any that the folder has passed on
    if (flistxattr(from, NULL, 0) <= 0)
        return 0;
    char *names = malloc(2 * (size_t)ATTRIBUTE_BYTES);
    if (!names)
        return ENOMEM;
    ssize_t size = flistxattr(from, names, ATTRIBUTE_BYTES);
    int error = size < 0 ? errno : 0;
    for (const char *name = names; !error && name < names + size; name += strlen(name) + 1)
        error = copy_attribute(from, to, name, names + ATTRIBUTE_BYTES);
    free(names);
    return error;
}

#endif

int mil_copy_metadata(int from, int to) {
    struct stat wanted, own;
    if (fstat(from, &wanted) || fstat(to, &own))
        return errno;
    if ((wanted.st_uid != own.st_uid || wanted.st_gid != own.st_gid) &&
        fchown(to, wanted.st_uid, wanted.st_gid))
        return MIL_FILE_OF_OTHER_OWNER;
    int error = copy_attributes(from, to);
    // A file system without modes refuses the call, but shows the same mode for both.
    if (!error && wanted.st_mode != own.st_mode && fchmod(to, wanted.st_mode & 07777))
        error = errno;
    return error;
}

static bool is_same_time(struct timespec a, struct timespec b) {
    return a.tv_sec == b.tv_sec && a.tv_nsec == b.tv_nsec;
}

bool mil_is_same_file(const char *path, const char *other) {
    struct stat a, b;
    return stat(path, &a) == 0 && stat(other, &b) == 0 && a.st_dev == b.st_dev &&
           a.st_ino == b.st_ino;
}

bool mil_is_same_content(const struct stat *a, const struct stat *b) {
    return a->st_dev == b->st_dev && a->st_ino == b->st_ino && a->st_size == b->st_size &&
           is_same_time(a->st_mtim, b->st_mtim);
}

bool mil_is_same_version(const struct stat *a, const struct stat *b) {
    return mil_is_same_content(a, b) && is_same_time(a->st_ctim, b->st_ctim);
}
