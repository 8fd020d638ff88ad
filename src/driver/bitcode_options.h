/* The options for bitcode whose values have a syntax of their own, and all those of ld.lld's LTO.
 */
#ifndef DRIVER_BITCODE_OPTIONS_H
#define DRIVER_BITCODE_OPTIONS_H

#include "arguments/option_table.h"
#include "driver/options.h"

/* An option of ld.lld's LTO, such as --lto-CGO3 or --load-pass-plugin. */
void apply_lto_option(struct job *job, struct link_options *options, const struct option_use *use);

/* The value of -plugin-opt. */
void apply_plugin_option(struct job *job, struct link_options *options, const char *word);

/* The value of -mllvm. */
void apply_llvm_option(struct job *job, struct link_options *options, const char *word);

void check_remark_format(struct job *job, const char *format);
void set_launcher(struct job *job, struct codegen_options *options, const char *command);

#endif
