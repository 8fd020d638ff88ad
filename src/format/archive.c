#include "format/archive.h"

#include <ar.h>
#include <inttypes.h>

enum { LONGEST_MEMBER_NAME = 4096 };

struct entry {
    struct bytes field; /* the name as the header has it, without padding */
    struct archive_member member;
    uint64_t next;
};

static bool damaged(struct job *job, const struct archive *archive, uint64_t offset,
                    const char *cause) {
    return job_error(job, "%s: damaged archive: %s at offset %" PRIu64,
                     job_path(job, archive->path), cause, offset);
}

static struct bytes without_trailing(struct bytes text, uint8_t padding) {
    while (text.size && text.data[text.size - 1] == padding)
        text.size--;
    return text;
}

static struct bytes after(struct bytes text, size_t count) {
    return bytes_of(text.data + count, text.size - count);
}

/* No field has more than 16 digits, so the number cannot overflow. */
static bool read_decimal(struct bytes field, uint64_t *number) {
    field = without_trailing(field, ' ');
    *number = 0;
    for (size_t i = 0; i < field.size; i++) {
        if (field.data[i] < '0' || field.data[i] > '9')
            return false;
        *number = *number * 10 + (uint64_t)(field.data[i] - '0');
    }
    return field.size > 0;
}

static bool is_named(const struct entry *entry, const char *name) {
    return bytes_equal(entry->field, bytes_of_string(name));
}

static bool is_gnu_table(const struct entry *entry) {
    return is_named(entry, "/") || is_named(entry, "//") || is_named(entry, "/SYM64/");
}

/* "#1/N" is BSD's name in the first N bytes of the content; "/N" is GNU's, in the name table. */
static bool resolve_name(const struct archive *archive, struct entry *entry) {
    struct archive_member *member = &entry->member;
    uint64_t number;
    if (bytes_start_with(entry->field, "#1/") && read_decimal(after(entry->field, 3), &number)) {
        if (number > LONGEST_MEMBER_NAME || !bytes_slice(member->content, 0, number, &member->name))
            return false;
        member->name = without_trailing(member->name, '\0');
        member->content = number ? after(member->content, number) : member->content;
    } else if (bytes_start_with(entry->field, "/") &&
               read_decimal(after(entry->field, 1), &number)) {
        if (number >= archive->long_names.size)
            return false;
        struct bytes rest = after(archive->long_names, number);
        const uint8_t *end = memchr(rest.data, '\n', MIN(rest.size, LONGEST_MEMBER_NAME));
        if (!end)
            return false;
        member->name = without_trailing(bytes_of(rest.data, (size_t)(end - rest.data)), '/');
    } else {
        member->name = without_trailing(entry->field, '/');
    }
    return true;
}

static bool read_entry(struct job *job, const struct archive *archive, uint64_t offset,
                       struct entry *entry) {
    struct ar_hdr header;
    uint64_t size;
    if (!range_fits(offset, sizeof header, archive->content.size))
        return damaged(job, archive, offset, "a header is cut short");
    memcpy(&header, archive->content.data + offset, sizeof header);
    if (memcmp(header.ar_fmag, ARFMAG, sizeof header.ar_fmag) != 0 ||
        !read_decimal(bytes_of(header.ar_size, sizeof header.ar_size), &size))
        return damaged(job, archive, offset, "a header is malformed");
    struct bytes field = bytes_of(archive->content.data + offset, sizeof header.ar_name);
    *entry = (struct entry){.field = without_trailing(field, ' '), .member.offset = offset};
    if (archive->thin && !is_gnu_table(entry))
        size = 0;
    if (!bytes_slice(archive->content, offset + sizeof header, size, &entry->member.content))
        return damaged(job, archive, offset, "a member is cut short");
    entry->next = align_up(offset + sizeof header + size, 2);
    return resolve_name(archive, entry) || damaged(job, archive, offset, "a name is malformed");
}

static uint64_t load_big_endian(const uint8_t *at, size_t width) {
    return width == 4 ? __builtin_bswap32(load32(at)) : __builtin_bswap64(load64(at));
}

/* A count, that many member offsets, and that many names. */
static bool read_index(struct arena *arena, struct archive *archive, struct bytes index,
                       size_t width) {
    if (index.size < width || load_big_endian(index.data, width) >= index.size / width)
        return false;
    size_t count = load_big_endian(index.data, width);
    struct bytes names = after(index, (count + 1) * width);
    VECTOR_RESERVE(arena, &archive->symbols, count);
    for (size_t i = 1; i <= count; i++) {
        const char *name = (const char *)names.data;
        size_t length = strnlen(name, names.size);
        if (length == names.size)
            return false;
        struct archive_symbol symbol = {name, load_big_endian(index.data + i * width, width)};
        VECTOR_PUSH(arena, &archive->symbols, symbol);
        names = after(names, length + 1);
    }
    return true;
}

bool archive_read(struct job *job, const char *path, struct bytes content,
                  struct archive *archive) {
    *archive = (struct archive){.path = path,
                                .content = content,
                                .thin = bytes_start_with(content, "!<thin>\n"),
                                .first_member = SARMAG};
    while (archive->first_member < content.size) {
        struct entry entry;
        if (!read_entry(job, archive, archive->first_member, &entry))
            return false;
        if (is_named(&entry, "//")) {
            archive->long_names = entry.member.content;
        } else if (is_gnu_table(&entry)) {
            if (!read_index(job->arena, archive, entry.member.content,
                            is_named(&entry, "/") ? 4 : 8))
                return damaged(job, archive, entry.member.offset, "the index is malformed");
        } else if (!bytes_start_with(entry.member.name, "__.SYMDEF")) {
            break; /* BSD's index is passed over: such an archive is read as having none */
        }
        archive->first_member = entry.next;
    }
    return true;
}

bool archive_member_at(struct job *job, const struct archive *archive, uint64_t offset,
                       struct archive_member *member) {
    struct entry entry;
    if (!read_entry(job, archive, offset, &entry))
        return false;
    *member = entry.member;
    return true;
}

bool archive_list_members(struct job *job, const struct archive *archive,
                          archive_member_vector *members) {
    struct entry entry = {.next = archive->first_member};
    while (entry.next < archive->content.size) {
        if (!read_entry(job, archive, entry.next, &entry))
            return false;
        VECTOR_PUSH(job->arena, members, entry.member);
    }
    return true;
}

bool archive_load_member(struct job *job, const struct archive *archive,
                         struct archive_member *member) {
    if (!archive->thin || member->file)
        return true;
    const char *path = arena_copy(job->arena, member->name.data, member->name.size);
    if (path[0] != '/' && strchr(archive->path, '/'))
        path = arena_format(job->arena, "%s/%s", path_folder(job->arena, archive->path), path);
    if (!is_regular_file(path))
        return job_error(job, "%s: the thin archive's member %s is missing",
                         job_path(job, archive->path), job_path(job, path));
    member->file = input_file_open(job, path);
    if (member->file)
        member->content = member->file->content;
    return member->file != NULL;
}

const char *archive_member_label(struct arena *arena, const struct archive *archive,
                                 const struct archive_member *member) {
    /* By hand, since printf would be a twentieth of the link of a large archive. */
    size_t size = strnlen((const char *)member->name.data, member->name.size);
    char *label = ARENA_ARRAY(arena, char, strlen(archive->path) + size + sizeof "()");
    char *end = stpcpy(label, archive->path);
    *end++ = '(';
    end = mempcpy(end, member->name.data, size);
    *end = ')';
    return label;
}
