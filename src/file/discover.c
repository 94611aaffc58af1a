#include "file/discover.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdlib.h>
#include <sys/stat.h>

#include "base/hash.h"
#include "base/table.h"
#include "file/path.h"

typedef enum { PROGRAM_FILE, FOLDER, LINKED_FOLDER } entry_kind;

typedef struct {
    const char *path;
    entry_kind kind;
} entry;

struct mil_listing {
    const char *path;
    struct stat status;
    int error;
    MIL_VECTOR(entry) entries;
};

struct mil_search {
    mil_arena *arena;
    mil_strings excluded;
    mil_found found;

    mil_arena *scratch;
    mil_table visited;
    mil_strings links; // they wait until no real folder is left
    // A tree can have millions of folders, so each round's are freed after it.
    mil_arena *round_arena, *next_arena;
    mil_strings round, next;
};

// A folder, or a name within it.
typedef struct {
    dev_t device;
    ino_t inode;
    mil_text name;
} identity;

static bool is_first_visit(mil_arena *arena, mil_table *visited, const struct stat *folder,
                           mil_text name) {
    identity own = {folder->st_dev, folder->st_ino, name};
    uint32_t hash = (uint32_t)mil_hash_word((uint64_t)own.device ^ mil_hash_text(name), own.inode);
    const identity *known;
    for (size_t at = hash; (known = mil_table_next(visited, hash, &at));)
        if (known->device == own.device && known->inode == own.inode &&
            mil_text_equal(known->name, name))
            return false;
    mil_table_add(arena, visited, hash, mil_arena_copy(arena, &own, 1, sizeof own));
    return true;
}

static bool enters(mil_search *search, const struct stat *folder) {
    return is_first_visit(search->scratch, &search->visited, folder, (mil_text){0});
}

bool mil_is_bundle_name(const char *path) {
    return mil_path_has_extension(path, ".mlmodelc") ||
           mil_path_has_extension(path, ".mlmodelc.bundle");
}

bool mil_is_core_ai_name(const char *path) {
    return mil_path_has_extension(path, ".aimodel") || mil_path_has_extension(path, ".aimodelc");
}

static bool is_model_folder(const char *path) {
    return mil_is_bundle_name(path) || mil_path_has_extension(path, ".mlpackage") ||
           mil_is_core_ai_name(path);
}

static bool is_model_file(const char *path) {
    return mil_path_has_extension(path, ".mil") || mil_path_has_extension(path, ".mlmodel");
}

bool mil_is_plain_folder(const char *path) {
    return !is_model_folder(path) && mil_is_folder(path);
}

// A link to a folder above the root is a loop too, and would take the search out of the tree.
static void bar_ancestors(mil_search *search, const char *root) {
    char real[PATH_MAX];
    if (!realpath(root, real))
        return;
    for (const char *folder = real; strcmp(folder, "/") != 0;) {
        folder = mil_path_folder(search->scratch, folder);
        struct stat status;
        if (stat(folder, &status) == 0)
            enters(search, &status);
    }
}

mil_search *mil_search_new(mil_arena *arena, const char *root, mil_strings excluded) {
    mil_search *search = MIL_NEW(arena, mil_search, 1);
    *search = (mil_search){.arena = arena, .excluded = excluded, .scratch = mil_arena_child(arena)};
    bar_ancestors(search, root);
    search->next_arena = mil_arena_child(search->scratch);
    MIL_PUSH(search->next_arena, search->next, root);
    return search;
}

size_t mil_search_next_round(mil_search *search) {
    mil_arena_free(search->round_arena);
    search->round_arena = search->next_arena;
    search->next_arena = mil_arena_child(search->scratch);
    search->round = search->next;
    search->next = (mil_strings){0};
    if (!search->round.count) {
        search->round = search->links;
        search->links = (mil_strings){0};
    }
    return search->round.count;
}

bool mil_is_never_searched(const char *name) {
    if (*name != '.')
        return strcmp(name, "__MACOSX") == 0;
    return !name[1] || name[1] == '_' || name[1] == '#' || strcmp(name, "..") == 0 ||
           strcmp(name, ".git") == 0;
}

const char *mil_model_folder(mil_arena *arena, const char *folder) {
    const char *name = mil_arena_printf(arena, "%.*s", MIL_TEXT_ARGS(mil_path_name(folder)));
    const char *inner = mil_path_join(arena, folder, name);
    bool is_wrapper = !mil_is_never_searched(name) && mil_is_folder(inner) && !mil_is_link(inner) &&
                      !mil_is_file(mil_path_join(arena, folder, "model.mil")) &&
                      !mil_is_file(mil_path_join(arena, folder, "Manifest.json"));
    return is_wrapper ? inner : folder;
}

// Most entries are plain files, which the listing itself reveals: they cost no call of their own.
static bool is_of_interest(DIR *folder, const struct dirent *item, entry_kind *kind) {
    struct stat status;
    bool is_link = item->d_type == DT_LNK, is_folder = item->d_type == DT_DIR;
    if (item->d_type == DT_UNKNOWN &&
        fstatat(dirfd(folder), item->d_name, &status, AT_SYMLINK_NOFOLLOW) == 0) {
        is_link = S_ISLNK(status.st_mode);
        is_folder = S_ISDIR(status.st_mode);
    }
    if (is_link)
        is_folder =
            fstatat(dirfd(folder), item->d_name, &status, 0) == 0 && S_ISDIR(status.st_mode);
    *kind = !is_folder ? PROGRAM_FILE : is_link ? LINKED_FOLDER : FOLDER;
    // A broken link or an archive with a model's name is kept, so that loading it says what it is.
    return is_folder || is_model_file(item->d_name) || is_model_folder(item->d_name);
}

typedef struct {
    const mil_search *search;
    mil_arena *arena;
    DIR *folder;
    mil_listing *listing;
} reading;

static int compare_entries(const void *a, const void *b) {
    return strcmp(((const entry *)a)->path, ((const entry *)b)->path);
}

static void read_entries(void *context) {
    const reading *job = context;
    mil_listing *listing = job->listing;
    for (const struct dirent *item; errno = 0, (item = readdir(job->folder));) {
        entry found;
        if (mil_is_never_searched(item->d_name) || !is_of_interest(job->folder, item, &found.kind))
            continue;
        found.path = mil_path_join(job->arena, listing->path, item->d_name);
        if (!mil_path_matches(job->search->excluded, found.path))
            MIL_PUSH(job->arena, listing->entries, found);
    }
    listing->error = errno;
    if (listing->entries.count)
        qsort(listing->entries.items, listing->entries.count, sizeof(entry), compare_entries);
}

mil_listing *mil_search_list(const mil_search *search, size_t index, mil_arena *arena) {
    mil_listing *listing = MIL_NEW(arena, mil_listing, 1);
    listing->path = search->round.items[index];
    reading job = {search, arena, is_model_folder(listing->path) ? NULL : opendir(listing->path),
                   listing};
    if (!job.folder) {
        listing->error = errno;
        if (stat(listing->path, &listing->status))
            listing->status.st_mode = 0;
        return listing;
    }
    if (fstat(dirfd(job.folder), &listing->status))
        listing->status.st_mode = 0;
    bool had_memory = mil_arena_run(arena, read_entries, &job);
    closedir(job.folder);
    if (!had_memory)
        mil_arena_fail(arena);
    return listing;
}

static void keep(mil_arena *arena, mil_strings *paths, const char *path) {
    MIL_PUSH(arena, *paths, mil_arena_strdup(arena, path));
}

void mil_search_take(mil_search *search, const mil_listing *listing) {
    if (S_ISDIR(listing->status.st_mode) && !enters(search, &listing->status))
        return;
    if (is_model_folder(listing->path))
        keep(search->arena, &search->found.programs, listing->path);
    else if (listing->error && listing->error != ENOENT) // else it has been removed meanwhile
        MIL_PUSH(search->arena, search->found.unlisted,
                 (mil_unlisted){mil_arena_strdup(search->arena, listing->path), listing->error});
    for (size_t i = 0; i < listing->entries.count; i++) {
        const char *path = listing->entries.items[i].path;
        switch (listing->entries.items[i].kind) {
        case PROGRAM_FILE: keep(search->arena, &search->found.programs, path); break;
        case FOLDER: keep(search->next_arena, &search->next, path); break;
        case LINKED_FOLDER: keep(search->scratch, &search->links, path); break;
        }
    }
}

static int rank_of(char c) {
    return c == '/' ? 1 : 2 * (unsigned char)c;
}

// Each item starts with its path.
static int compare_items(const void *left, const void *right) {
    const char *a = *(const char *const *)left, *b = *(const char *const *)right;
    for (; *a && *a == *b; a++)
        b++;
    return rank_of(*a) - rank_of(*b);
}

mil_found mil_search_finish(mil_search *search) {
    mil_found found = search->found;
    mil_arena_free(search->scratch);
    if (found.programs.count)
        qsort(found.programs.items, found.programs.count, sizeof(char *), compare_items);
    if (found.unlisted.count)
        qsort(found.unlisted.items, found.unlisted.count, sizeof(mil_unlisted), compare_items);
    return found;
}

// A file is known by its folder and its name, not by its inode: its weights are sought beside it,
// so two links to one text, as a download cache makes them, are two programs.
static bool is_new_program(mil_arena *arena, mil_table *seen, const char *path) {
    struct stat folder;
    if (stat(path, &folder) == 0 && S_ISDIR(folder.st_mode))
        return is_first_visit(arena, seen, &folder, mil_text_of("model.mil"));
    return stat(mil_path_folder(arena, path), &folder) != 0 ||
           is_first_visit(arena, seen, &folder, mil_path_name(path));
}

void mil_drop_repeated_programs(mil_arena *arena, mil_strings *paths) {
    mil_arena *scratch = mil_arena_child(arena);
    mil_table seen = {0};
    size_t kept = 0;
    for (size_t i = 0; i < paths->count; i++)
        if (is_new_program(scratch, &seen, paths->items[i]))
            paths->items[kept++] = paths->items[i];
    paths->count = kept;
    mil_arena_free(scratch);
}
