/* The modules as one program: what each reference leads to, what is live, and what each value is
 * called once it may be in another piece than its users. */
#ifndef LTO_PLAN_PROGRAM_H
#define LTO_PLAN_PROGRAM_H

#include "lto/modules/modules.h"

/* What a reference leads to if no module has the prevailing definition. */
#define OUTSIDE UINT32_MAX

/* A function, variable or alias of one module, be it defined there or only declared. */
struct entity {
    const struct summary_value *value;
    const struct lto_module *module;
    const struct symbol *symbol; /* NULL if it is local */
    const char *name;            /* in the link, if it is live */
    uint32_t target;             /* the entity that a reference to this one leads to, or OUTSIDE */
    bool prevails;
    bool live;
    bool root; /* it is kept whatever refers to it, and code that we do not see may use it */
    bool exported;
    bool seen_by_object; /* an ELF object names it */
    bool named_by_assembly;
    bool address_taken; /* by more than a direct call */
    bool may_be_written;
    bool always_inlined; /* it asks for that, or a call in any module does */
    bool in_data;        /* a variable's initializer holds its address */
};

struct program {
    const struct lto_modules *modules;
    struct entity *entities;
    uint32_t count;
    uint32_t *first_entity;                             /* by module, and then the count */
    VECTOR(const struct summary_structor *) *structors; /* by module: those that run */
    uint64_t module_flags;                              /* of any module */
    id_vector openmp_helpers; /* functions of the runtime that LLVM may add calls of */
};

/* `roots` are symbols to keep, whatever refers to them. */
const struct program *read_program(struct job *job, const struct lto_modules *modules,
                                   const string_vector *roots);

static inline uint32_t module_index(const struct program *program, const struct entity *entity) {
    return (uint32_t)(entity->module - program->modules->items);
}

static inline const char *source_name(const struct entity *entity) {
    return summary_string(&entity->module->summary, entity->value->name);
}

/* The name that a symbol table has for a value. "\1" tells LLVM not to mangle it. */
static inline const char *linker_name(const struct entity *entity) {
    return source_name(entity) + (*source_name(entity) == '\1');
}

static inline bool has_flag(const struct entity *entity, uint32_t flags) {
    return entity->value->flags & flags;
}

static inline bool is_function(const struct entity *entity) {
    return entity->value->kind == VALUE_FUNCTION;
}

static inline bool is_live_function(const struct entity *entity) {
    return entity->live && is_function(entity);
}

/* The size of a common symbol is settled with the objects, so each module defines its own. */
static inline bool is_common(const struct entity *entity) {
    return entity->symbol && entity->symbol->kind == SYMBOL_COMMON;
}

/* Whether its initial value is the only one that it ever has. */
static inline bool is_read_only(const struct entity *variable) {
    return variable->value->kind == VALUE_VARIABLE &&
           !has_flag(variable, VALUE_SET_BY_HOST | VALUE_LDS) &&
           (has_flag(variable, VALUE_CONSTANT) ||
            !(variable->may_be_written || variable->root || has_flag(variable, VALUE_ONLY_A_COPY)));
}

struct entity_reference {
    uint32_t named;  /* the entity of the user's own module */
    uint32_t target; /* or OUTSIDE */
    uint32_t calls;
    bool takes_address;
};

/* `index` is below the user's `value->reference_count`. */
struct entity_reference reference_of(const struct program *program, const struct entity *user,
                                     uint32_t index);

/* The definition that a reference leads to, or else the declaration that it names. */
static inline uint32_t referent(struct entity_reference reference) {
    return reference.target == OUTSIDE ? reference.named : reference.target;
}

#endif
