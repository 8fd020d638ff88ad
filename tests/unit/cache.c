#include "harness/unit.h"

#include "lto/cache/cache.h"
#include "lto/cache/layout.h"
#include "support/output_file.h"
#include "support/time_trace.h"

#include <fcntl.h>
#include <glob.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

#define NO_LIMIT (UINT64_C(1) << 40)
#define MINUTE UINT64_C(60000000)

enum { MANY = 3000, LONG_AGO = 1000000 };

static struct fingerprint key_of(size_t number) {
    return fingerprint_of(bytes_of(&number, sizeof number));
}

static const char *path_of(size_t number) {
    struct cache_path path;
    path_of_entry(&path, "cache", key_of(number));
    return arena_format(test_arena, "%s", path.text);
}

static bool exists(const char *path) {
    return access(path, F_OK) == 0;
}

static void store(struct job *job, void *cache, size_t number) {
    cache_store(job, cache, key_of(number), bytes_of(&number, sizeof number));
}

static bool has(const struct cache *cache, size_t number) {
    struct bytes content;
    return cache_load(test_arena, cache, key_of(number), &content) &&
           bytes_equal(content, bytes_of(&number, sizeof number));
}

/* As a link does that stores these entries. */
static void link_with(size_t first, size_t count, uint64_t limit) {
    struct cache cache = cache_open(test_arena, "cache", limit);
    for (size_t i = first; i < first + count; i++)
        store(test_job, &cache, i);
    cache_close(test_job, &cache);
}

/* A lower number was used longer ago. */
static void age(size_t count) {
    for (size_t i = 0; i < count; i++) {
        const struct timespec time = {LONG_AGO + (time_t)i, 0};
        CU_ASSERT_EQUAL(utimensat(AT_FDCWD, path_of(i), (struct timespec[]){time, time}, 0), 0);
    }
}

/* Of the shards and their entries, as du counts it. */
static uint64_t space_used(void) {
    glob_t found;
    uint64_t space = 0;
    if (glob("cache/[0-9a-f]?{,/*}", GLOB_BRACE, NULL, &found) != 0)
        return 0;
    for (size_t i = 0; i < found.gl_pathc; i++) {
        struct stat status;
        CU_ASSERT_EQUAL(stat(found.gl_pathv[i], &status), 0);
        space += (uint64_t)status.st_blocks * 512;
    }
    globfree(&found);
    return space;
}

static mode_t mode_of(const char *path) {
    struct stat status;
    return stat(path, &status) == 0 ? status.st_mode & ACCESSPERMS : 0;
}

static void threads_store_side_by_side(void) {
    struct cache cache = cache_open(test_arena, "deep/cache", NO_LIMIT);
    test_job->threads = 4;
    REQUIRE(job_for_each(test_job, 600, store, &cache));
    for (size_t i = 0; i < 600; i++)
        CU_ASSERT(has(&cache, i));
    CU_ASSERT_FALSE(has(&cache, 600));
    cache_close(test_job, &cache);
    CU_ASSERT_STRING_EQUAL(test_messages(), "");
}

static void damage_is_a_miss_until_the_next_store(void) {
    link_with(0, 3, NO_LIMIT);
    struct cache cache = cache_open(test_arena, "cache", NO_LIMIT);
    REQUIRE(truncate(path_of(0), 23) == 0 && rename(path_of(1), path_of(2)) == 0);
    CU_ASSERT_FALSE(has(&cache, 0) || has(&cache, 1) || has(&cache, 2));
    link_with(0, 3, NO_LIMIT);
    CU_ASSERT(has(&cache, 0) && has(&cache, 1) && has(&cache, 2));
}

static void the_bound_counts_blocks_and_spares_what_was_used(void) {
    link_with(0, 100, NO_LIMIT);
    age(100);
    uint64_t limit = space_used() / 2;
    struct cache cache = cache_open(test_arena, "cache", limit);
    REQUIRE(has(&cache, 0));
    link_with(100, 1, limit);
    CU_ASSERT(space_used() <= limit && space_used() > limit * 3 / 4);
    CU_ASSERT(has(&cache, 0) && has(&cache, 99) && has(&cache, 100));
    CU_ASSERT_FALSE(has(&cache, 1));
}

static void a_large_cache_is_trimmed_by_samples(void) {
    link_with(0, MANY, NO_LIMIT);
    age(MANY);
    uint64_t limit = space_used();
    for (size_t i = 0; i < 40; i++)
        link_with(MANY + 10 * i, 10, limit);
    CU_ASSERT(space_used() <= limit && space_used() > limit * 3 / 4);
    for (size_t i = MANY * 2 / 3; i < MANY + 400; i++)
        REQUIRE(exists(path_of(i)));

    /* A link that looked at the other shards would find that the bound is passed. */
    limit = space_used() + (64 << 10);
    size_t other = MANY - 1;
    while (shard_of(key_of(other)) == shard_of(key_of(0)))
        other--;
    REQUIRE(truncate(path_of(other), 1 << 20) == 0);
    link_with(0, 1, limit);
    CU_ASSERT(exists(path_of(MANY * 2 / 3)) && exists(path_of(other)));
    REQUIRE(truncate("cache/" USAGE_FILE, 100) == 0);
    size_t first = 1;
    while (!exists(path_of(first)))
        first++;
    link_with(0, 1, limit);
    CU_ASSERT_FALSE(exists(path_of(first)));
}

static void a_link_that_never_ends_is_counted(void) {
    link_with(0, 1, NO_LIMIT);
    struct cache killed = cache_open(test_arena, "cache", NO_LIMIT);
    struct bytes large = bytes_of(ARENA_ARRAY(test_arena, uint8_t, 2 << 20), 2 << 20);
    REQUIRE(shard_of(key_of(0)) != shard_of(key_of(1)));
    cache_store(test_job, &killed, key_of(1), large);
    REQUIRE(exists(path_of(1)));
    link_with(0, 1, 1 << 20);
    CU_ASSERT_FALSE(exists(path_of(1)));
}

static void old_entries_go_and_other_files_stay(void) {
    link_with(0, 1, NO_LIMIT);
    const char *const mine[] = {"cache/notes.objlink",
                                arena_format(test_arena, "%s.copy", path_of(0))};
    for (size_t i = 0; i < COUNT_OF(mine); i++)
        REQUIRE(output_file_save(test_job, mine[i], LITERAL("mine"), OUTPUT_PLAIN));
    link_with(0, 1, 1);
    CU_ASSERT(exists(mine[0]) && exists(mine[1]));
    CU_ASSERT_FALSE(exists(path_of(0)));
}

static void a_failed_store_is_said_once_and_stops_nothing(void) {
    link_with(0, 2, NO_LIMIT);
    struct cache cache = cache_open(test_arena, "cache", NO_LIMIT);
    REQUIRE(unlink(path_of(1)) == 0 && mkdir(path_of(1), S_IRWXU) == 0);
    test_job->fatal_warnings = true;
    store(test_job, &cache, 1);
    store(test_job, &cache, 1);
    store(test_job, &cache, 2);
    CU_ASSERT(has(&cache, 0) && has(&cache, 2));
    cache_close(test_job, &cache);
    CU_ASSERT(job_ok(test_job));
    CU_ASSERT_STRING_EQUAL(
        test_messages(),
        "warning: compiled bitcode is not cached: cannot write to cache: Is a directory\n");
}

static void only_the_default_folder_is_private(void) {
    char here[PATH_MAX];
    REQUIRE(getcwd(here, sizeof here));
    setenv("XDG_CACHE_HOME", arena_format(test_arena, "%s/base", here), true);
    unsetenv("AMDGPU_OBJLINK_CACHE_DIR");
    mode_t mask = umask(0002);
    link_with(0, 1, NO_LIMIT);
    CU_ASSERT(mode_of("cache") == 0775 && mode_of(path_of(0)) == 0664);
    for (size_t time = 0; time < 2; time++) {
        struct cache cache = cache_open(test_arena, NULL, NO_LIMIT);
        store(test_job, &cache, 0);
        CU_ASSERT(mode_of("base") == 0700 && mode_of("base/amdgpu-objlink/objects") == 0700);
        CU_ASSERT_EQUAL(chmod("base/amdgpu-objlink/objects", 0755), 0);
    }
    umask(mask);
}

static void a_claim_excludes_other_links_until_it_ends(void) {
    struct cache one = cache_open(test_arena, "cache", NO_LIMIT);
    struct cache other = cache_open(test_arena, "cache", NO_LIMIT);
    REQUIRE(cache_claim(&one, key_of(0)) && cache_claim(&one, key_of(1)));
    CU_ASSERT(cache_claim(&one, key_of(0)) && cache_claim(&other, key_of(2)));
    uint64_t start = time_now();
    cache_await(&other, key_of(0), 20000);
    CU_ASSERT(time_now() - start >= 20000);
    CU_ASSERT_FALSE(cache_claim(&other, key_of(0)));
    cache_release(&one, key_of(0));
    cache_await(&other, key_of(0), UINT64_MAX);
    CU_ASSERT(cache_claim(&other, key_of(0)) && !cache_claim(&other, key_of(1)));
    cache_close(test_job, &one);
    CU_ASSERT(cache_claim(&other, key_of(1)));
}

static void a_killed_link_claims_nothing(void) {
    pid_t child = fork();
    struct cache cache = cache_open(test_arena, "cache", NO_LIMIT);
    if (child == 0)
        _exit(cache_claim(&cache, key_of(0)) && raise(SIGSTOP));
    int status;
    REQUIRE(child > 0 && waitpid(child, &status, WUNTRACED) == child && WIFSTOPPED(status));
    CU_ASSERT_FALSE(cache_claim(&cache, key_of(0)));
    kill(child, SIGKILL);
    cache_await(&cache, key_of(0), MINUTE);
    CU_ASSERT(cache_claim(&cache, key_of(0)));
    waitpid(child, NULL, 0);
}

static void without_a_folder_each_claim_succeeds(void) {
    const char *const folders[] = {"", "/dev/null/cache"};
    for (size_t i = 0; i < COUNT_OF(folders); i++) {
        struct cache one = cache_open(test_arena, folders[i], NO_LIMIT);
        struct cache other = cache_open(test_arena, folders[i], NO_LIMIT);
        CU_ASSERT(cache_claim(&one, key_of(0)) && cache_claim(&other, key_of(0)));
        cache_await(&other, key_of(0), UINT64_MAX);
    }
}

UNIT_TESTS(TEST(threads_store_side_by_side), TEST(damage_is_a_miss_until_the_next_store),
           TEST(the_bound_counts_blocks_and_spares_what_was_used),
           TEST(a_large_cache_is_trimmed_by_samples), TEST(a_link_that_never_ends_is_counted),
           TEST(old_entries_go_and_other_files_stay),
           TEST(a_failed_store_is_said_once_and_stops_nothing),
           TEST(only_the_default_folder_is_private),
           TEST(a_claim_excludes_other_links_until_it_ends), TEST(a_killed_link_claims_nothing),
           TEST(without_a_folder_each_claim_succeeds));
