#include "wrapper/scan/listed_files.h"

#include "format/archive.h"
#include "format/file_kind.h"
#include "support/map.h"
#include "support/printable.h"
#include "wrapper/command/programs.h"
#include "wrapper/scan/linker_script.h"

#include <elf.h>
#include <errno.h>
#include <limits.h>
#include <unistd.h>

/* A file that is still to be read. */
struct request {
    struct script_item item;
    const char *script;             /* the script that names it; NULL for the command line */
    const struct host_input *input; /* the argument that leads to it */
};

struct walk {
    struct job *job;
    const struct host_line *line;
    struct listed_files *files;
    string_vector folders; /* of -L and SEARCH_DIR */
    struct map seen;
    const struct host_input *input; /* the current one */
    VECTOR(struct request) pending; /* a stack, since scripts name further scripts */
    VECTOR(struct request) placed;  /* the files that SECTIONS commands name */
};

static bool classify_elf(struct bytes content, enum host_file_kind *kind) {
    if (!elf_machine_of(content) || content.data[EI_CLASS] != ELFCLASS64)
        return false;
    unsigned type = load16(content.data + offsetof(Elf64_Ehdr, e_type));
    *kind = type == ET_DYN ? HOST_SHARED_OBJECT : HOST_OBJECT;
    return type == ET_DYN || type == ET_REL;
}

static bool classify(struct bytes content, enum host_file_kind *kind) {
    switch (file_kind_of(content)) {
    case FILE_ELF:
        return classify_elf(content, kind);
    case FILE_BITCODE:
        *kind = HOST_OBJECT;
        return true;
    case FILE_OFFLOAD_BINARY:
        *kind = HOST_OFFLOAD_BINARY;
        return true;
    case FILE_BUNDLE:
        *kind = HOST_BUNDLE;
        return true;
    default:
        return false;
    }
}

/* Only its suffix tells an input from a script, or from the value of an option that we do not know.
 */
static bool is_named_like_code(struct bytes name) {
    static const char *const SUFFIXES[] = {".o", ".obj", ".a", ".bc", ".bin", ".out"};
    const uint8_t *dot = name.size ? memrchr(name.data, '.', name.size) : NULL;
    for (size_t i = 0; dot && i < COUNT_OF(SUFFIXES); i++)
        if (bytes_equal(bytes_of(dot, (size_t)(name.data + name.size - dot)),
                        bytes_of_string(SUFFIXES[i])))
            return true;
    return false;
}

/* Host linkers take an empty file for an empty script, so its kernels would vanish in silence. */
static void refuse_empty(struct job *job, const char *name) {
    job_report(job, OBJLINK_ERROR, "%s is empty, as after a crash or a full disk; build it again",
               printable_name(job->arena, name));
}

/* A file of any other kind is the host linker's concern. */
static void add_file(struct walk *walk, const char *name, struct bytes content,
                     const char *archive) {
    struct host_input_mode mode = walk->input->mode;
    struct listed_file file = {name, .content = content, .input = walk->input, .archive = archive};
    if (!classify(content, &file.kind))
        return;
    file.lazy = (archive || mode.lazy) && !mode.whole_archive && file.kind != HOST_SHARED_OBJECT;
    VECTOR_PUSH(walk->job->arena, &walk->files->all, file);
}

static void add_members(struct walk *walk, const struct input_file *file) {
    struct job *job = walk->job;
    struct archive archive;
    archive_member_vector members = {0};
    if (!archive_read(job, file->path, file->content, &archive) ||
        !archive_list_members(job, &archive, &members))
        return;
    for (size_t i = 0; i < members.count; i++) {
        struct archive_member *member = &members.items[i];
        if (!archive_load_member(job, &archive, member))
            return;
        if (member->file)
            VECTOR_PUSH(job->arena, &walk->files->stamps, stamp_file(member->file->path));
        const char *label = archive_member_label(job->arena, &archive, member);
        if (member->content.size == 0 && is_named_like_code(member->name))
            refuse_empty(job, label);
        add_file(walk, label, member->content, file->path);
    }
}

static void push_script_items(struct walk *walk, const struct input_file *file) {
    script_item_vector items = linker_script_read(walk->job->arena, file->content);
    while (items.count) {
        struct request request = {items.items[--items.count], file->path, walk->input};
        VECTOR_PUSH(walk->job->arena, &walk->pending, request);
    }
}

/* A library is often named several times, and has nothing new to offer the second time unless the
 * mode differs. This also ends a cycle of scripts. */
static bool seen_before(struct walk *walk, const char *path) {
    struct arena *arena = walk->job->arena;
    struct host_input_mode mode = walk->input->mode;
    char resolved[PATH_MAX];
    const char *key = arena_format(arena, "%d %d %s", mode.whole_archive, mode.is_static,
                                   realpath(path, resolved) ? resolved : path);
    return !map_add(arena, &walk->seen, bytes_of_string(key));
}

static void read_file(struct walk *walk, const char *path) {
    struct file_stamp stamp = stamp_file(path);
    const struct input_file *file = input_file_open(walk->job, path);
    if (!file)
        return;
    enum file_kind kind = file_kind_of(file->content);
    if ((kind == FILE_ARCHIVE || kind == FILE_UNKNOWN) && seen_before(walk, path))
        return;
    enum host_file_kind host_kind = HOST_OBJECT;
    classify(file->content, &host_kind);
    if (kind != FILE_UNKNOWN && kind != FILE_EMPTY && host_kind != HOST_SHARED_OBJECT)
        VECTOR_PUSH(walk->job->arena, &walk->files->stamps, stamp);
    if (kind == FILE_EMPTY && is_named_like_code(bytes_of_string(path)))
        refuse_empty(walk->job, path);
    else if (kind == FILE_ARCHIVE)
        add_members(walk, file);
    else if (kind == FILE_UNKNOWN)
        push_script_items(walk, file);
    else
        add_file(walk, path, file->content, NULL);
}

static const char *file_in(const struct walk *walk, const char *folder, const char *prefix,
                           const char *name, const char *suffix) {
    const char *path = arena_format(walk->job->arena, "%s/%s%s%s", folder, prefix, name, suffix);
    return is_regular_file(path) ? path : NULL;
}

static const char *find_in_folders(const struct walk *walk, const char *name) {
    const char *path = NULL;
    for (size_t i = 0; i < walk->folders.count && !path; i++)
        path = file_in(walk, walk->folders.items[i], "", name, "");
    return path;
}

static const char *find_library(const struct walk *walk, const char *name) {
    if (*name == ':')
        return find_in_folders(walk, name + 1);
    bool may_be_shared = !walk->input->mode.is_static && !walk->line->relocatable;
    const char *path = NULL;
    for (size_t i = 0; i < walk->folders.count && !path; i++) {
        path = may_be_shared ? file_in(walk, walk->folders.items[i], "lib", name, ".so") : NULL;
        path = path ? path : file_in(walk, walk->folders.items[i], "lib", name, ".a");
    }
    return path;
}

static bool is_in_sysroot(const struct walk *walk, const char *path) {
    char sysroot[PATH_MAX];
    char resolved[PATH_MAX];
    return realpath(walk->line->sysroot, sysroot) && realpath(path, resolved) &&
           starts_with(resolved, sysroot) && resolved[strlen(sysroot)] == '/';
}

/* The rules are those of GNU ld's manual, under "Commands Dealing with Files". */
static const char *find_file_of_script(const struct walk *walk, const char *script,
                                       const char *name) {
    struct arena *arena = walk->job->arena;
    if (*name == '/')
        return is_in_sysroot(walk, script) ? file_in(walk, walk->line->sysroot, "", name + 1, "")
                                           : name;
    const char *path = host_line_in_sysroot(arena, walk->line, name);
    if (path != name)
        return path;
    path = file_in(walk, path_folder(arena, script), "", name, "");
    return path ? path : is_regular_file(name) ? name : find_in_folders(walk, name);
}

static const char *find_file(const struct walk *walk, struct request request) {
    const char *name = request.item.name;
    if (request.item.kind == SCRIPT_LIBRARY) {
        const char *path = find_library(walk, name);
        if (!path && !request.script)
            job_error(walk->job, "unable to find library -l%s; name its folder with -L", name);
        return path;
    }
    if (request.script)
        return find_file_of_script(walk, request.script, name);
    bool is_searched_for = walk->input->form == INPUT_BY_SCRIPT && !is_regular_file(name);
    return is_searched_for ? find_in_folders(walk, name) : name;
}

static void serve(struct walk *walk, struct request request) {
    struct arena *arena = walk->job->arena;
    if (request.item.kind == SCRIPT_FOLDER) {
        VECTOR_PUSH(arena, &walk->folders,
                    host_line_in_sysroot(arena, walk->line, request.item.name));
    } else if (request.item.kind == SCRIPT_SYMBOL) {
        VECTOR_PUSH(arena, &walk->files->needed_symbols, request.item.name);
    } else if (request.item.kind == SCRIPT_SECTIONS_FILE) {
        VECTOR_PUSH(arena, &walk->placed, request);
    } else {
        const char *path = find_file(walk, request);
        /* A word that names no file may be the value of an option that we do not know. */
        if (path && is_regular_file(path))
            read_file(walk, path);
    }
}

static bool is_new_file(struct arena *arena, struct map *known, const char *path) {
    char resolved[PATH_MAX];
    return realpath(path, resolved) &&
           map_add(arena, known, bytes_of_string(arena_format(arena, "%s", resolved)));
}

/* GNU ld loads an object that SECTIONS names if no input has that name. For the other linkers the
 * name is only a pattern. */
static void add_placed_files(struct walk *walk) {
    struct arena *arena = walk->job->arena;
    struct map known = {0};
    for (size_t i = 0; i < walk->files->all.count; i++)
        if (!walk->files->all.items[i].archive)
            is_new_file(arena, &known, walk->files->all.items[i].name);
    for (size_t i = 0; i < walk->placed.count; i++) {
        const char *name = walk->placed.items[i].item.name;
        const char *path = is_regular_file(name) ? name : find_in_folders(walk, name);
        walk->input = walk->placed.items[i].input;
        if (path && is_new_file(arena, &known, path))
            read_file(walk, path);
    }
}

static bool loads_placed_files(const struct wrapper_options *options) {
    const char *linker = options->linker_path;
    return !options->fatbin_only && !linker_is(linker, "lld") && !linker_is(linker, "mold") &&
           !linker_is(linker, "gold");
}

/* Usually the host linker reports a missing file. If none runs, the bundle would silently lack that
 * file's kernels. */
static void check_inputs_exist(struct job *job, const struct host_line *line) {
    for (size_t i = 0; i < line->inputs.count; i++) {
        const struct host_input *input = &line->inputs.items[i];
        if (input->form == INPUT_BY_PATH && is_named_like_code(bytes_of_string(input->name)) &&
            access(input->name, R_OK) != 0)
            job_cannot(job, "open", input->name, errno);
    }
}

const struct listed_files *list_files(struct job *job, const struct wrapper *wrapper) {
    const struct host_line *line = &wrapper->host;
    struct listed_files *files = ARENA_NEW(job->arena, struct listed_files);
    if (wrapper->options.fatbin_only)
        check_inputs_exist(job, line);
    if (!job_ok(job))
        return NULL;
    struct walk walk = {.job = job, .line = line, .files = files};
    strings_append(job->arena, &walk.folders, line->library_folders);
    strings_append(job->arena, &files->needed_symbols, line->needed_symbols);
    for (size_t i = 0; i < line->inputs.count; i++) {
        walk.input = &line->inputs.items[i];
        if (walk.input->mode.raw_data)
            continue;
        bool is_library = walk.input->form == INPUT_BY_LIBRARY;
        serve(&walk, (struct request){{is_library ? SCRIPT_LIBRARY : SCRIPT_FILE, walk.input->name},
                                      .input = walk.input});
        while (walk.pending.count)
            serve(&walk, walk.pending.items[--walk.pending.count]);
    }
    if (walk.placed.count && loads_placed_files(&wrapper->options))
        add_placed_files(&walk);
    return files;
}
