/* A worker refuses an unknown task without loading libLLVM, and that reply is all these tests need.
 */
#include "harness/unit.h"

#include "lto/run/workers.h"
#include "support/input_file.h"
#include "system/jobserver.h"

#include <fcntl.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

enum { TASKS = 12, THREADS = 4, UNKNOWN_TASK = 1000 };

struct record {
    unsigned asked[TASKS];
    unsigned heard[TASKS];
    size_t lanes;
    bool skips_odd;
    bool stops;
    struct bytes attachment;
};

static bool ask(void *shared, size_t index, struct request *request) {
    struct record *record = shared;
    record->asked[index]++;
    put_number(&request->head, UNKNOWN_TASK);
    if (record->attachment.size)
        VECTOR_PUSH(request->head.arena, &request->attachments, record->attachment);
    return !record->skips_odd || index % 2 == 0;
}

static bool hear(void *shared, size_t index, size_t lane, const struct reply *reply) {
    struct record *record = shared;
    CU_ASSERT(!reply->succeeded && !reply->signal && reply->whole.size);
    record->heard[index]++;
    record->lanes = MAX(record->lanes, lane + 1);
    return !record->stops;
}

static bool run(struct record *record, unsigned threads) {
    unsetenv("MAKEFLAGS");
    test_job->threads = threads;
    struct workers *workers = workers_create(test_job, true);
    bool succeeded = workers_run(workers, &(struct tasks){TASKS, record, ask, .hear = hear});
    workers_stop(workers);
    return succeeded;
}

static void each_task_is_asked_once_and_heard_if_it_is_needed(void) {
    struct record record = {.skips_odd = true};
    REQUIRE(run(&record, THREADS));
    for (size_t i = 0; i < TASKS; i++)
        CU_ASSERT(record.asked[i] == 1 && record.heard[i] == (i % 2 == 0));
    CU_ASSERT_EQUAL(record.lanes, THREADS);
}

static void after_a_stop_only_what_has_begun_is_heard(void) {
    struct record record = {.stops = true};
    REQUIRE(run(&record, THREADS));
    for (size_t i = 0; i < TASKS; i++)
        CU_ASSERT(record.asked[i] == (i < THREADS) && record.heard[i] == (i < THREADS));
}

static void tokens_bound_the_workers_and_come_back(void) {
    REQUIRE(mkfifo("tokens", S_IRWXU) == 0);
    int tokens = open("tokens", O_RDWR | O_NONBLOCK);
    REQUIRE(tokens >= 0 && write(tokens, "+", 1) == 1);
    struct jobserver jobserver;
    jobserver_open(&jobserver, "--jobserver-auth=fifo:tokens");
    test_job->jobserver = &jobserver;
    struct record record = {0};
    CU_ASSERT(run(&record, THREADS) && record.lanes == 2 && record.heard[TASKS - 1]);
    CU_ASSERT(read(tokens, (char[2]){0}, 2) == 1 && jobserver_try(&jobserver));
    jobserver_close(&jobserver);
    close(tokens);
}

static bool run_with_descriptors(struct record *record, int spare) {
    struct rlimit limit;
    int lowest = dup(STDERR_FILENO);
    if (lowest < 0 || close(lowest) != 0 || getrlimit(RLIMIT_NOFILE, &limit) != 0)
        return false;
    setrlimit(RLIMIT_NOFILE, &(struct rlimit){(rlim_t)(lowest + spare), limit.rlim_max});
    bool succeeded = run(record, 200);
    setrlimit(RLIMIT_NOFILE, &limit);
    return succeeded;
}

static void few_descriptors_mean_few_workers(void) {
    struct record record = {0};
    REQUIRE(run_with_descriptors(&record, 12));
    CU_ASSERT(record.lanes < TASKS / 2);
    for (size_t i = 0; i < TASKS; i++)
        CU_ASSERT(record.asked[i] == 1 && record.heard[i] == 1);
    CU_ASSERT_STRING_EQUAL(test_messages(), "");
}

static void a_request_whose_file_shrinks_is_an_error(void) {
    enum { SIZE = 1 << 20 };
    int file = open("input", O_RDWR | O_CREAT, S_IRWXU);
    REQUIRE(file >= 0 && ftruncate(file, SIZE) == 0);
    const struct input_file *input = input_file_open(test_job, "input");
    REQUIRE(input && ftruncate(file, 0) == 0);
    close(file);
    struct record record = {.attachment = input->content};
    CU_ASSERT_FALSE(run(&record, THREADS));
    CU_ASSERT(test_reported("an input changed during the link") && !record.heard[0]);
}

UNIT_TESTS(TEST(each_task_is_asked_once_and_heard_if_it_is_needed),
           TEST(after_a_stop_only_what_has_begun_is_heard),
           TEST(tokens_bound_the_workers_and_come_back), TEST(few_descriptors_mean_few_workers),
           TEST(a_request_whose_file_shrinks_is_an_error));
