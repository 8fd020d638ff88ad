#include "harness/unit.h"

#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <unistd.h>

enum { TASKS = 1000, THREADS = 4 };

static void square(struct job *worker, void *shared, size_t index) {
    const char **results = shared;
    results[index] = arena_format(worker->arena, "%zu", index * index);
    if (index % 300 == 0)
        job_warning(worker, "%zu", index);
}

static void tasks_keep_their_memory_and_report_in_order(void) {
    const char *results[TASKS] = {0};
    test_job->threads = 8;
    REQUIRE(job_for_each(test_job, TASKS, square, results));
    for (size_t i = 0; i < TASKS; i++)
        CU_ASSERT_STRING_EQUAL(results[i], arena_format(test_arena, "%zu", i * i));
    CU_ASSERT_STRING_EQUAL(test_messages(),
                           "warning: 0\nwarning: 300\nwarning: 600\nwarning: 900\n");
}

static void fatal_warnings_fail_a_loop(void) {
    const char *results[TASKS];
    test_job->fatal_warnings = true;
    CU_ASSERT_FALSE(job_for_each(test_job, TASKS, square, results));
    CU_ASSERT_EQUAL(test_job->errors, 4);
}

static void exhaust_late(struct job *worker, void *shared, size_t index) {
    (void)shared;
    if (index == TASKS - 1)
        arena_exhausted(worker->arena);
}

static bool run_exhausting_loop(void *job) {
    return job_for_each(job, TASKS, exhaust_late, NULL);
}

static void a_task_without_memory_is_one_error(void) {
    test_job->threads = 4;
    CU_ASSERT_FALSE(job_run(test_job, run_exhausting_loop, test_job));
    CU_ASSERT(starts_with(test_messages(), "error: out of memory")); /* a ulimit may follow */
}

struct meeting {
    pthread_barrier_t all_here;
    pid_t threads[THREADS];
    cpu_set_t processors[THREADS];
};

/* It ends only if each task has a thread of its own. */
static void meet(struct job *worker, void *shared, size_t index) {
    (void)worker;
    struct meeting *meeting = shared;
    pthread_barrier_wait(&meeting->all_here);
    meeting->threads[index] = gettid();
    sched_getaffinity(0, sizeof(cpu_set_t), &meeting->processors[index]);
}

/* The pause is long enough for the helpers to fall asleep. */
static bool hold_two_meetings(void *argument) {
    struct meeting *meetings = argument;
    for (size_t i = 0; i < 2; i++) {
        pthread_barrier_init(&meetings[i].all_here, NULL, THREADS);
        job_for_each(test_job, THREADS, meet, &meetings[i]);
        pthread_barrier_destroy(&meetings[i].all_here);
        usleep(20000);
    }
    return true;
}

/* A thread is listed for a moment after it has been joined. */
static bool ends_soon(pid_t thread) {
    for (int tries = 0; tries < 5000 && tgkill(getpid(), thread, 0) == 0; tries++)
        usleep(1000);
    return tgkill(getpid(), thread, 0) != 0;
}

static void loops_share_unpinned_threads_that_end_with_the_job(void) {
    struct meeting meetings[2];
    cpu_set_t allowed;
    sched_getaffinity(0, sizeof allowed, &allowed);
    test_job->threads = THREADS;
    REQUIRE(job_run(test_job, hold_two_meetings, meetings));
    for (size_t i = 0; i < THREADS; i++) {
        pid_t thread = meetings[1].threads[i];
        size_t earlier = 0;
        for (size_t k = 0; k < THREADS; k++)
            earlier += meetings[0].threads[k] == thread;
        CU_ASSERT_EQUAL(earlier, 1);
        CU_ASSERT(CPU_EQUAL(&meetings[1].processors[i], &allowed));
        CU_ASSERT(thread == gettid() || ends_soon(thread));
    }
}

static void count_visit(struct job *worker, void *shared, size_t index) {
    (void)worker;
    ((unsigned *)shared)[index]++;
}

static bool run_loops_of_every_size(void *visits) {
    for (size_t count = 0; count <= TASKS; count++)
        job_for_each(test_job, count, count_visit, visits);
    return true;
}

static void each_task_of_many_short_loops_runs_once(void) {
    unsigned visits[TASKS + 1] = {0};
    test_job->threads = THREADS;
    REQUIRE(job_run(test_job, run_loops_of_every_size, visits));
    for (size_t i = 0; i <= TASKS; i++)
        CU_ASSERT_EQUAL(visits[i], TASKS - i);
}

static void errors_past_the_limit_are_counted_only(void) {
    test_job->error_limit = 2;
    for (int i = 0; i < 5; i++)
        job_error(test_job, "number %d", i);
    CU_ASSERT(test_reported("number 1") && !test_reported("number 2"));
    CU_ASSERT(test_reported("--error-limit=0"));
    CU_ASSERT_EQUAL(test_job->errors, 5);
}

UNIT_TESTS(TEST(loops_share_unpinned_threads_that_end_with_the_job),
           TEST(each_task_of_many_short_loops_runs_once),
           TEST(tasks_keep_their_memory_and_report_in_order), TEST(fatal_warnings_fail_a_loop),
           TEST(a_task_without_memory_is_one_error), TEST(errors_past_the_limit_are_counted_only));
