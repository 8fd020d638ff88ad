#include "support/fingerprint.h"

#include "support/input_file.h"

#define XXH_INLINE_ALL
#include <xxhash.h>

enum { BLOCK_SIZE = 2 << 20 };

void fingerprint_add(struct fingerprint *print, struct bytes part) {
    XXH128_hash_t of_part = XXH3_128bits(part.data, part.size);
    uint64_t chain[] = {print->words[0], print->words[1], of_part.low64, of_part.high64};
    XXH128_hash_t of_both = XXH3_128bits(chain, sizeof chain);
    *print = (struct fingerprint){{of_both.low64, of_both.high64}};
}

struct file_hashing {
    const struct input_file *file;
    struct fingerprint *blocks;
};

static void hash_block(struct job *job, void *shared, size_t index) {
    (void)job;
    const struct file_hashing *hashing = shared;
    struct bytes whole = hashing->file->content;
    struct bytes block =
        bytes_of(whole.data + index * BLOCK_SIZE, MIN(BLOCK_SIZE, whole.size - index * BLOCK_SIZE));
    hashing->blocks[index] = fingerprint_of(block);
    input_file_evict(hashing->file, block, NULL);
}

bool fingerprint_file(struct job *job, const char *path, struct fingerprint *print) {
    struct input_file *file = input_file_open(job, path);
    if (!file)
        return false;
    size_t count = divide_up(file->content.size, BLOCK_SIZE);
    struct file_hashing hashing = {file, ARENA_ARRAY(job->arena, struct fingerprint, count)};
    job_for_each(job, count, hash_block, &hashing);
    *print = fingerprint_of(bytes_of(hashing.blocks, count * sizeof *hashing.blocks));
    input_file_close(file);
    return true;
}

struct fingerprint seal_of(struct fingerprint key, struct bytes content) {
    fingerprint_add(&key, content);
    return key;
}

struct bytes seal(struct arena *arena, struct fingerprint key, struct bytes content) {
    struct buffer sealed = {.arena = arena};
    struct fingerprint hash = seal_of(key, content);
    buffer_reserve(&sealed, content.size + sizeof key);
    buffer_append(&sealed, content.data, content.size);
    buffer_append(&sealed, &hash, sizeof hash);
    return buffer_bytes(&sealed);
}

bool unseal(struct fingerprint key, struct bytes sealed, struct bytes *content) {
    if (sealed.size < sizeof key)
        return false;
    *content = bytes_of(sealed.data, sealed.size - sizeof key);
    struct fingerprint hash = seal_of(key, *content);
    return memcmp(sealed.data + content->size, &hash, sizeof hash) == 0;
}
