/* Lets one source serve as C, C++ or HIP for the GPU, and as C or C++ for run-on-host. */
typedef unsigned char u8;
typedef unsigned short u16;
typedef unsigned u32;
typedef unsigned long u64;

#ifdef __cplusplus
#define C_NAME extern "C"
#define DECLARED extern "C"
#else
#define C_NAME
#define DECLARED extern
#endif

#define NOINLINE __attribute__((noinline))
#define WEAK __attribute__((weak))
#define ALIAS(name) __attribute__((alias(#name)))
#define ADD_TO(place, value) __atomic_fetch_add(place, value, __ATOMIC_RELAXED)

#if defined(__HIP__)
#define DEVICE __attribute__((device))
#define CONSTANT __attribute__((constant))
#define KERNEL extern "C" __attribute__((global)) void
#define IN_LDS __attribute__((shared))
#define LDS __attribute__((shared))
#elif defined(__AMDGCN__)
#define DEVICE
#define CONSTANT
#define KERNEL C_NAME __attribute__((amdgpu_kernel)) EXPORTED void
#define IN_LDS __attribute__((address_space(3)))
#define LDS __attribute__((address_space(3), loader_uninitialized))
#else
#define DEVICE
#define CONSTANT
#define KERNEL C_NAME EXPORTED void
#define IN_LDS
#define LDS
#endif

#ifdef __AMDGCN__
#define EXPORTED __attribute__((visibility("protected")))
#define OPTNONE __attribute__((noinline, optnone))
#if defined(__HIP__) || __clang_major__ >= 22
#define AT_MOST(items) __attribute__((amdgpu_flat_work_group_size(1, items)))
#else
#define AT_MOST(items)
#endif
#define DYNAMIC_LDS(name) DECLARED IN_LDS u32 name[]
#define HIDDEN_ARGUMENT(type, offset)                                                              \
    (*(__attribute__((address_space(4)))                                                           \
       const type *)((__attribute__((address_space(4)))                                            \
                      const char *)__builtin_amdgcn_implicitarg_ptr() +                            \
                     (offset)))
#define ITEM_X __builtin_amdgcn_workitem_id_x()
#define ITEM_Y __builtin_amdgcn_workitem_id_y()
#define GROUP_X __builtin_amdgcn_workgroup_id_x()
#define GROUP_Y __builtin_amdgcn_workgroup_id_y()
#define GROUP_SIZE_X HIDDEN_ARGUMENT(u16, 12)
#define GROUPS_X HIDDEN_ARGUMENT(u32, 0)
#define GRID_SIZE_X __builtin_amdgcn_grid_size_x()
/* The interpreter has these point to zeros, if the kernel's metadata asks for them. */
#define FROM_HOSTCALL_BUFFER (*(const u32 *)HIDDEN_ARGUMENT(u64, 80))
#define FROM_HEAP (*(const u32 *)HIDDEN_ARGUMENT(u64, 96))
#define BARRIER()                                                                                  \
    (__builtin_amdgcn_fence(__ATOMIC_RELEASE, "workgroup"), __builtin_amdgcn_s_barrier(),          \
     __builtin_amdgcn_fence(__ATOMIC_ACQUIRE, "workgroup"))
#define OVERWRITE(instruction, name) __asm__ volatile(#instruction " " #name ", 0" ::: #name)
#else
#define EXPORTED __attribute__((visibility("default")))
#define OPTNONE
#define AT_MOST(items)
#define DYNAMIC_LDS(name) DECLARED EXPORTED u32 name[] __asm__("host_dynamic_lds")
#define ITEM_X host_place.item[0]
#define ITEM_Y host_place.item[1]
#define GROUP_X host_place.group[0]
#define GROUP_Y host_place.group[1]
#define GROUP_SIZE_X host_place.group_size[0]
#define GROUPS_X host_place.groups[0]
#define GRID_SIZE_X (GROUPS_X * GROUP_SIZE_X)
#define FROM_HOSTCALL_BUFFER 0u
#define FROM_HEAP 0u
#define BARRIER() host_barrier()
#define OVERWRITE(instruction, name)
#ifdef __cplusplus
extern "C" {
#endif
#include "host.h"
#ifdef __cplusplus
}
#endif
#endif
