#include "system/jobserver.h"

#include "system/spawn.h"

#include <fcntl.h>
#include <limits.h>
#include <poll.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

/* Make 4.3 and earlier hide their tokens from a recipe without "+", and CMake writes none. One slot
 * would lose to ld.lld, which clang gives this many partitions; all cores would swamp the build. */
enum { MOST_SLOTS_WITHOUT_TOKENS = 8 };

struct make_flags {
    char address[PATH_MAX]; /* "fifo:PATH" or "READ,WRITE" */
    unsigned long jobs;
};

static const char *after(const char *word, const char *prefix) {
    return strncmp(word, prefix, strlen(prefix)) == 0 ? word + strlen(prefix) : NULL;
}

/* Make puts a backslash before each space and backslash within a word. Returns the rest. */
static const char *read_word(const char *text, char word[PATH_MAX]) {
    size_t size = 0;
    for (text += strspn(text, " \t"); *text && *text != ' ' && *text != '\t'; text++) {
        text += text[0] == '\\' && text[1];
        word[size] = *text;
        size += size + 1 < PATH_MAX;
    }
    word[size] = '\0';
    return text;
}

/* The last address counts. Before make 4.2 its option was --jobserver-fds. Variables follow "--".
 */
static void read_flags(const char *text, struct make_flags *flags) {
    char word[PATH_MAX] = "";
    while (*text && strcmp(word, "--") != 0) {
        text = read_word(text, word);
        const char *address = after(word, "--jobserver-auth=");
        address = address ? address : after(word, "--jobserver-fds=");
        if (address)
            memcpy(flags->address, address, strlen(address) + 1);
        else if (after(word, "-j"))
            flags->jobs = strtoul(word + 2, NULL, 10);
    }
}

/* A descriptor that closes on exec was opened by this process. */
static bool is_inherited_pipe(long descriptor, int wrong_access, struct stat *status) {
    if (descriptor <= STDERR_FILENO || descriptor > INT_MAX)
        return false;
    return fcntl((int)descriptor, F_GETFD) == 0 &&
           (fcntl((int)descriptor, F_GETFL) & O_ACCMODE) != wrong_access &&
           fstat((int)descriptor, status) == 0 && S_ISFIFO(status->st_mode);
}

static int open_pipe(const char *path) {
    struct stat status;
    if (stat(path, &status) != 0 || !S_ISFIFO(status.st_mode))
        return -1;
    return descriptor_out_of_the_way(open(path, O_RDWR | O_NONBLOCK | O_CLOEXEC));
}

/* The numbers may have been closed and used again, so they must be the two ends of one pipe. That
 * is opened anew, since other jobs share its mode and we must not block. */
static int open_inherited_pipe(const char *numbers) {
    char *comma;
    long reader = strtol(numbers, &comma, 10);
    long writer = *comma == ',' ? strtol(comma + 1, NULL, 10) : -1;
    struct stat ends[2];
    if (!is_inherited_pipe(reader, O_WRONLY, &ends[0]) ||
        !is_inherited_pipe(writer, O_RDONLY, &ends[1]) || ends[0].st_dev != ends[1].st_dev ||
        ends[0].st_ino != ends[1].st_ino)
        return -1;
    char path[64];
    (void)snprintf(path, sizeof path, "/proc/self/fd/%ld", reader);
    return open_pipe(path);
}

static void close_descriptors(struct jobserver *jobserver) {
    int *const descriptors[] = {&jobserver->tokens, &jobserver->held[0], &jobserver->held[1]};
    for (size_t i = 0; i < sizeof descriptors / sizeof *descriptors; i++) {
        if (*descriptors[i] >= 0)
            close(*descriptors[i]);
        *descriptors[i] = -1;
    }
}

static bool connect_to(struct jobserver *jobserver, const char *address) {
    const char *path = after(address, "fifo:");
    jobserver->tokens = path ? open_pipe(path) : open_inherited_pipe(address);
    if (jobserver->tokens >= 0 && pipe2(jobserver->held, O_NONBLOCK | O_CLOEXEC) == 0) {
        jobserver->held[0] = descriptor_out_of_the_way(jobserver->held[0]);
        jobserver->held[1] = descriptor_out_of_the_way(jobserver->held[1]);
    }
    if (jobserver->held[0] >= 0 && jobserver->held[1] >= 0)
        return true;
    close_descriptors(jobserver);
    return false;
}

void jobserver_open(struct jobserver *jobserver, const char *flags) {
    *jobserver = (struct jobserver){JOBSERVER_NONE, UINT_MAX, -1, {-1, -1}};
    struct make_flags given = {0};
    read_flags(flags ? flags : "", &given);
    if (!*given.address)
        return;
    if (connect_to(jobserver, given.address)) {
        jobserver->kind = JOBSERVER_CONNECTED;
        jobserver->free_slots = 1;
    } else {
        bool is_small_build = given.jobs && given.jobs < MOST_SLOTS_WITHOUT_TOKENS;
        jobserver->kind = JOBSERVER_UNREACHABLE;
        jobserver->free_slots = is_small_build ? (unsigned)given.jobs : MOST_SLOTS_WITHOUT_TOKENS;
    }
}

/* Neither pipe blocks, and neither can be full: together they never have more than make wrote. */
bool jobserver_move_token(int from, int to) {
    char token;
    return read(from, &token, 1) == 1 && write(to, &token, 1) == 1;
}

bool jobserver_try(struct jobserver *jobserver) {
    for (unsigned left = jobserver->free_slots; left > 0;)
        if (atomic_compare_exchange_weak(&jobserver->free_slots, &left, left - 1))
            return true;
    return jobserver->kind == JOBSERVER_CONNECTED &&
           jobserver_move_token(jobserver->tokens, jobserver->held[1]);
}

void jobserver_await(const struct jobserver *jobserver, int milliseconds) {
    if (!jobserver->free_slots)
        poll(&(struct pollfd){jobserver->tokens, POLLIN, 0}, 1, milliseconds);
}

/* Slots are alike, so the process keeps its own to the last. */
void jobserver_give(struct jobserver *jobserver) {
    if (jobserver->kind != JOBSERVER_CONNECTED ||
        !jobserver_move_token(jobserver->held[0], jobserver->tokens))
        jobserver->free_slots++;
}

void jobserver_give_all(struct jobserver *jobserver) {
    while (jobserver->kind == JOBSERVER_CONNECTED &&
           jobserver_move_token(jobserver->held[0], jobserver->tokens))
        continue;
}

void jobserver_close(struct jobserver *jobserver) {
    jobserver_give_all(jobserver);
    close_descriptors(jobserver);
    jobserver->kind = JOBSERVER_NONE;
}
