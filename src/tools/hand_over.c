#include "tools/hand_over.h"

#include "driver/lld_line.h"
#include "tools/console.h"
#include "llvm/installation.h"

#include <errno.h>
#include <limits.h>
#include <sys/stat.h>
#include <unistd.h>

/* What seems to be ld.lld may be a script that runs us, or a copy of us. */
#define GUARD_VARIABLE "AMDGPU_OBJLINK_HANDED_OVER"

bool stands_in_for_lld(const char *program) {
    if (getenv(GUARD_VARIABLE))
        return false;
    const char *name = basename(program);
    struct arena arena = {0};
    bool stands_in =
        strcmp(name, "lld") == 0 || strcmp(name, "ld.lld") == 0 || llvm_calling_driver(&arena);
    arena_release(&arena);
    return stands_in;
}

static bool is_another_program(const char *path) {
    char resolved[PATH_MAX];
    struct stat own;
    struct stat other;
    return realpath(path, resolved) && strcmp(basename(resolved), "amdgpu-objlink") != 0 &&
           access(path, X_OK) == 0 && stat(path, &other) == 0 &&
           stat("/proc/self/exe", &own) == 0 &&
           (own.st_dev != other.st_dev || own.st_ino != other.st_ino);
}

/* Where clang looks: beside itself, and then on PATH. One that is older than the bitcode is passed
 * over, since it cannot read that. */
static const char *find_lld(struct arena *arena, unsigned producer) {
    string_vector programs = {0};
    const char *driver = llvm_calling_driver(arena);
    if (driver)
        VECTOR_PUSH(arena, &programs, arena_format(arena, "%s/ld.lld", path_folder(arena, driver)));
    strings_append(arena, &programs, llvm_programs_on_path(arena, "ld.lld"));
    for (size_t i = 0; i < programs.count; i++) {
        unsigned release = llvm_program_release(programs.items[i]);
        if (is_another_program(programs.items[i]) && (release == 0 || release >= producer))
            return programs.items[i];
    }
    return NULL;
}

struct hand_over {
    struct job job;
    const struct refusal *refusal;
    size_t count;
    const char *const *arguments;
};

static bool become_lld(void *argument) {
    struct hand_over *hand_over = argument;
    struct job *job = &hand_over->job;
    const struct refusal *refusal = hand_over->refusal;
    const char *lld = find_lld(job->arena, refusal->producer);
    if (!lld)
        return job_error(job, "%s; %s. No ld.lld was found that could do this link instead",
                         refusal->reason, refusal->remedy);
    string_vector line = {0};
    VECTOR_PUSH(job->arena, &line, lld);
    if (!append_lld_arguments(job, hand_over->count, hand_over->arguments, &line))
        return false;
    VECTOR_PUSH(job->arena, &line, NULL);
    job_warning(job, "%s does this link, since %s. To link incrementally, %s", lld, refusal->reason,
                refusal->remedy);
    if (!console_flush())
        return false;
    if (setenv(GUARD_VARIABLE, "1", 1) == 0)
        execv(lld, (char *const *)line.items);
    return job_cannot(job, "run", lld, errno);
}

void hand_over_to_lld(const struct refusal *refusal, bool quietly, size_t count,
                      const char *const *arguments) {
    struct arena arena = {0};
    struct hand_over hand_over = {
        {.arena = &arena, .handler = console_print, .no_warnings = quietly},
        refusal,
        count,
        arguments};
    job_run(&hand_over.job, become_lld, &hand_over);
    arena_release(&arena);
}
