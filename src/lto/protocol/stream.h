/* Whole messages over a socket, each after its size. */
#ifndef LTO_PROTOCOL_STREAM_H
#define LTO_PROTOCOL_STREAM_H

#include "support/arena.h"

/* Sends the parts as one message. Both are false if the other side has gone. */
bool stream_send(int socket, const struct bytes *parts, size_t count);
bool stream_receive(struct arena *arena, int socket, struct bytes *message);

#endif
