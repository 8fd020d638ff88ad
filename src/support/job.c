#include "support/job.h"

#include "support/crew.h"
#include "support/printable.h"

struct run {
    bool (*body)(void *);
    void *argument;
    bool succeeded;
};

static void run_body(void *argument) {
    struct run *run = argument;
    run->succeeded = run->body(run->argument);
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
        job_message(job, OBJLINK_ERROR, "out of memory");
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
