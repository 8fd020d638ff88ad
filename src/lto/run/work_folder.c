#include "lto/run/work_folder.h"

#include "support/folder.h"
#include "support/input_file.h"
#include "support/output_file.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <signal.h>
#include <unistd.h>

static bool start_cleaner(struct job *job, int *program, struct work_folder *folder) {
    const char *const words[] = {WORKER_NAME, WORKER_CLEAN_UP, folder->path, NULL};
    folder->in_use = process_connect(job, program, words, &folder->cleaner);
    return folder->in_use > 0;
}

/* The folder gets a copy of the worker, so other machines need none, and cannot have another
 * release. */
bool work_folder_make(const struct compiler *compiler, int *program, struct work_folder *folder) {
    struct job *job = compiler->job;
    const char *chosen = compiler->options->work_folder;
    const char *parent = chosen && *chosen ? chosen : ".";
    char absolute[PATH_MAX];
    make_folders(parent, ACCESSPERMS);
    char *path = realpath(parent, absolute)
                     ? arena_format(job->arena, "%s/objlink-work-XXXXXX", absolute)
                     : NULL;
    if (!path || !mkdtemp(path))
        return job_cannot(job, "make a work folder in", parent, errno);
    folder->path = path;
    folder->worker = arena_format(job->arena, "%s/" WORKER_NAME, path);
    return start_cleaner(job, program, folder) &&
           output_file_save(job, folder->worker, worker_program(), OUTPUT_EXECUTABLE);
}

void work_folder_remove(struct work_folder *folder) {
    if (folder->path)
        remove_flat_folder(folder->path);
    process_stop(&folder->cleaner, SIGKILL);
    if (folder->in_use > 0)
        close(folder->in_use);
    *folder = (struct work_folder){0};
}

/* All that the worker must find as it is here, or the cache would get a wrong object. */
static void put_surroundings(struct buffer *content, const struct compiler *compiler) {
    char current[PATH_MAX];
    put_string(content, getcwd(current, sizeof current) ? current : "");
    put_bytes(content, fingerprint_bytes(&compiler->library.content));
    put_number(content, compiler->named_files.count);
    for (size_t i = 0; i < compiler->named_files.count; i++) {
        put_string(content, compiler->named_files.items[i].path);
        put_bytes(content, fingerprint_bytes(&compiler->named_files.items[i].content));
    }
}

bool work_folder_add_job(const struct compiler *compiler, struct work_folder *folder,
                         const struct request *request, struct job_file *file) {
    struct job *job = compiler->job;
    struct arena *scratch = arena_child(job->arena);
    struct buffer content = {.arena = scratch};
    put_surroundings(&content, compiler);
    buffer_append(&content, request->head.data, request->head.size);
    for (size_t i = 0; i < request->attachments.count; i++)
        put_bytes(&content, request->attachments.items[i]);
    struct bytes sealed = seal(scratch, (struct fingerprint){{0}}, buffer_bytes(&content));
    *file =
        (struct job_file){arena_format(job->arena, "%s/%zu.job", folder->path, folder->job_count++),
                          fingerprint_of(sealed)};
    bool saved = output_file_save(job, file->path, sealed, OUTPUT_PLAIN);
    arena_release(scratch);
    return saved;
}

/* An NFS client remembers that a file was absent until it sees that the folder has changed, and
 * it checks that when the folder is opened. */
void work_folder_refresh(const struct work_folder *folder) {
    int descriptor = open(folder->path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (descriptor >= 0)
        close(descriptor);
}

/* The content is copied, since another machine could still change a mapped file. */
struct job_result read_job_result(struct arena *arena, const struct job_file *file,
                                  const char *path) {
    const struct input_file *found = input_file_open(&(struct job){.arena = arena}, path);
    if (!found)
        return (struct job_result){.state = RESULT_MISSING};
    size_t size = found->content.size;
    struct job_result result = {.state = RESULT_DAMAGED};
    struct message_reader reader = {0};
    if (!unseal(file->content, bytes_of(arena_copy(arena, found->content.data, size), size),
                &reader.rest))
        return result;
    uint64_t outcome = take_number(&reader);
    uint64_t number = take_number(&reader);
    struct bytes content = take_bytes(&reader);
    if (outcome == JOB_ENDED_WORKER)
        return (struct job_result){
            RESULT_ENDED_WORKER,
            .reply = {.signal = (int)number, .log = arena_copy(arena, content.data, content.size)}};
    if (reply_read(content, &result.reply))
        result.state = RESULT_ANSWERED;
    result.reply.microseconds = number;
    return result;
}
