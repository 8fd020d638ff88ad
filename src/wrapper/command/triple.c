#include "wrapper/command/triple.h"

#include "amdgpu/abi/elf_abi.h"
#include "amdgpu/abi/target_id.h"
#include "format/subarch.h"
#include "support/split.h"

#include <sys/utsname.h>

enum { ELF_LOONGARCH = 258 }; /* not in older C libraries */

static const struct machine {
    const char *triple;
    enum triple_family family;
    unsigned elf_machine;
    const char *host_backend;
} MACHINES[] = {
    {AMDGPU_TRIPLE, TRIPLE_AMDGPU, AMDGPU_MACHINE, NULL},
    {"nvptx64-nvidia-cuda", TRIPLE_NVPTX, EM_CUDA, NULL},
    {"nvptx-nvidia-cuda", TRIPLE_NVPTX, EM_NONE, NULL},
    {"spirv64-unknown-unknown", TRIPLE_SPIRV, EM_NONE, NULL},
    {"x86_64-unknown-linux-gnu", TRIPLE_CPU, EM_X86_64, "X86"},
    {"aarch64-unknown-linux-gnu", TRIPLE_CPU, EM_AARCH64, "AArch64"},
    {"powerpc64le-unknown-linux-gnu", TRIPLE_CPU, EM_PPC64, "PowerPC"},
    {"ppc64le-unknown-linux-gnu", TRIPLE_CPU, EM_NONE, "PowerPC"},
    {"riscv64-unknown-linux-gnu", TRIPLE_CPU, EM_RISCV, "RISCV"},
    {"loongarch64-unknown-linux-gnu", TRIPLE_CPU, ELF_LOONGARCH, "LoongArch"},
    {"i386-unknown-linux-gnu", TRIPLE_CPU, EM_NONE, NULL},
    {"i686-unknown-linux-gnu", TRIPLE_CPU, EM_NONE, NULL},
    {"aarch64_be-unknown-linux-gnu", TRIPLE_CPU, EM_NONE, NULL},
    {"powerpc64-unknown-linux-gnu", TRIPLE_CPU, EM_NONE, NULL},
    {"ppc64-unknown-linux-gnu", TRIPLE_CPU, EM_NONE, NULL},
    {"s390x-unknown-linux-gnu", TRIPLE_CPU, EM_NONE, NULL},
};

static struct bytes first_part(const char *triple) {
    return bytes_of(triple, strcspn(triple, "-"));
}

static const struct machine *machine_of(const char *triple) {
    if (triple_is_amdgpu(triple))
        return &MACHINES[0];
    for (size_t i = 0; i < COUNT_OF(MACHINES); i++)
        if (bytes_equal(first_part(triple), first_part(MACHINES[i].triple)))
            return &MACHINES[i];
    return NULL;
}

enum triple_family triple_family(const char *triple) {
    const struct machine *machine = machine_of(triple);
    return machine ? machine->family : TRIPLE_UNKNOWN;
}

const char *triple_processor(struct arena *arena, const char *triple) {
    struct bytes subarch = triple_subarch(triple);
    const char *processor = subarch_processor(arena, triple);
    if (*processor || subarch.size == 0)
        return processor;
    string_vector version = split_at(arena, arena_copy(arena, subarch.data, subarch.size), '.');
    if (version.count < 2)
        return arena_format(arena, "gfx%.*s-generic", (int)subarch.size,
                            (const char *)subarch.data);
    return arena_format(arena, "gfx%s-%s-generic", version.items[0], version.items[1]);
}

const char *triple_machine(struct arena *arena, const char *triple) {
    return arena_copy(arena, triple, first_part(triple).size);
}

const char *triple_host_backend(const char *triple) {
    static const char *const NOT_ELF[] = {"-windows", "-win32", "-mingw", "-cygwin", "-apple"};
    for (size_t i = 0; i < COUNT_OF(NOT_ELF); i++)
        if (strstr(triple, NOT_ELF[i]))
            return NULL;
    const struct machine *machine = machine_of(triple);
    return machine ? machine->host_backend : NULL;
}

const char *triple_of_this_machine(struct arena *arena) {
    struct utsname system;
    uname(&system);
    return arena_format(arena, "%s-unknown-linux-gnu", system.machine);
}

const char *triple_of_elf_machine(unsigned machine) {
    for (size_t i = 0; i < COUNT_OF(MACHINES) && machine != EM_NONE; i++)
        if (MACHINES[i].elf_machine == machine)
            return MACHINES[i].triple;
    return NULL;
}
