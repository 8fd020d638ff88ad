#include "support/job.h"

#include "support/crew.h"
#include "support/printable.h"
#include "system/ulimit.h"

#include <errno.h>
#include <stdio.h>

#define OUT_OF_MEMORY "out of memory"

struct run {
    bool (*body)(void *);
    void *argument;
    bool succeeded;
};

static void run_body(void *argument) {
    struct run *run = argument;
    run->succeeded = run->body(run->argument);
}

static void report_exhaustion(struct job *job) {
    char text[sizeof OUT_OF_MEMORY + sizeof(struct limit_note)];
    (void)snprintf(text, sizeof text, OUT_OF_MEMORY "%s", limits_behind_errno(ENOMEM).text);
    job_message(job, OBJLINK_ERROR, text);
}

bool job_run(struct job *job, bool (*body)(void *), void *argument) {
    struct run run = {body, argument, false};
    struct crew crew = EMPTY_CREW;
    struct crew *outer = job->crew;
    job->crew = &crew;
    bool finished = arena_guard(job->arena, run_body, &run);
    job->crew = outer;
    crew_dismiss(&crew);
    if (!finished)
        report_exhaustion(job);
    return run.succeeded;
}

void job_message(struct job *job, enum objlink_message_kind kind, const char *text) {
    if (kind == OBJLINK_WARNING && job->no_warnings)
        return;
    if (kind == OBJLINK_WARNING && job->fatal_warnings)
        kind = OBJLINK_ERROR;
    if (kind == OBJLINK_ERROR && job->errors++ >= job->error_limit && job->error_limit) {
        if (job->errors > job->error_limit + 1)
            return;
        text = "more errors follow; --error-limit=0 shows them all";
    }
    if (job->handler)
        job->handler(job->user, kind, printable_text(job->arena, text));
}

void job_report(struct job *job, enum objlink_message_kind kind, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    const char *text = arena_vformat(job->arena, format, arguments);
    va_end(arguments);
    job_message(job, kind, text);
}

const char *job_path(const struct job *job, const char *path) {
    return printable_name(job->arena, path);
}

const char *describe_fault(struct arena *arena, int fault) {
    return arena_format(arena, "%s%s", strerror(fault), limits_behind_errno(fault).text);
}

void job_report_fault(struct job *job, const char *action, const char *path, int fault) {
    job_report(job, OBJLINK_ERROR, "cannot %s %s: %s", action, job_path(job, path),
               describe_fault(job->arena, fault));
}
