/* Finds the tools that the wrapper runs: beside the calling clang, beside this program, on PATH,
 * and last on PATH with the suffix of a release, as Debian names them. */
#ifndef WRAPPER_COMMAND_PROGRAMS_H
#define WRAPPER_COMMAND_PROGRAMS_H

#include "wrapper/command/options.h"

/* The clang or flang that started this process; or NULL. */
const char *calling_compiler(struct arena *arena);

/* The wrapper that that compiler would run without -B; or NULL. */
const char *find_stock_wrapper(struct arena *arena);

/* If there is no such tool, each returns its bare name, so that the attempt to run it fails. */

/* `helper` is a program that clang will need for the link, or NULL. */
const char *find_clang(struct arena *arena, const struct wrapper_options *options,
                       const char *helper);
const char *find_fatbinary(struct arena *arena, const struct wrapper_options *options);
const char *find_objcopy(struct arena *arena);

/* Whether the host linker at `path` is "lld", "mold" or "gold", as `name` asks. */
bool linker_is(const char *path, const char *name);

#endif
