/* Writes the definitions and the declarations of a piece. A declaration is made from the text of
 * the definition, so the two agree in their types and their calling convention. */
#include "lto/cut/cutter.h"
#include "lto/protocol/placeholder.h"

static void put_part(struct cutter *cutter, const struct step *step, struct span part) {
    put_filled(cutter, &cutter->text, step->source,
               span_text(listing_of(cutter, step->source), part));
}

static const char *linkage_of(const struct step *step, enum value_kind kind) {
    if (step->action == CUT_INTERNAL)
        return step->flags & STEP_MERGEABLE ? "private " : "internal ";
    if (step->action == CUT_IMPORT)
        return "available_externally ";
    if (step->action == CUT_DEFINE)
        return step->flags & STEP_COMMON ? "common " : "";
    return step->flags & STEP_WEAK ? "extern_weak " : kind == VALUE_VARIABLE ? "external " : "";
}

static void put_linkage(struct buffer *out, const struct step *step, enum value_kind kind) {
    buffer_puts(out, linkage_of(step, kind));
    if (step->action != CUT_INTERNAL)
        buffer_puts(out, step->flags & STEP_HIDDEN      ? "hidden "
                         : step->flags & STEP_PROTECTED ? "protected "
                                                        : "");
}

static void put_variable(struct cutter *cutter, uint32_t index) {
    const struct step *step = &cutter->recipe->steps.items[index];
    const struct listed_value *value = value_of(cutter, index);
    struct buffer *out = &cutter->text;
    put_step_name(cutter, out, index);
    buffer_puts(out, " = ");
    put_linkage(out, step, VALUE_VARIABLE);
    buffer_puts(out, step->flags & STEP_MERGEABLE ? "unnamed_addr " : "");
    put_part(cutter, step, value->head);
    buffer_puts(out, value->is_constant || (step->flags & STEP_CONSTANT) ? "constant " : "global ");
    put_part(cutter, step, value->type);
    if (step->action != CUT_DECLARE)
        put_part(cutter, step, value->body);
    else if (value->alignment)
        put_decimal(out, ", align ", value->alignment);
}

static void put_alias(struct cutter *cutter, uint32_t index) {
    const struct step *step = &cutter->recipe->steps.items[index];
    const struct listed_value *value = value_of(cutter, index);
    struct buffer *out = &cutter->text;
    put_step_name(cutter, out, index);
    buffer_puts(out, " = ");
    put_linkage(out, step, VALUE_ALIAS);
    put_part(cutter, step, value->head);
    buffer_puts(out, "alias ");
    put_part(cutter, step, value->type);
    buffer_printf(out, ", ptr addrspace(%u) ", value->address_space);
    put_aliasee(cutter, out, index);
}

/* Of two groups the later prevails, so the planner's attributes get a group of their own. */
static void put_function(struct cutter *cutter, uint32_t index) {
    const struct step *step = &cutter->recipe->steps.items[index];
    const struct listed_value *value = value_of(cutter, index);
    struct buffer *out = &cutter->text;
    bool is_defined = step->action != CUT_DECLARE;
    uint32_t group = is_defined ? value->attributes : value->promises;
    uint32_t planned = step->attributes ? cutter->counts[HOLE_GROUP]++ : 0;
    if (step->attributes)
        buffer_printf(out, "attributes #%u = { %s}\n", planned, step->attributes);
    buffer_puts(out, is_defined ? "define " : "declare ");
    put_linkage(out, step, VALUE_FUNCTION);
    put_part(cutter, step, value->head);
    put_step_name(cutter, out, index);
    put_part(cutter, step, value->type);
    if (value->address_space)
        buffer_printf(out, " addrspace(%u)", value->address_space);
    if (group != NO_FRAGMENT)
        put_decimal(out, " #", use_fragment(cutter, HOLE_GROUP, step->source, group));
    if (step->attributes)
        put_decimal(out, " #", planned);
    if (is_defined)
        put_part(cutter, step, value->body);
}

static void put_flat_pointer(struct cutter *cutter, struct buffer *out, uint32_t step) {
    uint32_t space = value_of(cutter, step)->address_space;
    buffer_puts(out, "ptr ");
    if (space)
        buffer_printf(out, "addrspacecast (ptr addrspace(%u) ", space);
    put_step_name(cutter, out, step);
    buffer_puts(out, space ? " to ptr)" : "");
}

/* An array of the steps that have `flag`. The section "llvm.metadata" keeps it out of the object.
 */
static void put_list(struct cutter *cutter, uint32_t flag, const char *start) {
    struct buffer items = {.arena = cutter->arena};
    uint32_t count = 0;
    for (uint32_t step = 0; step < cutter->recipe->steps.count; step++) {
        if (!(cutter->recipe->steps.items[step].flags & flag))
            continue;
        buffer_puts(&items, count++ ? ", " : "");
        put_flat_pointer(cutter, &items, step);
    }
    if (count)
        buffer_printf(&cutter->text, "%s [%u x ptr] [%s], section \"llvm.metadata\"\n", start,
                      count, buffer_string(&items));
}

static void put_structors(struct cutter *cutter, uint32_t list) {
    struct buffer items = {.arena = cutter->arena};
    uint32_t count = 0;
    for (size_t i = 0; i < cutter->recipe->structors.count; i++) {
        const struct structor_step *structor = &cutter->recipe->structors.items[i];
        if (structor->list != list)
            continue;
        buffer_printf(&items, "%s{ i32, ptr, ptr } { i32 %u, ", count++ ? ", " : "",
                      structor->priority);
        put_flat_pointer(cutter, &items, structor->step);
        buffer_puts(&items, ", ptr null }");
    }
    if (count)
        buffer_printf(&cutter->text,
                      "@%s = appending addrspace(1) global [%u x { i32, ptr, ptr }] [%s]\n",
                      STRUCTOR_LISTS[list], count, buffer_string(&items));
}

static void put_each(struct cutter *cutter, enum value_kind kind,
                     void (*put)(struct cutter *, uint32_t)) {
    for (uint32_t step = 0; step < cutter->recipe->steps.count; step++) {
        if (value_of(cutter, step)->kind != kind ||
            cutter->recipe->steps.items[step].action == CUT_EXPAND)
            continue;
        put(cutter, step);
        buffer_puts(&cutter->text, "\n");
    }
}

/* The address of a label must be taken before its function is defined. */
void put_values(struct cutter *cutter) {
    put_each(cutter, VALUE_VARIABLE, put_variable);
    put_each(cutter, VALUE_ALIAS, put_alias);
    put_each(cutter, VALUE_FUNCTION, put_function);
    put_list(cutter, STEP_RETAINED, "@llvm.used = appending addrspace(1) global");
    put_list(cutter, STEP_HELD, "@" PLACEHOLDER_PREFIX ".held = hidden addrspace(1) global");
    put_structors(cutter, CONSTRUCTORS);
    put_structors(cutter, DESTRUCTORS);
}
