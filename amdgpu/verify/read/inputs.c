#include "amdgpu/verify/read/inputs.h"

#include "offload/device_files.h"

bool open_modules(struct job *job, const char *name, struct bytes content, module_vector *modules) {
    device_file_vector files = {0};
    if (!find_device_files(job, name, content, SEARCH_OFFLOAD_SECTIONS, &files))
        return false;
    size_t earlier = modules->count;
    const char *bitcode = NULL; /* the name of the first file that is bitcode */
    for (size_t i = 0; i < files.count; i++) {
        const struct device_file *file = &files.items[i];
        if (file->is_bitcode) {
            bitcode = bitcode ? bitcode : file->name;
            continue;
        }
        struct module *module = module_read(job, file->name, file->content);
        if (!module)
            return false;
        module->is_member = file->is_member;
        VECTOR_PUSH(job->arena, modules, module);
    }
    if (modules->count > earlier && bitcode)
        job_warning(job, "%s is bitcode, which is not checked", bitcode);
    if (modules->count > earlier)
        return true;
    if (bitcode)
        return job_error(job,
                         "%s: bitcode has no machine code to check; compile it without -flto, or "
                         "with -fno-offload-lto",
                         bitcode);
    return job_error(job, "%s: not an AMDGPU object or image, nor a file that holds one", name);
}
