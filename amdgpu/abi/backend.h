/* What LLVM's AMDGPU backend must be told to compile one module of many on its own. */
#ifndef AMDGPU_ABI_BACKEND_H
#define AMDGPU_ABI_BACKEND_H

#include "amdgpu/abi/processor.h"
#include "format/elf_file.h"
#include "support/vector.h"

enum { BACKEND_LEAST_RELEASE = 19 };

/* The first release that has object linking. Earlier ones ignore the option without a word. */
enum { BACKEND_OBJECT_LINKING_RELEASE = 23 };

/* The last release that loses track of LDS (src/lto/worker/lds_faults.c). */
enum { BACKEND_LAST_RELEASE_WITH_LDS_FAULTS = 19 };

/* The last release whose encoding of named barriers is known (amdgpu/kernel/barrier_checks.c). */
enum { BACKEND_LAST_BARRIER_RELEASE = 23 };

/* The default of -amdgpu-assume-external-call-stack-size, in code object version 4. */
enum { BACKEND_ASSUMED_CALL_STACK = 16384 };

/* The control constants of AMD's device libraries. They must be known when a library is compiled: a
 * branch that is not taken may hold instructions that the processor lacks. */
#define BACKEND_CONTROL_PREFIX "__oclc_"

/* Adds the kernels that run a module's constructors and destructors. */
#define BACKEND_STARTUP_PASS "amdgpu-lower-ctor-dtor"

/* Gives each LDS variable its address in each kernel. */
#define BACKEND_LDS_PASS "amdgpu-lower-module-lds"

/* A callee looks such an address up by its kernel's id, unless it has promised not to need that. */
#define BACKEND_KERNEL_ID "llvm.amdgcn.lds.kernel.id"
#define BACKEND_NO_KERNEL_ID_ATTRIBUTE "amdgpu-no-lds-kernel-id"

/* Moves a kernel's private arrays to registers or LDS. */
#define BACKEND_PROMOTION_PASS "amdgpu-promote-alloca"

/* Attributes of functions, from LLVM's AMDGPU usage guide. */
#define BACKEND_WORKGROUP_ATTRIBUTE "amdgpu-flat-work-group-size"
#define BACKEND_WAVES_ATTRIBUTE "amdgpu-waves-per-eu"
#define BACKEND_AGPR_ATTRIBUTE "amdgpu-agpr-alloc"
#define BACKEND_UNUSED_INPUT_PREFIX "amdgpu-no-"

/* The module flag that holds the code object version, times the scale. */
#define BACKEND_VERSION_FLAG "amdhsa_code_object_version"
enum { BACKEND_VERSION_SCALE = 100 };

/* The section of the handles by which OpenCL's enqueue_kernel finds a kernel. */
#define BACKEND_HANDLE_SECTION ".amdgpu.kernel.runtime.handle"

/* Gives the size of a kernel's static LDS; under object linking, only of what LLVM has laid out. */
#define BACKEND_STATIC_LDS_SIZE "llvm.amdgcn.groupstaticsize"

/* Options, without their dash. */
#define BACKEND_OBJECT_LINKING "amdgpu-enable-object-linking"
#define BACKEND_LDS_LOWERING "amdgpu-enable-lower-module-lds"
#define BACKEND_NO_LDS_PROMOTION "disable-promote-alloca-to-lds"
#define BACKEND_VARIADICS "expand-variadics-override"
#define BACKEND_NO_OPENMP_OPT "openmp-opt-disable"
#define BACKEND_INLINE_ANY_FEATURES "ignore-tti-inline-compatible"
#define BACKEND_STDPAR "amdgpu-enable-hipstdpar"

/* The user's `words` for LLVM, without those that assume a whole program. */
string_vector backend_options(struct arena *arena, const string_vector *words);

/* Whether `words` turn on the boolean option `name`, which is off by default. */
bool backend_option_is_on(const string_vector *words, const char *name);

unsigned backend_wave_size(const struct family *family, const char *features);

/* Two lists of features as one. The later prevails. */
const char *backend_join_features(struct arena *arena, const char *first, const char *second);

/* Those of a function's `features` that its callees must share, such as the wave size. */
const char *backend_shared_features(struct arena *arena, const char *features);

/* Both take such shared features. */
bool backend_is_cu_mode(const char *features);
const char *backend_without_cu_mode(struct arena *arena, const char *features);

/* The feature for the wave size of the object's kernels. NULL if it has none, or is damaged. */
const char *backend_wave_feature(struct arena *arena, const struct elf_file *object);

#endif
