/* The steps of read_facts, and what they hand to each other. */
#ifndef AMDGPU_FACTS_STEPS_H
#define AMDGPU_FACTS_STEPS_H

#include "amdgpu/facts/facts.h"
#include "input/records.h"

/* The records from one RECORD_FUNCTION to the next. */
struct record_scope {
    const struct section *section;
    uint64_t offset;
    struct record_cursor records;
};

struct found_function {
    const struct section *section;
    const char *name;
    uint32_t offset;
    uint32_t size;
    bool has_records;
};

struct type_id_record {
    const char *name;
    const elf_relocation *function; /* whose address is taken; NULL for a call */
    bool is_of_definition;          /* its scope describes the function's code too */
    bool is_doubtful;               /* it may be a placeholder */
    node_id pattern;
};

/* An edge that still lacks its target, since `callee` is no code of this link. */
struct unknown_call {
    size_t edge;
    const struct symbol *callee;
};

/* What is known of one object while the graph is being built. */
struct object_draft {
    VECTOR(struct kernel) kernels;
    VECTOR(struct record_scope) scopes;      /* by section and offset */
    VECTOR(struct found_function) functions; /* likewise */
    VECTOR(struct type_id_record) type_ids;
    size_t recorded_edges;
    uint32_t section_node_count;
    uint32_t mode_flags; /* those of RECORD_WGP_MODE and RECORD_WAVE32 that its compiler writes */
    bool has_lds_tables;
    bool has_cast_calls;
    node_id first_function;
    node_id first_section_node;
    struct node_range variables;
    edge_vector edges;
    VECTOR(struct unknown_call) unknown_calls;
};

struct facts_draft {
    struct facts *facts;
    struct object_draft *objects;
    struct map type_ids_by_name; /* to a node_id */
    bool imports;
};

/* kernels.c: pairs each descriptor with its code and its metadata entry. */
void find_kernels(struct job *job, struct facts_draft *draft, const struct object *object);
bool is_in_descriptor(const struct object_facts *object, const struct section *section,
                      uint64_t offset);

/* functions.c: finds where the functions are, and later writes the nodes of functions and sections.
 */
void locate_functions(struct arena *arena, struct facts_draft *draft, const struct object *object);
void write_nodes(struct facts_draft *draft, const struct object *object);

/* The code that a relocation in `section` leads to, or 0. */
node_id referenced_code(const struct facts *facts, const struct section *section,
                        const elf_relocation *relocation);

/* type_ids.c: names the nodes of the facts' `type_ids`, which start at `first`. */
string_vector list_type_ids(struct arena *arena, struct facts_draft *draft, node_id first);

/* The array whose start or end the linker marks with `section`, or FUNCTION_ARRAY_COUNT. */
static inline enum function_array array_bounded_by(const struct section *section) {
    return section->placement == PLACED_IN_ORDER ? FUNCTION_ARRAY_COUNT
                                                 : function_array_of(section);
}

/* static_lds.c: refuses a variable that may be static, if another object has its name. */
void check_static_lds(struct job *job, const struct facts_draft *draft,
                      const struct object *object);

/* wave_sizes.c: adds to the object's functions the flags of their wave size, or its likely one. */
void infer_wave_sizes(struct facts_draft *draft, const struct object *object);

/* references.c: gives the object's nodes their own usage and their edges. */
void read_references(struct arena *arena, struct facts_draft *draft, const struct object *object);

static inline bool section_has_node(const struct section *section) {
    return section_is_linked(section) && section_is_loaded(section) &&
           section->role != ROLE_EH_FRAME;
}

static inline bool section_holds_pointers(const struct section *section) {
    return section_has_node(section) && !section_is_code(section) && section->relocations.count;
}

/* For sorting places in one object. */
static inline int compare_places(const struct section *a, uint64_t a_offset,
                                 const struct section *b, uint64_t b_offset) {
    return a != b ? (a > b) - (a < b) : compare_numbers(a_offset, b_offset);
}

#endif
