#include "harness/unit.h"

#include "support/folder.h"
#include "support/input_file.h"
#include "support/output_file.h"
#include "system/jobserver.h"
#include "system/processors.h"
#include "system/spawn.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <signal.h>
#include <sys/ioctl.h>
#include <unistd.h>

static unsigned take_up_to(struct jobserver *jobserver, unsigned most) {
    unsigned taken = 0;
    while (taken < most && jobserver_try(jobserver))
        taken++;
    return taken;
}

static int bytes_in(int pipe) {
    int count = -1;
    ioctl(pipe, FIONREAD, &count);
    return count;
}

/* The pipe is empty before and after. */
static void check_with_two_tokens(const char *flags, int reader, int writer) {
    REQUIRE(write(writer, "ab", 2) == 2);
    struct jobserver jobserver;
    jobserver_open(&jobserver, flags);
    CU_ASSERT_EQUAL(take_up_to(&jobserver, 1), 1);
    CU_ASSERT_EQUAL(bytes_in(reader), 2);
    CU_ASSERT_EQUAL(take_up_to(&jobserver, 100), 2);
    jobserver_give(&jobserver);
    CU_ASSERT_EQUAL(bytes_in(reader), 1);
    jobserver_close(&jobserver);
    char tokens[3] = "";
    REQUIRE(bytes_in(reader) == 2 && read(reader, tokens, 2) == 2);
    CU_ASSERT_STRING_EQUAL(tokens, "ab");
}

static void each_spelling_gives_tokens_and_gets_them_back(void) {
    int ends[2];
    REQUIRE(pipe(ends) == 0 && mkfifo("a pipe", S_IRWXU) == 0);
    const char *const options[] = {"kw -j3 --jobserver-auth", "--jobserver-fds",
                                   "--jobserver-auth=90,91 --jobserver-auth"};
    for (size_t i = 0; i < COUNT_OF(options); i++)
        check_with_two_tokens(arena_format(test_arena, "%s=%d,%d -j", options[i], ends[0], ends[1]),
                              ends[0], ends[1]);
    CU_ASSERT_FALSE(fcntl(ends[0], F_GETFL) & O_NONBLOCK);
    int named = open("a pipe", O_RDWR);
    REQUIRE(named >= 0);
    check_with_two_tokens(" -j3 --jobserver-auth=fifo:a\\ pipe -- --jobserver-auth=x", named,
                          named);
    close(named);
    close(ends[0]);
    close(ends[1]);
}

static unsigned slots_with(const char *flags) {
    struct jobserver jobserver;
    jobserver_open(&jobserver, flags);
    unsigned taken = take_up_to(&jobserver, 100);
    jobserver_close(&jobserver);
    return taken;
}

static void descriptors_that_are_not_makes_are_left_alone(void) {
    int one[2];
    int other[2];
    int own[2];
    int file = open("file", O_RDWR | O_CREAT, S_IRWXU);
    REQUIRE(file >= 0 && pipe(one) == 0 && pipe(other) == 0 && pipe2(own, O_CLOEXEC) == 0);
    REQUIRE(write(one[1], "data", 4) == 4 && write(own[1], "data", 4) == 4);
    const int pairs[][2] = {{900, 901},         {-2, -2},         {file, file},
                            {one[0], other[1]}, {one[1], one[0]}, {own[0], own[1]}};
    for (size_t i = 0; i < COUNT_OF(pairs); i++)
        CU_ASSERT_EQUAL(slots_with(arena_format(test_arena, "-j3 --jobserver-auth=%d,%d",
                                                pairs[i][0], pairs[i][1])),
                        3);
    CU_ASSERT_EQUAL(slots_with("-j64 --jobserver-auth=fifo:file"), 8);
    CU_ASSERT_EQUAL(slots_with(NULL), 100);
    CU_ASSERT_EQUAL(slots_with("k -j -- X=--jobserver-auth=3,4"), 100);
    const int all[] = {file, one[0], one[1], other[0], other[1], own[0], own[1]};
    for (size_t i = 0; i < COUNT_OF(all); i++)
        close(all[i]);
}

struct crowd {
    struct jobserver jobserver;
    atomic_uint inside;
    atomic_bool was_too_large;
};

static void use_slot(struct job *job, void *shared, size_t index) {
    (void)job, (void)index;
    struct crowd *crowd = shared;
    while (!jobserver_try(&crowd->jobserver))
        jobserver_await(&crowd->jobserver, 1);
    if (++crowd->inside > 2)
        crowd->was_too_large = true;
    usleep(100);
    crowd->inside--;
    jobserver_give(&crowd->jobserver);
}

static void threads_share_the_one_slot_of_their_process(void) {
    REQUIRE(mkfifo("tokens", S_IRWXU) == 0);
    int tokens = open("tokens", O_RDWR);
    REQUIRE(tokens >= 0 && write(tokens, "+", 1) == 1);
    struct crowd crowd = {0};
    jobserver_open(&crowd.jobserver, "--jobserver-auth=fifo:tokens");
    test_job->threads = 6;
    job_for_each(test_job, 200, use_slot, &crowd);
    CU_ASSERT_FALSE(crowd.was_too_large);
    CU_ASSERT_EQUAL(bytes_in(tokens), 1);
    CU_ASSERT_EQUAL(take_up_to(&crowd.jobserver, 100), 2);
    jobserver_close(&crowd.jobserver);
    close(tokens);
}

static void put(const char *path, const char *text) {
    make_folders(path_folder(test_arena, path), S_IRWXU);
    CU_ASSERT(output_file_save(test_job, path, bytes_of_string(text), OUTPUT_PLAIN));
}

static unsigned quota_for(const char *membership) {
    put("membership", membership);
    return processor_quota("membership", "groups");
}

static void the_least_quota_above_a_group_counts(void) {
    put("groups/a/cpu.max", "250000 100000\n");
    put("groups/a/b/cpu.max", "max 100000\n");
    put("groups/a/b/c/cpu.max", "5000 100000\n");
    CU_ASSERT_EQUAL(quota_for("0::/\n"), UINT_MAX);
    CU_ASSERT_EQUAL(quota_for("0::/a/b\n"), 3);
    CU_ASSERT_EQUAL(quota_for("0::/a/b/c\n"), 1);
    put("groups/cpu/cpu.cfs_quota_us", "400000\n");
    put("groups/cpu/cpu.cfs_period_us", "100000\n");
    put("groups/cpu/x/cpu.cfs_quota_us", "-1\n");
    CU_ASSERT_EQUAL(quota_for("5:memory:/\n4:cpuacct,cpu:/x/unseen\n0::/\n"), 4);
    CU_ASSERT_EQUAL(quota_for("4:cpuset:/x\nnonsense\n3:cpu:\n"), UINT_MAX);
}

static void a_child_gets_its_files_and_no_blocked_signal(void) {
    const char *const words[] = {"sh", "-c", "cat; echo $WORD >&3; kill -TERM $$", NULL};
    char setting[] = "WORD=said";
    char path[] = "PATH=/usr/bin:/bin";
    int file = descriptor_out_of_the_way(open("out", O_WRONLY | O_CREAT | O_CLOEXEC, S_IRWXU));
    sigset_t blocked;
    sigemptyset(&blocked);
    sigaddset(&blocked, SIGTERM);
    pthread_sigmask(SIG_BLOCK, &blocked, NULL);
    pid_t id;
    int fault = spawn_start(&(struct spawn){words, .environment = (char *[]){setting, path, NULL},
                                            .descriptors = {SPAWN_NULL_DEVICE, [3] = file}},
                            &id);
    pthread_sigmask(SIG_UNBLOCK, &blocked, NULL);
    close(file);
    struct spawn_end end;
    REQUIRE(fault == 0 && spawn_collect(id, true, &end));
    CU_ASSERT(end.is_known && end.signal == SIGTERM);
    const struct input_file *out = input_file_open(test_job, "out");
    CU_ASSERT(out && bytes_equal(out->content, LITERAL("said\n")));
    CU_ASSERT_EQUAL(spawn_start(&(struct spawn){words, .program = "./absent"}, &id), ENOENT);
}

UNIT_TESTS(TEST(each_spelling_gives_tokens_and_gets_them_back),
           TEST(descriptors_that_are_not_makes_are_left_alone),
           TEST(threads_share_the_one_slot_of_their_process),
           TEST(the_least_quota_above_a_group_counts),
           TEST(a_child_gets_its_files_and_no_blocked_signal));
