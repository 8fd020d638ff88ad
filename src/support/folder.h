/* Making, listing and removing folders. None reports a failure: the next use of the folder does. */
#ifndef SUPPORT_FOLDER_H
#define SUPPORT_FOLDER_H

#include "support/arena.h"

#include <dirent.h>
#include <sys/stat.h>

/* As opendir, but it closes with the arena. */
DIR *open_folder(struct arena *arena, const char *folder);

/* As mkdir -p, but each folder that is made gets `mode`, less the umask. */
void make_folders(const char *folder, mode_t mode);

/* Removes a folder that holds only files. */
void remove_flat_folder(const char *folder);

#endif
