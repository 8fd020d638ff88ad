/* Offload binaries. An image that is read can be written and read again. */
#include "harness/fuzz.h"

#include "offload/offload_binary.h"

static void check_round_trip(struct job *job, const struct offload_image *image) {
    uint64_t offset;
    offload_image_vector again = {0};
    FUZZ_CHECK(
        offload_binary_read(job, "copy", offload_binary_write(job->arena, image, &offset), &again));
    FUZZ_CHECK(again.count == 1 && bytes_equal(again.items[0].content, image->content));
    FUZZ_CHECK(strcmp(again.items[0].triple, image->triple) == 0);
    FUZZ_CHECK(strcmp(again.items[0].arch, image->arch) == 0);
}

bool fuzz_input(struct job *job, struct bytes input) {
    offload_image_vector images = {0};
    if (!offload_binary_read(job, "input", input, &images))
        return false;
    for (size_t i = 0; i < images.count; i++)
        check_round_trip(job, &images.items[i]);
    return true;
}
