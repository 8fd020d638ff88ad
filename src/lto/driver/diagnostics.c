#include "lto/driver/diagnostics.h"

#include "support/split.h"

/* LLVM sees only the kernel's own registers. The linker makes this check with all of them. */
#define OCCUPANCY_WARNING "failed to meet occupancy target"

const char *without_needless_lines(struct arena *arena, const char *log) {
    string_vector lines = split_at(arena, log, '\n');
    struct buffer kept = {.arena = arena};
    for (size_t i = 0; i < lines.count; i++)
        if (!strstr(lines.items[i], OCCUPANCY_WARNING))
            buffer_printf(&kept, "%s\n", lines.items[i]);
    return buffer_string(&kept);
}

static void pass_line_on(struct job *job, struct diagnostics *diagnostics, const char *home,
                         const char *line) {
    if (starts_with(line, "remark: "))
        VECTOR_PUSH(job->arena, &diagnostics->remarks,
                    arena_format(job->arena, "%s: %s", home, line));
    else if (*line && map_add(job->arena, &diagnostics->said, bytes_of_string(line)))
        job_warning(job, "%s: %s", home,
                    starts_with(line, "warning: ") ? line + strlen("warning: ") : line);
}

void pass_diagnostics_on(struct job *job, struct diagnostics *diagnostics, const char *home,
                         const char *log) {
    string_vector lines = split_at(job->arena, log, '\n');
    bool is_in_record = false;
    for (size_t i = 0; i < lines.count; i++) {
        is_in_record |= starts_with(lines.items[i], "--- !");
        if (is_in_record)
            buffer_printf(&diagnostics->records, "%s\n", lines.items[i]);
        else
            pass_line_on(job, diagnostics, home, lines.items[i]);
        is_in_record &= strcmp(lines.items[i], "...") != 0;
    }
}
