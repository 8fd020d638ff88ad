/* Which members of archives take part: in the host link, and in each device link. */
#ifndef WRAPPER_PLAN_MEMBERS_H
#define WRAPPER_PLAN_MEMBERS_H

#include "wrapper/scan/host_files.h"

typedef VECTOR(const struct device_unit *) unit_list;

struct host_members {
    const bool *is_linked; /* for each host file, members and others */
    bool is_predicted;     /* else no host linker runs, and all count as linked */
};

/* host_members.c: what the host linker will extract. It does not see references that only the host
 * link makes, such as those of --wrap or of GCC's LTO, so that link's output is checked as well. */
const struct host_members *predict_host_members(struct job *job, const struct wrapper *wrapper,
                                                const struct host_files *files);

struct device_members {
    unit_list linked; /* archives may come before or after their users: the members end up last */
    unit_list spare;  /* a library, an option such as -u, or code generation may yet need these */
};

/* device_members.c: sorts the units that suit one link, by the rules in docs/wrapper.md. */
bool choose_device_members(struct job *job, const struct host_members *host, const unit_list *units,
                           struct device_members *chosen);

#endif
