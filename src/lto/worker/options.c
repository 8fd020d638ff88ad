/* TASK_CHECK_OPTIONS. The C API reports no result of parsing options, and passes over one that it
 * does not know. It does print when the value of one that it knows is bad or missing. */
#include "lto/protocol/protocol.h"
#include "lto/worker/tasks.h"

#include <unistd.h>

static bool complains_of(struct arena *arena, const char *word) {
    off_t before = lseek(STDERR_FILENO, 0, SEEK_CUR);
    set_llvm_options(arena, &word, 1);
    return lseek(STDERR_FILENO, 0, SEEK_CUR) != before;
}

static enum option_verdict probe(struct arena *arena, const char *word) {
    const char *name = arena_copy(arena, word, strcspn(word, "="));
    if (word[0] != '-')
        return OPTION_NOT_RECOGNIZED;
    if (complains_of(arena, name))
        return OPTION_NEEDS_VALUE;
    return complains_of(arena, arena_format(arena, "%s=\1", name)) ? OPTION_RECOGNIZED
                                                                   : OPTION_NOT_RECOGNIZED;
}

/* The worker's options are spoiled afterwards. */
bool check_options(struct task *task) {
    string_vector words = take_strings(&task->request, task->arena);
    set_llvm_options(task->arena, words.items, words.count);
    if (lseek(STDERR_FILENO, 0, SEEK_CUR) > 0)
        return false;
    uint8_t *verdicts = ARENA_ARRAY(task->arena, uint8_t, words.count);
    for (size_t i = 0; i < words.count; i++)
        verdicts[i] = (uint8_t)probe(task->arena, words.items[i]);
    task->output = bytes_of(verdicts, words.count);
    return true;
}
