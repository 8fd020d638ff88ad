/* The files are those of Linux's admin-guide/cgroup-v2 and scheduler/sched-bwc. */
#include "system/processors.h"

#include <fcntl.h>
#include <limits.h>
#include <sched.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { MOST_PROCESSORS = 8192 }; /* that Linux can be built for */

/* A file that cannot be read is empty. */
static void read_text(const char *path, char *text, size_t capacity) {
    int file = open(path, O_RDONLY | O_CLOEXEC);
    ssize_t size = file < 0 ? 0 : read(file, text, capacity - 1);
    text[size < 0 ? 0 : size] = '\0';
    if (file >= 0)
        close(file);
}

/* The first two numbers of a file, or zeros. */
static void read_numbers(const char *folder, const char *name, long long numbers[2]) {
    char path[PATH_MAX];
    char text[64] = "";
    if (snprintf(path, sizeof path, "%s/%s", folder, name) < PATH_MAX)
        read_text(path, text, sizeof text);
    char *rest;
    numbers[0] = strtoll(text, &rest, 10);
    numbers[1] = strtoll(rest, NULL, 10);
}

static unsigned least(unsigned a, unsigned long long b) {
    return a < b ? a : (unsigned)b;
}

/* Version 2 writes no quota as "max", and version 1 as -1. */
static unsigned quota_in(const char *folder, bool is_unified) {
    long long numbers[2];
    read_numbers(folder, is_unified ? "cpu.max" : "cpu.cfs_quota_us", numbers);
    if (numbers[0] > 0 && !is_unified) {
        long long period[2];
        read_numbers(folder, "cpu.cfs_period_us", period);
        numbers[1] = period[0];
    }
    if (numbers[0] <= 0 || numbers[1] <= 0)
        return UINT_MAX;
    return least(UINT_MAX, (unsigned long long)((numbers[0] - 1) / numbers[1]) + 1);
}

/* A container may see its own group at the root, and nothing under the name of that group. */
static unsigned quota_of_group(const char *root, const char *group, bool is_unified) {
    char folder[PATH_MAX];
    const char *hierarchy = is_unified ? "" : "/cpu";
    if (snprintf(folder, sizeof folder, "%s%s%s", root, hierarchy, group[1] ? group : "") >=
        PATH_MAX)
        return UINT_MAX;
    unsigned quota = quota_in(folder, is_unified);
    for (char *slash; (slash = strrchr(folder + strlen(root) + strlen(hierarchy), '/'));) {
        *slash = '\0';
        quota = least(quota, quota_in(folder, is_unified));
    }
    return quota;
}

static bool lists_cpu(char *controllers) {
    for (const char *name; (name = strsep(&controllers, ","));)
        if (strcmp(name, "cpu") == 0)
            return true;
    return false;
}

/* Each line is NUMBER:CONTROLLERS:GROUP. Version 2 names no controller. */
unsigned processor_quota(const char *membership, const char *root) {
    char text[2 * PATH_MAX];
    read_text(membership, text, sizeof text);
    unsigned quota = UINT_MAX;
    char *rest = text;
    for (char *line; (line = strsep(&rest, "\n"));) {
        strsep(&line, ":");
        char *controllers = strsep(&line, ":");
        bool is_unified = controllers && !*controllers;
        if (line && *line == '/' && (is_unified || lists_cpu(controllers)))
            quota = least(quota, quota_of_group(root, line, is_unified));
    }
    return quota;
}

unsigned processor_count(void) {
    cpu_set_t allowed[MOST_PROCESSORS / CPU_SETSIZE];
    int count = sched_getaffinity(0, sizeof allowed, allowed) == 0
                    ? CPU_COUNT_S(sizeof allowed, allowed)
                    : 1;
    return count == 1
               ? 1
               : least((unsigned)count, processor_quota("/proc/self/cgroup", "/sys/fs/cgroup"));
}
