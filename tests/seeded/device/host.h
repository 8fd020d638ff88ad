/* What run-on-host gives the library that it runs. */
#ifndef SEEDED_HOST_H
#define SEEDED_HOST_H

#pragma GCC visibility push(default)

struct host_place {
    unsigned item[3], group[3], group_size[3], groups[3];
};

extern struct host_place host_place;
extern unsigned host_dynamic_lds[];
void host_barrier(void);

#pragma GCC visibility pop

#endif
