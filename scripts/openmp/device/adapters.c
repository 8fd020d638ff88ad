/* What clang 22 and 23 call, and the device runtime of release 19 lacks. RELEASE is clang's. */
#include <stdbool.h>
#include <stdint.h>

#define ALWAYS_INLINE __attribute__((always_inline))

/* Release 19 leaves these to the device libraries and to a C library. Nothing is printed. */
const int32_t __oclc_ABI_version = 600;
void *stdout;

int rpc_fprintf(void *stream, const char *format, void *arguments, uint64_t size) {
    return -1;
}

__attribute__((weak)) int printf(const char *format, ...) {
    return -1;
}

ALWAYS_INLINE void __kmpc_parallel_51(void *place, int32_t thread, int32_t condition,
                                      int32_t threads, int32_t binding, void *body, void *wrapper,
                                      void **arguments, int64_t count);

/* OpenMPOpt knows a parallel region by this name. The strict form of num_threads is not checked. */
ALWAYS_INLINE void __kmpc_parallel_60(void *place, int32_t thread, int32_t condition,
                                      int32_t threads, int32_t binding, void *body, void *wrapper,
                                      void **arguments, int64_t count, int32_t is_strict) {
    __kmpc_parallel_51(place, thread, condition, threads, binding, body, wrapper, arguments, count);
}

#if RELEASE >= 23
/* The start of what the plugin of release 23 passes to a kernel. */
struct launch_environment {
    void *team_values, *spare_memory;
    uint32_t teams_done;
};

typedef void mover(void *team_values, int32_t team, void *values);

struct launch_environment *
launch_environment(void) __asm__("_ZN4ompx5state26getKernelLaunchEnvironmentEv");
bool is_spmd(void) __asm__("_ZN4ompx7mapping10isSPMDModeEv");
bool is_generic_main(void) __asm__("_ZN4ompx7mapping25isMainThreadInGenericModeEv");
int omp_get_team_num(void), omp_get_num_teams(void);

/* One thread of each team stores the team's values, and that of the last team to do so combines
 * them all. The result says whether this thread has the total. */
ALWAYS_INLINE int32_t __kmpc_gpu_xteam_reduce_nowait(void *place, void *values, void *shuffle,
                                                     void *copy_between_waves, mover *store,
                                                     mover *load, mover *combine) {
    if (!(is_spmd() ? __builtin_amdgcn_workitem_id_x() == 0 : is_generic_main()))
        return false;
    int teams = omp_get_num_teams();
    if (teams == 1)
        return true;
    struct launch_environment *launch = launch_environment();
    store(launch->team_values, omp_get_team_num(), values);
    if (__builtin_amdgcn_atomic_inc32(&launch->teams_done, teams - 1, __ATOMIC_ACQ_REL, "agent") <
        teams - 1)
        return false;
    load(launch->team_values, --teams, values);
    while (teams)
        combine(launch->team_values, --teams, values);
    return true;
}
#endif
