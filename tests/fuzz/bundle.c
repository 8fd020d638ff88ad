/* Plain and compressed offload bundles. */
#include "harness/fuzz.h"

#include "offload/bundle.h"

bool fuzz_input(struct job *job, struct bytes input) {
    bundle_entry_vector entries = {0};
    if (!bundle_read(job, "input", input, &entries))
        return false;
    for (size_t i = 0; i < entries.count; i++) {
        fuzz_read(bytes_of_string(entries.items[i].id));
        fuzz_read(entries.items[i].content);
    }
    return true;
}
