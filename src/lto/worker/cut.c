/* TASK_CUT: puts a piece together from parts of modules.
 *
 * Each source is read lazily. The values of the piece get their final names and external linkage,
 * and all else becomes internal, so LLVM's linker reads and moves only what the recipe names. The
 * result holds nothing that depends on the rest of the sources, since its hash is the key of the
 * cache. */
#include "lto/protocol/protocol.h"
#include "lto/protocol/summary.h"
#include "lto/worker/ir.h"

/* What the recipe does not name. It may be linked for the sake of debug information, but no more.
 */
#define UNPLANNED "not in the piece"

struct step {
    enum cut_action action;
    const char *source_name;
    const char *name;
    uint64_t flags;
    const char *aliasee;
    string_vector attributes;
    struct bytes promises;
    LLVMValueRef value; /* these two while its source is being prepared */
    LLVMValueRef aliasee_value;
};

struct source {
    bool keeps_assembly;
    id_vector structors[STRUCTOR_LIST_COUNT];
    VECTOR(struct step) steps;
};

static struct source take_source(struct arena *arena, struct message_reader *recipe) {
    struct source source = {.keeps_assembly = take_number(recipe)};
    for (size_t list = 0; list < STRUCTOR_LIST_COUNT; list++)
        for (uint64_t count = take_number(recipe); count; count--)
            VECTOR_PUSH(arena, &source.structors[list], (uint32_t)take_number(recipe));
    for (uint64_t count = take_number(recipe); count; count--) {
        struct step step = {.action = (enum cut_action)take_number(recipe)};
        step.source_name = take_string(recipe);
        step.name = take_string(recipe);
        step.flags = take_number(recipe);
        step.aliasee = take_string(recipe);
        step.attributes = take_strings(recipe, arena);
        step.promises = take_bytes(recipe);
        VECTOR_PUSH(arena, &source.steps, step);
    }
    return source;
}

static void add_list(LLVMModuleRef module, const char *name, unsigned address_space,
                     const value_vector *items) {
    LLVMValueRef array = llvm.ConstArray2(llvm.TypeOf(items->items[0]), items->items, items->count);
    LLVMValueRef list =
        llvm.AddGlobalInAddressSpace(module, llvm.TypeOf(array), name, address_space);
    llvm.SetInitializer(list, array);
    llvm.SetLinkage(list, LLVMAppendingLinkage);
}

/* An item's owner has done its work once the planner has kept the item. */
static void keep_structors(struct arena *arena, LLVMModuleRef module, const char *name,
                           const id_vector *positions) {
    LLVMValueRef list = llvm.GetNamedGlobal(module, name);
    if (!list)
        return;
    value_vector kept = {0};
    for (size_t i = 0; i < positions->count; i++) {
        LLVMValueRef item =
            llvm.GetAggregateElement(llvm.GetInitializer(list), positions->items[i]);
        LLVMValueRef fields[] = {llvm.GetAggregateElement(item, 0),
                                 llvm.GetAggregateElement(item, 1),
                                 llvm.ConstNull(llvm.TypeOf(llvm.GetAggregateElement(item, 2)))};
        VECTOR_PUSH(arena, &kept,
                    llvm.ConstNamedStruct(llvm.TypeOf(item), fields, COUNT_OF(fields)));
    }
    unsigned address_space = llvm.GetPointerAddressSpace(llvm.TypeOf(list));
    llvm.DeleteGlobal(list);
    if (kept.count)
        add_list(module, name, address_space, &kept);
}

static void hide_definitions(const value_vector *values) {
    for (size_t i = 0; i < values->count; i++) {
        LLVMValueRef value = values->items[i];
        if (llvm.IsDeclaration(value))
            continue;
        if (llvm.IsAGlobalObject(value))
            llvm.SetComdat(value, NULL);
        llvm.SetLinkage(value, LLVMInternalLinkage);
        set_name(value, UNPLANNED);
    }
}

static void copy_attributes(struct arena *arena, LLVMValueRef from, LLVMValueRef to,
                            LLVMAttributeIndex index) {
    attribute_vector attributes = attributes_at(arena, from, index);
    for (size_t i = 0; i < attributes.count; i++)
        llvm.AddAttributeAtIndex(to, index, attributes.items[i]);
}

/* It keeps what the calling convention rests on, and nothing that was inferred from a body. */
static LLVMValueRef declare_like(struct arena *arena, LLVMModuleRef module, LLVMValueRef value,
                                 const char *name) {
    LLVMTypeRef type = llvm.GlobalGetValueType(value);
    if (llvm.GetTypeKind(type) != LLVMFunctionTypeKind) {
        LLVMValueRef variable = llvm.AddGlobalInAddressSpace(
            module, type, name, llvm.GetPointerAddressSpace(llvm.TypeOf(value)));
        llvm.SetThreadLocalMode(variable, llvm.GetThreadLocalMode(value));
        if (llvm.IsAGlobalVariable(value))
            llvm.SetAlignment(variable, llvm.GetAlignment(value));
        return variable;
    }
    LLVMValueRef function = llvm.AddFunction(module, name, type);
    while (llvm.IsAGlobalAlias(value))
        value = llvm.AliasGetAliasee(value);
    if (!llvm.IsAFunction(value) || llvm.GlobalGetValueType(value) != type)
        return function;
    llvm.SetFunctionCallConv(function, llvm.GetFunctionCallConv(value));
    for (unsigned index = 0; index <= llvm.CountParams(value); index++)
        copy_attributes(arena, value, function, index);
    LLVMAttributeRef convergent =
        llvm.GetEnumAttributeAtIndex(value, FUNCTION_INDEX, attribute_kind("convergent"));
    if (convergent)
        llvm.AddAttributeAtIndex(function, FUNCTION_INDEX, convergent);
    return function;
}

static void redirect(struct arena *arena, LLVMModuleRef module, const struct step *step) {
    LLVMValueRef target = find_value(module, step->name);
    target = target ? target : declare_like(arena, module, step->value, step->name);
    if (target != step->value)
        llvm.ReplaceAllUsesWith(step->value,
                                llvm.ConstPointerCast(target, llvm.TypeOf(step->value)));
}

/* These flags say how the module was written, and LLVM's linker refuses two that differ. */
static void clear_lto_flags(const struct task *task, LLVMModuleRef module) {
    enum { KEY = 1, VALUE };
    unsigned count = llvm.GetNamedMetadataNumOperands(module, "llvm.module.flags");
    LLVMValueRef *flags = ARENA_ARRAY(task->arena, LLVMValueRef, count);
    llvm.GetNamedMetadataOperands(module, "llvm.module.flags", flags);
    for (unsigned i = 0; i < count; i++) {
        unsigned size;
        const char *key = llvm.GetMDString(llvm.GetOperand(flags[i], KEY), &size);
        if (key && ends_with(arena_copy(task->arena, key, size), "LTOUnit"))
            llvm.ReplaceMDNodeOperandWith(
                flags[i], VALUE,
                llvm.ValueAsMetadata(llvm.ConstNull(llvm.Int32TypeInContext(task->context))));
    }
}

static bool prepare_source(const struct task *task, LLVMModuleRef module, struct source *source) {
    value_vector values = global_values(task->arena, module);
    name_values(task->arena, &values);
    value_vector definitions = {0};
    for (size_t i = 0; i < values.count; i++) {
        struct bytes name = name_of(values.items[i]);
        if (!bytes_equal(name, bytes_of_string(STRUCTOR_LISTS[CONSTRUCTORS])) &&
            !bytes_equal(name, bytes_of_string(STRUCTOR_LISTS[DESTRUCTORS])))
            VECTOR_PUSH(task->arena, &definitions, values.items[i]);
    }
    struct step *end = source->steps.items + source->steps.count;
    for (struct step *step = source->steps.items; step < end; step++) {
        step->value = find_value(module, step->source_name);
        step->aliasee_value = *step->aliasee ? find_value(module, step->aliasee) : NULL;
        if (!step->value)
            return job_error(task->job, "'%s' is not in the module", step->source_name);
    }
    hide_definitions(&definitions);
    for (const struct step *step = source->steps.items; step < end; step++)
        set_name(step->value, UNPLANNED);
    for (const struct step *step = source->steps.items; step < end; step++) {
        if (step->action != CUT_DECLARE) {
            llvm.SetLinkage(step->value, LLVMExternalLinkage);
            set_name(step->value, step->name);
        }
    }
    for (const struct step *step = source->steps.items; step < end; step++)
        if (step->action == CUT_DECLARE)
            redirect(task->arena, module, step);
    /* An alias stays with the body that it names, even if another definition has taken that name.
     */
    for (const struct step *step = source->steps.items; step < end; step++)
        if (step->aliasee_value)
            llvm.AliasSetAliasee(step->value, step->aliasee_value);
    for (size_t list = 0; list < STRUCTOR_LIST_COUNT; list++)
        keep_structors(task->arena, module, STRUCTOR_LISTS[list], &source->structors[list]);
    if (!source->keeps_assembly)
        llvm.SetModuleInlineAsm2(module, "", 0);
    clear_lto_flags(task, module);
    return true;
}

/* A declaration may have another type than the definition, where C has no prototype. */
static void add_promises(const struct task *task, LLVMValueRef function, struct bytes promises) {
    for (size_t at = 0; at < promises.size; at += sizeof(struct summary_promise)) {
        struct summary_promise promise;
        memcpy(&promise, promises.data + at, sizeof promise);
        if (promise.index == FUNCTION_INDEX ||
            (promise.index <= llvm.CountParams(function) &&
             llvm.GetTypeKind(llvm.TypeOf(llvm.GetParam(function, promise.index - 1))) ==
                 LLVMPointerTypeKind))
            llvm.AddAttributeAtIndex(
                function, promise.index,
                llvm.CreateEnumAttribute(task->context, promise.kind, promise.value));
    }
}

static void finish_value(const struct task *task, LLVMValueRef value, const struct step *step) {
    static const LLVMLinkage LINKAGES[] = {[CUT_DEFINE] = LLVMExternalLinkage,
                                           [CUT_INTERNAL] = LLVMInternalLinkage,
                                           [CUT_IMPORT] = LLVMAvailableExternallyLinkage,
                                           [CUT_DECLARE] = LLVMExternalLinkage};
    if (step->action == CUT_DECLARE && !llvm.IsDeclaration(value))
        return; /* another step has defined it */
    llvm.SetLinkage(value, step->flags & STEP_COMMON ? LLVMCommonLinkage
                           : step->flags & STEP_WEAK ? LLVMExternalWeakLinkage
                                                     : LINKAGES[step->action]);
    if (step->action != CUT_INTERNAL)
        llvm.SetVisibility(value, step->flags & STEP_HIDDEN      ? LLVMHiddenVisibility
                                  : step->flags & STEP_PROTECTED ? LLVMProtectedVisibility
                                                                 : LLVMDefaultVisibility);
    /* Code in other pieces may compare the address. */
    if (step->action == CUT_DEFINE || step->action == CUT_IMPORT)
        llvm.SetUnnamedAddress(value, LLVMNoUnnamedAddr);
    if (llvm.IsAGlobalVariable(value) && (step->flags & STEP_CONSTANT))
        llvm.SetGlobalConstant(value, true);
    if (!llvm.IsAFunction(value))
        return;
    for (size_t i = 0; i + 1 < step->attributes.count; i += 2)
        llvm.AddTargetDependentFunctionAttr(value, step->attributes.items[i],
                                            step->attributes.items[i + 1]);
    add_promises(task, value, step->promises);
}

static void finish_values(const struct task *task, LLVMModuleRef piece,
                          const struct source *sources, size_t count) {
    value_vector retained = {0};
    for (const struct source *source = sources; source < sources + count; source++) {
        for (size_t i = 0; i < source->steps.count; i++) {
            const struct step *step = &source->steps.items[i];
            LLVMValueRef value = find_value(piece, step->name);
            if (value)
                finish_value(task, value, step);
            if (value && (step->flags & STEP_RETAINED))
                VECTOR_PUSH(
                    task->arena, &retained,
                    llvm.ConstPointerCast(value, llvm.PointerTypeInContext(task->context, 0)));
        }
    }
    if (retained.count) {
        add_list(piece, "llvm.used", 0, &retained);
        llvm.SetSection(llvm.GetNamedGlobal(piece, "llvm.used"), "llvm.metadata");
    }
}

/* The names of types and of values in functions are numbered through a whole module, so they would
 * change with code that is not in the piece. The pass that drops them drops internal names too. */
static bool drop_needless_names(const struct task *task, LLVMModuleRef piece) {
    value_vector values = global_values(task->arena, piece);
    string_vector names = {0};
    for (size_t i = 0; i < values.count; i++) {
        struct bytes name = name_of(values.items[i]);
        if (bytes_start_with(name, UNPLANNED))
            return job_error(task->job, "the piece refers to a value that its plan does not have");
        VECTOR_PUSH(task->arena, &names, arena_copy(task->arena, name.data, name.size));
    }
    if (!run_passes(task, NULL, piece, "strip-nondebug"))
        return false;
    /* A value's id for ThinLTO is a hash of its former name, and of the path of its source. */
    unsigned id_kind = llvm.GetMDKindIDInContext(task->context, "guid", strlen("guid"));
    for (size_t i = 0; i < values.count; i++) {
        set_name(values.items[i], names.items[i]);
        if (llvm.IsAGlobalObject(values.items[i]))
            llvm.GlobalEraseMetadata(values.items[i], id_kind);
    }
    return true;
}

bool cut_piece(struct task *task) {
    struct message_reader recipe = {.rest = take_bytes(&task->request)};
    uint64_t version = take_number(&recipe);
    size_t count = take_number(&recipe);
    struct source *sources = ARENA_ARRAY(task->arena, struct source, count);
    LLVMModuleRef piece = llvm.ModuleCreateWithNameInContext("piece", task->context);
    for (size_t i = 0; i < count; i++) {
        sources[i] = take_source(task->arena, &recipe);
        LLVMModuleRef module = parse_lazily(task, take_bytes(&task->request));
        if (!module || !prepare_source(task, module, &sources[i]))
            return false;
        /* Releases of LLVM spell both in their own ways, at which its linker would warn. */
        LLVMModuleRef from = i ? piece : module;
        LLVMModuleRef to = i ? module : piece;
        llvm.SetTarget(to, llvm.GetTarget(from));
        llvm.SetModuleDataLayout(to, llvm.GetModuleDataLayout(from));
        if (llvm.LinkModules2(piece, module))
            return false;
    }
    finish_values(task, piece, sources, count);
    add_version(task, piece, version);
    if (!run_passes(task, NULL, piece, "globaldce,strip-dead-debug-info") ||
        !drop_needless_names(task, piece))
        return false;
    output_bitcode(task, piece);
    return true;
}
