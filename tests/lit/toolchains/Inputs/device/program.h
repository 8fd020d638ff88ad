#define DEVICE __attribute__((device))
#define GLOBAL __attribute__((global))

struct dim3 {
    unsigned x, y, z;
};
extern "C" int hipLaunchKernel(const void *, dim3, dim3, void **, __SIZE_TYPE__, void *);

static inline DEVICE unsigned thread() {
    return __builtin_amdgcn_workitem_id_x();
}

DEVICE int staged(int value);
extern DEVICE int (*STEPS[2])(int);
