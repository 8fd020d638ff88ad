/* The third phase reads what each function needs, calls and refers to. The result is the reference
 * graph, which garbage collection, the propagation of resources and the reach of LDS all walk.
 *
 * A function is a place in a section, not a name. An indirect call leads to one node for its type
 * id, so the graph is never larger than the records and the relocations. */
#ifndef AMDGPU_FACTS_FACTS_H
#define AMDGPU_FACTS_FACTS_H

#include "amdgpu/abi/descriptor.h"
#include "amdgpu/abi/wave_mode.h"
#include "amdgpu/facts/usage.h"
#include "resolve/resolution.h"

typedef uint32_t node_id; /* 0 is no node */

/* Where a fact is known from. */
enum fact_origin { ORIGIN_NONE, ORIGIN_RECORD, ORIGIN_RELOCATION, ORIGIN_MACHINE_CODE };

enum edge_kind {
    /* These pass the target's needs on to the source. */
    EDGE_CALL,
    EDGE_POSSIBLE_CALL, /* code forms a function's address, and no record says what for */
    EDGE_INDIRECT_CALL, /* to a type id */
    EDGE_TARGET,        /* from a type id, in the call graph */
    EDGE_LDS,
    EDGE_LDS_TABLE, /* to data that may hold the address of an LDS variable */

    /* These only keep the target alive. */
    EDGE_ADDRESS, /* of a function, for an indirect call */
    EDGE_REFERENCE,
};

struct edge {
    node_id target;
    uint8_t kind;   /* enum edge_kind */
    uint8_t origin; /* enum fact_origin */
};

typedef VECTOR(struct edge) edge_vector;

enum node_kind { NODE_CODE, NODE_TYPE_ID, NODE_DATA, NODE_LDS };

struct node {
    const struct edge *edges; /* those that pass needs on come first */
    uint32_t edge_count;
    uint32_t usage_edge_count;
    struct usage own;
    node_id id;
    uint8_t kind;   /* enum node_kind */
    uint8_t origin; /* of `own` */
    bool is_kernel : 1;
    bool has_type_id : 1;      /* some record says that its address is taken */
    bool has_true_type_id : 1; /* and one such id cannot be a declaration's placeholder */
    uint32_t offset;
    uint32_t size;
    const struct section *section; /* NULL unless it is a part of one */
    const struct object *object;
    const char *name; /* a symbol, a section or a type id; NULL for code that has none */
};

/* A kernel as it was compiled. */
struct kernel {
    const char *name; /* the symbol, without ".kd" */
    const struct object *object;
    const struct symbol *symbol; /* NAME.kd */
    const struct section *code;
    uint64_t code_offset;
    const struct kernel_entry *entry; /* NULL where hand-written code has no metadata */
    struct descriptor descriptor;
    struct wave_mode mode;
    node_id node;
};

typedef VECTOR(const struct kernel *) kernel_vector;

struct section_facts {
    node_id node;           /* of data, all of it; of code, whatever is in no function */
    node_id first_function; /* the others follow, by offset */
    uint32_t function_count;
    bool only_names_functions; /* each relocation is the distance to the symbol of a function */
};

struct descriptor_place {
    const struct section *section;
    uint64_t offset;
    bool prevails;
};

/* A record that gives a function a type id. The function may be undefined, or no code at all. */
struct typed_address {
    node_id type_id;
    node_id function;
    const struct symbol *symbol;
    node_id pattern; /* if the id is a placeholder, the true one fits this; 0 where any may */
};

/* The arrays of constructors and of destructors. */
enum function_array { INIT_ARRAY, FINI_ARRAY, FUNCTION_ARRAY_COUNT };

/* `source` takes the address of `function`, which no record gives a type id. */
struct untyped_address {
    node_id source;
    node_id function;
};

struct indirect_call {
    node_id caller;
    node_id type_id;
};

/* Where the records show signs of a cast, calls lead on to these nodes. Node N of the first
 * CAST_WIDTHS leads to the functions that no call matches, and that N words of arguments could run.
 */
enum { CAST_WIDTHS = 8, CAST_TO_ANY = CAST_WIDTHS, CAST_NODE_COUNT };

struct object_facts {
    VECTOR(struct indirect_call) indirect_calls;
    VECTOR(struct descriptor_place) descriptors; /* by section and offset */
    VECTOR(struct typed_address) typed;
    VECTOR(struct untyped_address) untyped;
    size_t kernel_count;
    bool passes_on[FUNCTION_ARRAY_COUNT]; /* refers to its bounds, where nothing calls through them
                                           */
};

struct node_range {
    node_id first;
    uint32_t count;
};

/* Which address-taken functions an indirect call reaches. */
enum indirect_calls {
    INDIRECT_CALLS_AUTO,    /* those of its type id, and others where a cast is likely */
    INDIRECT_CALLS_TYPE_ID, /* only the first */
    INDIRECT_CALLS_ALL,
};

struct facts {
    const struct resolution *resolution;
    enum indirect_calls indirect_calls;
    VECTOR(struct node) nodes;
    kernel_vector kernels;
    struct node_range functions;
    struct node_range lds_variables;     /* in the order of the resolution's */
    struct node_range type_ids;          /* the last stands for any type */
    struct node_range recorded_type_ids; /* the first of those */
    struct node_range type_patterns; /* the next: "i*" stands for each id that starts with "i" */
    struct node_range casts;         /* the next; none unless the calls are INDIRECT_CALLS_AUTO */
    node_id array_entries[FUNCTION_ARRAY_COUNT]; /* the rest; 0 if nothing refers to the bounds */
    node_id cast_call; /* the one of the recorded ids that is TYPE_ID_OF_CAST_CALL; or 0 */
    struct object_facts *objects;
    struct section_facts *sections;
    node_id *node_of_symbol; /* the function that starts at it, its data, or its LDS */
    bool has_lds_tables;     /* some data holds the address of an LDS variable */
};

/* With `imports`, an undefined symbol may be left to the loader. NULL after an error. */
const struct facts *read_facts(struct job *job, const struct resolution *resolution, bool imports,
                               enum indirect_calls indirect_calls);

static inline bool range_has(struct node_range range, node_id id) {
    return id - range.first < range.count;
}

static inline const struct node *node_at(const struct facts *facts, node_id id) {
    return &facts->nodes.items[id];
}

static inline bool node_has_records(const struct node *node) {
    return node->origin == ORIGIN_RECORD;
}

/* The function that starts at the symbol of a relocation, or 0. */
static inline node_id function_named_by(const struct facts *facts, const struct object *object,
                                        const elf_relocation *relocation) {
    node_id id = facts->node_of_symbol[relocation_symbol_id(object, relocation)];
    return range_has(facts->functions, id) ? id : 0;
}

/* The function that holds `offset` of a section, or 0. */
node_id function_at(const struct facts *facts, const struct section *section, uint64_t offset);

/* The node for the code at the symbol of a relocation plus `addend`; 0 if that is no code of this
 * link. */
node_id code_at(const struct facts *facts, const struct object *object,
                const elf_relocation *relocation, int64_t addend);

/* "a.o, in function 'f'", or "a.o:(.data+0x8)". */
const char *describe_place(const struct job *job, const struct facts *facts,
                           const struct section *section, uint64_t offset);

/* "kernel 'run(int*)' in a.o" */
const char *kernel_label(const struct job *job, const struct kernel *kernel);

/* How many 32-bit words the parameters of a type id have. It does not show where a wide result
 * ends.
 */
struct word_range {
    uint32_t least;
    uint32_t most;
};

struct word_range parameter_words(const char *type_id);

/* ".init_array" or ".fini_array", for the two kernels that the runtime starts itself; else NULL. */
const char *array_run_by(const struct kernel *kernel);

/* The array that a section is part of, or FUNCTION_ARRAY_COUNT. */
static inline enum function_array function_array_of(const struct section *section) {
    if (starts_with(section->header->name, ".init_array"))
        return INIT_ARRAY;
    return starts_with(section->header->name, ".fini_array") ? FINI_ARRAY : FUNCTION_ARRAY_COUNT;
}

enum lds_space { SPACE_LDS, SPACE_BARRIERS, LDS_SPACE_COUNT };

static inline enum lds_space lds_space_of(const struct symbol *variable) {
    return starts_with(variable->name, AMDGPU_BARRIER_PREFIX) ? SPACE_BARRIERS : SPACE_LDS;
}

#endif
