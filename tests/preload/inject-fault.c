/* A library for LD_PRELOAD that makes one thing go wrong at a call of the C library.
 *
 *   FAULT_AT   the function: mmap (of a file), pwrite, fdatasync or linkat
 *   FAULT      "full" fails it with ENOSPC, "kill" ends the process just before it, and any other
 *              text is a file that is cut to half its size just after it
 *   FAULT_FILL if set, the second half of that file is overwritten with this character instead
 *
 * It prints "injected" when it acts, so that a test cannot pass without the fault. */
#include <dlfcn.h>
#include <errno.h>
#include <signal.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#define NEXT(function) ((__typeof__(function) *)dlsym(RTLD_NEXT, #function))

static bool is_set_to(const char *variable, const char *text) {
    const char *value = getenv(variable);
    return value && strcmp(value, text) == 0;
}

/* Returns whether the call must fail. */
static bool before(const char *function) {
    static const char NOTICE[] = "injected\n";
    if (!is_set_to("FAULT_AT", function) || write(STDERR_FILENO, NOTICE, sizeof NOTICE - 1) < 0)
        return false;
    if (is_set_to("FAULT", "kill"))
        (void)raise(SIGKILL);
    if (!is_set_to("FAULT", "full"))
        return false;
    errno = ENOSPC;
    return true;
}

/* It waits first, since a file's times advance only with the kernel's tick. */
static void overwrite(const char *path, off_t start, off_t end, char fill) {
    enum { TWO_TICKS = 20000 };
    usleep(TWO_TICKS);
    FILE *file = fopen(path, "r+");
    if (!file || fseeko(file, start, SEEK_SET) != 0)
        abort();
    for (off_t at = start; at < end; at++)
        (void)putc(fill, file);
    if (fclose(file) != 0)
        abort();
}

static void after(const char *function) {
    struct stat status;
    const char *path = getenv("FAULT");
    if (!is_set_to("FAULT_AT", function) || !path || stat(path, &status) != 0)
        return;
    const char *fill = getenv("FAULT_FILL");
    if (fill)
        overwrite(path, status.st_size / 2, status.st_size, fill[0]);
    else if (truncate(path, status.st_size / 2) != 0)
        abort();
}

/* NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): glibc's are reserved */
ssize_t pwrite(int descriptor, const void *data, size_t size, off_t offset) {
    if (before(__func__))
        return -1;
    ssize_t result = NEXT(pwrite)(descriptor, data, size, offset);
    after(__func__);
    return result;
}

int fdatasync(int descriptor) {
    return before(__func__) ? -1 : NEXT(fdatasync)(descriptor);
}

int linkat(int from_folder, const char *from, int to_folder, const char *to, int flags) {
    return before(__func__) ? -1 : NEXT(linkat)(from_folder, from, to_folder, to, flags);
}

void *mmap(void *address, size_t size, int protection, int flags, int descriptor, off_t offset) {
    void *result = NEXT(mmap)(address, size, protection, flags, descriptor, offset);
    if (descriptor >= 0 && !before(__func__))
        after(__func__);
    return result;
}
/* NOLINTEND(readability-inconsistent-declaration-parameter-name) */
