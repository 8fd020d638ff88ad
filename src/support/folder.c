#include "support/folder.h"

#include <errno.h>
#include <limits.h>
#include <stdio.h>
#include <unistd.h>

static void close_folder(void *entries) {
    closedir(entries);
}

DIR *open_folder(struct arena *arena, const char *folder) {
    DIR *entries = opendir(folder);
    if (entries)
        arena_defer(arena, close_folder, entries);
    return entries;
}

void make_folders(const char *folder, mode_t mode) {
    char path[PATH_MAX];
    if (mkdir(folder, mode) == 0 || errno != ENOENT ||
        snprintf(path, sizeof path, "%s/", folder) >= PATH_MAX)
        return;
    for (char *slash = strchr(path + 1, '/'); slash; slash = strchr(slash + 1, '/')) {
        *slash = '\0';
        mkdir(path, mode);
        *slash = '/';
    }
}

void remove_flat_folder(const char *folder) {
    DIR *entries = opendir(folder);
    if (!entries)
        return;
    int descriptor = dirfd(entries);
    for (const struct dirent *entry; descriptor >= 0 && (entry = readdir(entries));)
        unlinkat(descriptor, entry->d_name, 0);
    closedir(entries);
    rmdir(folder);
}
