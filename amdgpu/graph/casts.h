/* A call through a cast pointer has another type id than its callee. That leaves signs in the
 * records, unless both ids are in use elsewhere: a call without a target, or a function that no
 * call matches. Virtual functions are never cast, and both signs are normal for them. */
#ifndef AMDGPU_GRAPH_CASTS_H
#define AMDGPU_GRAPH_CASTS_H

#include "amdgpu/graph/call_graph.h"

/* A step of connect_calls, once each type id and each pattern has its own targets. */
void connect_likely_casts(struct arena *arena, struct call_graph *graph);

#endif
