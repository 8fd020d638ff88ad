#include "lto/protocol/stream.h"

#include <errno.h>
#include <sys/socket.h>

static bool send_all(int socket, struct bytes data) {
    for (size_t done = 0; done < data.size;) {
        ssize_t count = send(socket, data.data + done, data.size - done, MSG_NOSIGNAL);
        if (count < 0 && errno != EINTR)
            return false;
        done += count < 0 ? 0 : (size_t)count;
    }
    return true;
}

static bool receive_all(int socket, uint8_t *data, size_t size) {
    for (size_t done = 0; done < size;) {
        ssize_t count = recv(socket, data + done, size - done, 0);
        if (count == 0 || (count < 0 && errno != EINTR))
            return false;
        done += count < 0 ? 0 : (size_t)count;
    }
    return true;
}

bool stream_send(int socket, const struct bytes *parts, size_t count) {
    uint64_t size = 0;
    for (size_t i = 0; i < count; i++)
        size += parts[i].size;
    bool sent = send_all(socket, bytes_of(&size, sizeof size));
    for (size_t i = 0; sent && i < count; i++)
        sent = send_all(socket, parts[i]);
    return sent;
}

bool stream_receive(struct arena *arena, int socket, struct bytes *message) {
    uint64_t size = 0;
    if (!receive_all(socket, (uint8_t *)&size, sizeof size))
        return false;
    uint8_t *data = ARENA_ARRAY(arena, uint8_t, size);
    *message = bytes_of(data, size);
    return receive_all(socket, data, size);
}
