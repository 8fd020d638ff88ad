#include "lto/protocol/summary.h"

#include "lto/protocol/arrays.h"

const char *const STRUCTOR_LISTS[] = {"llvm.global_ctors", "llvm.global_dtors"};

struct bytes summary_write(struct arena *arena, const struct module_summary *summary) {
    struct buffer message = {.arena = arena};
    put_number(&message, summary->flags);
    put_number(&message, summary->release);
    put_number(&message, summary->code_object_version);
    put_strings(&message, &summary->inputs);
    put_strings(&message, &summary->assembly_words);
    put_bytes(&message, summary->strings);
    PUT_VECTOR(&message, &summary->values);
    PUT_VECTOR(&message, &summary->references);
    PUT_VECTOR(&message, &summary->structors);
    return buffer_bytes(&message);
}

bool summary_read(struct arena *arena, struct bytes message, struct module_summary *summary) {
    struct message_reader reader = {.rest = message};
    summary->flags = take_number(&reader);
    summary->release = take_number(&reader);
    summary->code_object_version = take_number(&reader);
    summary->inputs = take_strings(&reader, arena);
    summary->assembly_words = take_strings(&reader, arena);
    summary->strings = take_bytes(&reader);
    TAKE_VECTOR(&reader, &summary->values);
    TAKE_VECTOR(&reader, &summary->references);
    TAKE_VECTOR(&reader, &summary->structors);
    return !reader.damaged;
}
