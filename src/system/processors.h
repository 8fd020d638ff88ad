/* How much of the machine this process may use. */
#ifndef SYSTEM_PROCESSORS_H
#define SYSTEM_PROCESSORS_H

/* The processors that it may run on, or fewer if its control group has a quota. */
unsigned processor_count(void);

/* The least quota of the groups that `membership` lists and of those above them, in processors and
 * rounded up; UINT_MAX without one. `membership` is like /proc/self/cgroup, and `root` is like
 * /sys/fs/cgroup. */
unsigned processor_quota(const char *membership, const char *root);

#endif
