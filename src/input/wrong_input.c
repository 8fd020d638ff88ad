/* Diagnoses inputs of the wrong type. */
#include "format/file_kind.h"
#include "input/member.h"

#define DEVICE_OBJECT_FLAGS "--offload-device-only --no-gpu-bundle-output"

static const char *machine_name(struct arena *arena, unsigned machine) {
    switch (machine) {
    case EM_X86_64:
        return "x86-64";
    case EM_386:
        return "x86";
    case EM_AARCH64:
        return "AArch64";
    case EM_PPC64:
        return "PowerPC";
    case EM_RISCV:
        return "RISC-V";
    default:
        return arena_format(arena, "ELF machine %u", machine);
    }
}

static bool holds_device_code(struct job *job, const char *name, struct bytes content) {
    struct job silent = {.arena = job->arena};
    struct elf_file file;
    if (!elf_read(&silent, name, content, &file))
        return false;
    for (uint32_t i = 0; i < file.section_count; i++)
        if (strcmp(file.sections[i].name, ".llvm.offloading") == 0 ||
            strcmp(file.sections[i].name, ".hip_fatbin") == 0 ||
            starts_with(file.sections[i].name, "__CLANG_OFFLOAD_BUNDLE__"))
            return true;
    return false;
}

static const char *describe_elf(struct job *job, const char *name, struct bytes content) {
    unsigned machine = elf_machine_of(content);
    if (machine == 0)
        return "a damaged ELF file, or one that is not for AMDGPU";
    if (machine == EM_CUDA)
        return "an NVIDIA device object (a cubin), not an AMDGPU object; nvlink links those";
    const char *remedy =
        holds_device_code(job, name, content)
            ? "it embeds device code, so link it through amdgpu-link-wrapper, or "
              "compile it with " DEVICE_OBJECT_FLAGS
            : "compile it with --target=amdgcn-amd-amdhsa, or in HIP with " DEVICE_OBJECT_FLAGS;
    return arena_format(job->arena, "a host object (%s), not an AMDGPU object; %s",
                        machine_name(job->arena, machine), remedy);
}

static const char *describe(struct job *job, const char *name, struct bytes content) {
    switch (file_kind_of(content)) {
    case FILE_ELF:
        return describe_elf(job, name, content);
    case FILE_BUNDLE:
        return "a clang offload bundle, not an object; compile it with --no-gpu-bundle-output, or "
               "unpack it with clang-offload-bundler --unbundle";
    case FILE_OFFLOAD_BINARY:
        return "an offload binary, not an object; link it through amdgpu-link-wrapper, or compile "
               "it with " DEVICE_OBJECT_FLAGS;
    case FILE_ARCHIVE:
        return "an archive inside an archive, which is not searched";
    default:
        return "not an object, an archive or bitcode; a source file must first be compiled with -c";
    }
}

void report_wrong_input(struct job *job, const char *name, struct bytes content) {
    name = job_path(job, name);
    job_error(job, "%s is %s", name, describe(job, name, content));
}
