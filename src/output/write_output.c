/* The output is written in blocks. Each is put together in a buffer that stays in the cache, and
 * goes to the file from there; so the image is never whole in memory, and a full disk is an error
 * code. */
#include "output/write_output.h"

#include "input/eviction.h"
#include "output/build_id.h"
#include "output/steps.h"

/* A small block needs few fresh pages, a large one few system calls. */
enum { SMALLEST_BLOCK = 128 << 10, LARGEST_BLOCK = 512 << 10, BLOCKS_WANTED = 64 };

/* The page cache takes aligned writes in large folios, which are a third cheaper to fill and to
 * free. So a task writes a stripe of blocks, and keeps the odd end of each for the next. */
enum { WRITE_ALIGNMENT = 128 << 10, STRIPES_PER_THREAD = 4, MOST_BLOCKS_PER_STRIPE = 8 };

struct writer {
    const struct layout *layout;
    struct output_file *file;
    size_t block_size;     /* the least; a block ends with a whole part */
    VECTOR(size_t) starts; /* the first part of each block, and then the number of parts */
    size_t blocks_per_stripe;
    atomic_uint writing;    /* how many threads are in a write */
    struct digest *digests; /* by block */
};

/* Whether its writer leaves no byte as it was, so that the bytes need not be zeroed first. */
static bool is_copied_whole(const struct layout *layout, const struct chunk *chunk) {
    return chunk->write == write_input_section && !layout->inputs[chunk->input->id].gaps &&
           chunk->header->content.size == chunk->size;
}

/* `room` is the chunk's size and the padding after it. */
static void write_chunk(struct job *job, const struct layout *layout, const struct chunk *chunk,
                        uint8_t *out, uint64_t room) {
    uint64_t copied = is_copied_whole(layout, chunk) ? chunk->size : 0;
    memset(out + copied, 0, room - copied);
    if (chunk->write)
        chunk->write(job, layout, chunk, out);
    else if (chunk->header->content.size)
        memcpy(out, chunk->header->content.data, chunk->header->content.size);
}

static uint64_t offset_of(const struct layout *layout, const struct placed_chunk *part) {
    return part < layout->parts.items + layout->parts.count ? part->offset : layout->size;
}

static const struct object *object_of(const struct placed_chunk *part) {
    return part->chunk->input ? part->chunk->input->object : NULL;
}

static void evict_inputs(const struct job *job, const struct placed_chunk *part,
                         const struct placed_chunk *end) {
    while (part < end) {
        const struct placed_chunk *first = part;
        while (part < end && object_of(part) == object_of(first))
            part++;
        if (object_of(first))
            evict_written(job, first->chunk->input, part[-1].chunk->input);
    }
}

static const struct placed_chunk *start_of(const struct writer *writer, size_t block) {
    return &writer->layout->parts.items[writer->starts.items[block]];
}

static void append_block(struct job *job, const struct writer *writer, size_t block,
                         struct buffer *held) {
    const struct layout *layout = writer->layout;
    const struct placed_chunk *first = start_of(writer, block);
    const struct placed_chunk *end = start_of(writer, block + 1);
    uint64_t size = offset_of(layout, end) - first->offset;
    uint8_t *out = buffer_reserve(held, size);
    for (const struct placed_chunk *part = first; part < end; part++)
        write_chunk(job, layout, part->chunk, out + (part->offset - first->offset),
                    offset_of(layout, part + 1) - part->offset);
    held->size += size;
    evict_inputs(job, first, end);
    if (writer->digests)
        writer->digests[block] = build_id_digest(layout->options->build_id, bytes_of(out, size));
}

/* Writes what is held, which ends at `end` in the file, but for its last `kept` bytes. */
static void flush(struct job *job, struct writer *writer, struct buffer *held, uint64_t end,
                  size_t kept) {
    if (kept >= held->size)
        return;
    writer->writing++;
    output_file_write(job, writer->file, end - held->size, bytes_of(held->data, held->size - kept));
    writer->writing--;
    memmove(held->data, held->data + held->size - kept, kept);
    held->size = kept;
}

/* A file takes one write at a time. Rather than wait for its turn, a thread fills another block. */
static void write_stripe(struct job *job, void *shared, size_t stripe) {
    struct writer *writer = shared;
    size_t first = stripe * writer->blocks_per_stripe;
    size_t last = MIN(first + writer->blocks_per_stripe, writer->starts.count - 1) - 1;
    struct buffer *held = &job->scratch;
    buffer_reserve(held, 3 * writer->block_size); /* so that it seldom grows */
    for (size_t block = first; block <= last; block++) {
        append_block(job, writer, block, held);
        uint64_t end = offset_of(writer->layout, start_of(writer, block + 1));
        if (block == last || !writer->writing || held->size >= 2 * writer->block_size)
            flush(job, writer, held, end, block == last ? 0 : end % WRITE_ALIGNMENT);
    }
}

static size_t divide_into_blocks(struct arena *arena, struct writer *writer) {
    const struct layout *layout = writer->layout;
    writer->block_size = MIN(MAX(layout->size / BLOCKS_WANTED, SMALLEST_BLOCK), LARGEST_BLOCK);
    uint64_t next = 0;
    for (size_t i = 0; i < layout->parts.count; i++) {
        if (layout->parts.items[i].offset < next)
            continue;
        VECTOR_PUSH(arena, &writer->starts, i);
        next = layout->parts.items[i].offset + writer->block_size;
    }
    VECTOR_PUSH(arena, &writer->starts, layout->parts.count);
    return writer->starts.count - 1;
}

static void write_build_id(struct job *job, const struct writer *writer, size_t blocks) {
    struct digest id = build_id_digest(writer->layout->options->build_id,
                                       bytes_of(writer->digests, blocks * sizeof *writer->digests));
    size_t size;
    uint64_t offset = build_id_offset(writer->layout, &size);
    output_file_write(job, writer->file, offset, bytes_of(id.bytes, size));
}

static void check_unchanged(struct job *job, void *shared, size_t index) {
    const struct input_file *file = ((const input_file_vector *)shared)->items[index];
    if (input_file_changed(file))
        job_error(job, "%s changed during the link", job_path(job, file->path));
}

bool check_inputs_unchanged(struct job *job, const input_file_vector *inputs) {
    return job_for_each(job, inputs->count, check_unchanged, (void *)inputs);
}

struct output_file *write_output(struct job *job, const struct layout *layout, bool to_memory) {
    enum output_mode mode = layout_is_relocatable(layout) ? OUTPUT_PLAIN : OUTPUT_EXECUTABLE;
    struct writer writer = {
        layout, .file = to_memory
                            ? output_file_in_memory(job->arena, layout->size)
                            : output_file_open(job, layout->options->path, layout->size, mode)};
    size_t blocks = divide_into_blocks(job->arena, &writer);
    if (layout->build_id && build_id_is_hash(layout->options->build_id))
        writer.digests = ARENA_ARRAY(job->arena, struct digest, blocks);
    writer.blocks_per_stripe =
        MIN(divide_up(blocks, (size_t)job_thread_count(job) * STRIPES_PER_THREAD),
            MOST_BLOCKS_PER_STRIPE);
    size_t stripes = divide_up(blocks, writer.blocks_per_stripe);
    if (writer.file && job_for_each(job, stripes, write_stripe, &writer) && writer.digests)
        write_build_id(job, &writer, blocks);
    return check_inputs_unchanged(job, &layout->resolution->files) ? writer.file : NULL;
}

struct release {
    struct output_file *output;
    input_file_vector inputs;
};

static void release_one(struct job *job, void *shared, size_t index) {
    struct release *release = shared;
    if (index == 0)
        output_file_commit(job, release->output);
    else
        input_files_close(&release->inputs);
}

/* Freeing the pages of the earlier output takes about as long as unmapping the inputs, so the two
 * run side by side. */
void commit_output(struct job *job, struct output_file *file, const input_file_vector *inputs) {
    struct release release = {.output = file};
    for (size_t i = 0; i < inputs->count; i++)
        VECTOR_PUSH(job->arena, &release.inputs, inputs->items[i]);
    job_for_each(job, 2, release_one, &release);
}
