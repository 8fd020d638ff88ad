#include "support/folder.h"

#include <sys/stat.h>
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

void make_folders(struct arena *arena, const char *folder) {
    char *path = arena_format(arena, "%s/", folder);
    for (char *slash = strchr(path + 1, '/'); slash; slash = strchr(slash + 1, '/')) {
        *slash = '\0';
        mkdir(path, 0777);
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
