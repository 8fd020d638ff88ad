/* amdgpu-objinfo: what kernels are in this file, and did they get worse? */
#include "inspect/request.h"
#include "support/input_file.h"
#include "tools/console.h"

#include <signal.h>
#include <sys/ioctl.h>
#include <unistd.h>

#define PROGRAM "amdgpu-objinfo"

enum exit_status { SUCCEEDED, GOT_WORSE, FAILED };
enum { WIDTH_WITHOUT_TERMINAL = 120 };

struct command {
    struct job job;
    size_t argument_count;
    const char *const *arguments;
    struct inspect_request request;
    struct view view;
    enum exit_status status;
};

/* Messages quote the names of members and symbols. */
static void on_message(void *user, enum objlink_message_kind kind, const char *text) {
    char *copy = kind == OBJLINK_OUTPUT ? NULL : strdup(text);
    console_print(user, kind, copy ? make_printable(copy) : text);
    free(copy);
}

static size_t screen_width(void) {
    const char *columns = getenv("COLUMNS");
    size_t width = columns ? strtoul(columns, NULL, 10) : 0;
    struct winsize terminal;
    if (width == 0 && ioctl(STDOUT_FILENO, TIOCGWINSZ, &terminal) == 0)
        width = terminal.ws_col;
    return width ? MIN(MAX(width, NARROWEST_VIEW), WIDEST_VIEW) : WIDTH_WITHOUT_TERMINAL;
}

/* A file without device code is worth a warning only, if other files have some. */
static void read_files(struct job *job, const char *const *paths, size_t count,
                       struct inventory *inventory) {
    string_vector without_code = {0};
    for (size_t i = 0; i < count; i++) {
        size_t earlier = inventory->objects_found;
        const struct input_file *file = input_file_open(job, paths[i]);
        if (file && inventory_add(job, inventory, paths[i], file->content) &&
            inventory->objects_found == earlier)
            VECTOR_PUSH(job->arena, &without_code, paths[i]);
        if (file && input_file_changed(file))
            job_report(job, OBJLINK_ERROR, "%s changed while it was read", job_path(job, paths[i]));
    }
    for (size_t i = 0; i < without_code.count; i++)
        job_report(job, inventory->objects_found ? OBJLINK_WARNING : OBJLINK_ERROR,
                   "%s: holds no code for an AMD GPU", job_path(job, without_code.items[i]));
}

static bool check_machine_code(struct job *job, const struct inventory *inventory) {
    const char *path = "";
    bool is_spirv = false;
    for (size_t i = 0; i < inventory->objects.count; i++) {
        if (is_machine_code(inventory->objects.items[i]))
            return true;
        path = inventory->objects.items[i]->input;
        is_spirv = inventory->objects.items[i]->kind == CODE_SPIRV;
    }
    if (is_spirv)
        return job_error(job,
                         "%s: holds only SPIR-V, which has no figures, since the runtime compiles "
                         "it for the GPU at hand; see it with --images and --extract",
                         job_path(job, path));
    return job_error(job,
                     "%s: holds only bitcode, which has no figures until it is compiled; give the "
                     "linked program, or see the bitcode with --images and --extract",
                     job_path(job, path));
}

static bool compare(struct command *command) {
    struct job *job = &command->job;
    const struct inspect_request *request = &command->request;
    struct inventory builds[2] = {0};
    for (size_t i = 0; i < COUNT_OF(builds); i++) {
        read_files(job, &request->files.items[i], 1, &builds[i]);
        if (!job_ok(job) || !check_machine_code(job, &builds[i]))
            return false;
    }
    if (!inventories_select(job, builds, COUNT_OF(builds), &request->selection))
        return false;
    for (size_t i = 0; i < COUNT_OF(builds); i++)
        inventory_warn_of_gaps(job, &builds[i]);
    struct comparison comparison;
    if (!compare_builds(job, &builds[0], &builds[1], &request->thresholds, &comparison))
        return false;
    (request->as_json ? print_comparison_json : print_comparison)(&command->view, &comparison);
    command->status = comparison.failures ? GOT_WORSE : SUCCEEDED;
    return true;
}

static bool list_kernels(struct command *command, const struct inventory *inventory) {
    struct job *job = &command->job;
    if (!check_machine_code(job, inventory))
        return false;
    inventory_warn_of_gaps(job, inventory);
    listed_kernel_vector kernels = kernels_in_order(job->arena, inventory, &command->request.order);
    if (command->request.as_json)
        print_inventory_json(&command->view, inventory, &kernels, job_ok(job));
    else
        print_kernel_table(&command->view, inventory, kernels);
    return true;
}

/* What can be read is shown, though the rest makes the command fail. */
static bool inspect(struct command *command) {
    struct job *job = &command->job;
    const struct inspect_request *request = &command->request;
    struct inventory inventory = {0};
    read_files(job, request->files.items, request->files.count, &inventory);
    if (inventory.objects.count == 0 ||
        !inventories_select(job, &inventory, 1, &request->selection))
        return false;
    if (request->action == LIST_KERNELS)
        return list_kernels(command, &inventory);
    if (request->action == EXTRACT_IMAGES)
        return extract_images(job, &inventory, request->folder);
    if (request->as_json)
        print_inventory_json(&command->view, &inventory, NULL, job_ok(job));
    else
        print_image_table(&command->view, &inventory);
    return true;
}

static bool run(void *argument) {
    struct command *command = argument;
    struct job *job = &command->job;
    struct inspect_request *request = &command->request;
    if (!inspect_request_read(job, command->argument_count, command->arguments, request))
        return false;
    command->view = (struct view){job->arena, stdout,
                                  request->width ? request->width : screen_width(), request->names};
    if (request->action == SHOW_HELP)
        job_print(job, "%s", inspect_help(job->arena));
    else if (request->action == SHOW_VERSION)
        job_print(job, PROGRAM " %s", objlink_version());
    else
        return request->action == COMPARE_BUILDS ? compare(command) : inspect(command);
    return true;
}

int main(int argc, char **argv) {
    console_start(PROGRAM, FAILED);
    (void)signal(SIGPIPE, SIG_DFL); /* a long table is often piped into head */
    struct arena arena = {0};
    struct command command = {.job = {.arena = &arena, .handler = on_message},
                              .argument_count = argc > 0 ? (size_t)argc - 1 : 0,
                              .arguments = (const char *const *)argv + 1};
    bool finished = job_run(&command.job, run, &command) && job_ok(&command.job);
    arena_release(&arena);
    return console_flush() && finished ? (int)command.status : FAILED;
}
