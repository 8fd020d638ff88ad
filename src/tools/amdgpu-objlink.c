#include "driver/api.h"
#include "tools/console.h"
#include "tools/hand_over.h"

#include <stdlib.h>

int main(int argc, char **argv) {
    console_start("amdgpu-objlink", EXIT_FAILURE);
    struct objlink_linker *linker = objlink_linker_create(console_print, NULL);
    if (!linker) {
        console_print(NULL, OBJLINK_ERROR, "out of memory");
        return EXIT_FAILURE;
    }
    objlink_linker_on_progress(linker, console_progress);
    objlink_linker_on_commit(linker, console_may_commit);
    if (stands_in_for_lld(argv[0]))
        linker_allow_declining(linker);
    size_t count = (size_t)argc - 1;
    const char *const *arguments = (const char *const *)argv + 1;
    bool linked =
        objlink_linker_add_arguments(linker, count, arguments) && objlink_link_to_file(linker);
    if (linker_declined(linker))
        hand_over_to_lld(linker_declined(linker), linker_is_quiet(linker), count, arguments);
    objlink_linker_destroy(linker);
    return console_flush() && linked ? EXIT_SUCCESS : EXIT_FAILURE;
}
