/* Generates a package's module: a derived type for each handle and struct, constants for enums, and the
 * stubs. */
#include "sidl/compiler/emit/fortran/files.h"

static void enter_type(struct fortran *fortran, const struct symbol *type)
{
    fortran->writer.symbol = type;
    fortran->writer.name = type->c_name;
    fortran->place = type->place;
}

static void put_enum(struct fortran *fortran, const struct symbol *type)
{
    FOR_EACH (enumerator, type->enumerators) {
        put_comment(fortran, enumerator->doc);
        /* The least integer has no literal. */
        put_statement(fortran, "integer(c_int32_t), parameter, public :: %s_%s = %s", type->c_name,
                      enumerator->name,
                      enumerator->value == INT32_MIN ? "ibset(0_c_int32_t, 31)"
                                                     : words(fortran, "%d", (int)enumerator->value));
    }
}

/* The lengths of an rarray whose extents are all constant; else NULL. */
static const char *fixed_shape(struct fortran *fortran, const struct type *type)
{
    string_list lengths = {0};
    for (int dim = 0; type->kind == SIDL_KIND_RARRAY && dim < type->dimen; dim++) {
        if (type->extents[dim].value.variable >= 0)
            return NULL;
        add_item(&fortran->writer, &lengths, words(fortran, "%d", (int)type->extents[dim].value.offset));
    }
    return lengths.count ? words(fortran, "(%s)", joined(fortran, lengths)) : NULL;
}

static struct variable field_variable(struct fortran *fortran, const struct symbol *type, size_t i,
                                      const char *prefix)
{
    const struct param *field = type->fields.items[i];
    return (struct variable){field, i + 1,
                             fixed_shape(fortran, &field->type) ? HOLD_VALUE : owning(&field->type),
                             words(fortran, "%s%s", prefix, field->name), .lower = NULL};
}

/* A type, and the procedures that are bound to it. */
struct definition {
    stub_list stubs;
    const char *putter, *getter; /* of a struct */
};

static void claim_own(struct fortran *fortran, struct table *scope, const char *const names[])
{
    static const struct place nowhere;
    for (; *names; names++)
        claim(fortran, scope, *names, &nowhere);
}

static void put_struct_type(struct fortran *fortran, const struct symbol *type, struct definition *definition)
{
    struct table scope = {0};
    claim_own(fortran, &scope, (const char *const[]){"sidl_put", "sidl_get", "sidl_struct_t", NULL});
    open_block(fortran, "type, extends(sidl_struct_t), public :: %s", type_name(fortran, type));
    for (size_t i = 0; i < type->fields.count; i++) {
        const struct variable field = field_variable(fortran, type, i, "");
        const char *shape = fixed_shape(fortran, &field.param->type), *zero = zero_of(&field.param->type);
        claim(fortran, &scope, field.name, &field.param->place);
        put_comment(fortran, field.param->doc);
        if (field.holding == HOLD_VALUE && zero)
            put_statement(fortran, "%s :: %s%s = %s", element_type(fortran, field, false), field.name,
                          shape ? shape : "", zero);
        else
            declare_variable(fortran, field, "", false);
    }
    definition->putter = private_name(fortran, words(fortran, "%s__put", type->c_name));
    definition->getter = private_name(fortran, words(fortran, "%s__get", type->c_name));
    put_contains(fortran);
    put_statement(fortran, "procedure :: sidl_put => %s", definition->putter);
    put_statement(fortran, "procedure :: sidl_get => %s", definition->getter);
    close_block(fortran, "end type");
}

static void put_struct_procedure(struct fortran *fortran, const struct symbol *type, const char *name,
                                 bool is_put)
{
    bool has_bounds = false;
    for (size_t i = 0; i < type->fields.count; i++)
        has_bounds |= !is_put && needs_bounds(field_variable(fortran, type, i, ""));
    put_blank_line(fortran);
    open_block(fortran, "recursive subroutine %s(self, call_, index_)", name);
    put_statement(fortran, "class(%s), intent(%s), target :: self", type_name(fortran, type),
                  is_put ? "in" : "inout");
    put_statement(fortran, "type(c_ptr), intent(in) :: call_");
    put_statement(fortran, "integer, intent(in) :: index_");
    if (has_bounds)
        put_statement(fortran, "type(sidl_bounds_t) :: bounds_");
    put_statement(fortran, "if (.not. sidl_enter(call_, index_, \"%s\")) return", type->name);
    for (size_t i = 0; i < type->fields.count; i++)
        (is_put ? put_putting : put_getting)(fortran, field_variable(fortran, type, i, "self%"), true);
    if (!type->fields.count)
        put_statement(fortran, "associate (unused => self); end associate");
    put_statement(fortran, "call sidl_leave(call_)");
    close_block(fortran, "end subroutine");
}

/* Whether the binding that the type inherits reaches the slot. */
static bool is_inherited(const struct symbol *type, const struct slot *slot)
{
    const struct symbol *base = base_of(type);
    const struct slot *earlier = base ? symbol_find_slot(base, slot->method->name) : NULL;
    return earlier && !is_static(earlier->method) && symbol_dispatch(type, earlier) == slot;
}

static stub_list own_stubs(struct fortran *fortran, const struct symbol *type)
{
    stub_list stubs = {0};
    FOR_EACH (slot, type->slots)
        if (!counts_references(slot->method->name) && !is_inherited(type, slot))
            list_stubs(fortran, slot->method, &stubs);
    return stubs;
}

static void claim_bindings(struct fortran *fortran, struct table *scope, const struct symbol *type)
{
    if (base_of(type)) {
        claim_bindings(fortran, scope, base_of(type));
        claim(fortran, scope, type_name(fortran, base_of(type)), &base_of(type)->place);
    } else
        claim_own(fortran, scope,
                  (const char *const[]){"addRef", "deleteRef", "getParallelURLs", "getURL", "is_null",
                                        "isLocal", "isRemote", "not_null", "sidl_handle_t", "sidl_object_t",
                                        "sidl_pointer", "sidl_type", NULL});
    const stub_list stubs = own_stubs(fortran, type);
    FOR_EACH (stub, stubs)
        if (!is_static(stub->method) && !stub->element)
            claim(fortran, scope, stub->name, &stub->method->place);
}

static const char *specific_name(struct fortran *fortran, const struct stub *stub)
{
    const char *element = !stub->is_generic ? "" : stub->element ? kind_word(stub->element) : "any";
    return private_name(fortran, words(fortran, "%s_%s%s%s", fortran->writer.name, stub->name,
                                       *element ? "__" : "", element));
}

static void put_binding(struct fortran *fortran, struct stub *stub)
{
    stub->procedure = specific_name(fortran, stub);
    if (!stub->is_generic) {
        put_statement(fortran, "procedure :: %s => %s", stub->name, stub->procedure);
        return;
    }
    put_statement(fortran, "procedure, private :: %s", stub->procedure);
    put_statement(fortran, "generic :: %s => %s", stub->name, stub->procedure);
}

static void put_static(struct fortran *fortran, struct stub *stub)
{
    const char *name = words(fortran, "%s_%s", fortran->writer.name, stub->name);
    stub->procedure = stub->is_generic ? specific_name(fortran, stub) : name;
    if (!stub->element)
        put_statement(fortran, "public :: %s", name);
    if (!stub->is_generic)
        return;
    open_block(fortran, "interface %s", name);
    put_statement(fortran, "module procedure %s", stub->procedure);
    close_block(fortran, "end interface");
}

static void put_handle_type(struct fortran *fortran, const struct symbol *type,
                            const struct definition *definition)
{
    const struct symbol *base = base_of(type);
    claim_bindings(fortran, &(struct table){0}, type);
    open_block(fortran, "type, extends(%s), public :: %s", base ? type_name(fortran, base) : "sidl_handle_t",
               type_name(fortran, type));
    put_contains(fortran);
    put_statement(fortran, "procedure, nopass :: sidl_type => %s", descriptor_name(fortran, type));
    FOR_EACH (stub, definition->stubs)
        if (!is_static(stub->method))
            put_binding(fortran, stub);
    close_block(fortran, "end type");
    put_statement(fortran, "public :: %s", descriptor_name(fortran, type));
    FOR_EACH (stub, definition->stubs)
        if (is_static(stub->method))
            put_static(fortran, stub);
}

/* Public names are claimed before any private one is chosen. */
static struct definition *definitions_of(struct fortran *fortran, symbol_list types)
{
    struct definition *definitions =
        arena_alloc(fortran->writer.arena, (types.count + 1) * sizeof *definitions);
    for (size_t i = 0; i < types.count; i++) {
        definitions[i].stubs = own_stubs(fortran, types.items[i]);
        FOR_EACH (stub, definitions[i].stubs)
            if (is_static(stub->method) && !stub->element)
                claim(fortran, &fortran->globals, words(fortran, "%s_%s", types.items[i]->c_name, stub->name),
                      &stub->method->place);
    }
    return definitions;
}

static void put_procedures(struct fortran *fortran, const struct symbol *type,
                           const struct definition *definition)
{
    enter_type(fortran, type);
    if (type->kind == SYMBOL_STRUCT) {
        put_struct_procedure(fortran, type, definition->putter, true);
        put_struct_procedure(fortran, type, definition->getter, false);
    }
    FOR_EACH (stub, definition->stubs) {
        put_blank_line(fortran);
        if (stub->form == FORM_CALL && stub->memory == MEMORY_GIVEN && !stub->element)
            put_comment(fortran, method_comment(&fortran->writer, stub->method));
        put_stub(fortran, stub);
    }
}

static void put_descriptors(struct fortran *fortran, symbol_list types)
{
    put_blank_line(fortran);
    open_block(fortran, "interface");
    FOR_EACH (type, types) {
        if (type->kind > SYMBOL_INTERFACE)
            continue;
        open_block(fortran, "type(c_ptr) function %s() bind(C, name=\"%s__descriptor\")",
                   descriptor_name(fortran, type), type->c_name);
        put_statement(fortran, "import");
        close_block(fortran, "end function");
    }
    close_block(fortran, "end interface");
}

static void put_contents(struct fortran *fortran, const struct module *module)
{
    const symbol_list types = module->types;
    struct definition *definitions = definitions_of(fortran, types);
    put_statement(fortran, "use sidl_glue");
    FOR_EACH (package, module->uses)
        put_statement(fortran, "use %s", package->c_name);
    put_statement(fortran, "implicit none");
    put_statement(fortran, "private");
    put_statement(fortran,
                  "public :: sidl_array_t, sidl_exception_t, sidl_object_t, prmi_throw, new, cast, connect, "
                  "connectNamed, connectParallel, createRemote, createParallel, set_hooks");
    for (size_t i = 0; i < types.count; i++) {
        const struct symbol *type = types.items[i];
        enter_type(fortran, type);
        put_blank_line(fortran);
        put_comment(fortran, type->doc);
        if (type->kind == SYMBOL_ENUM)
            put_enum(fortran, type);
        else if (type->kind == SYMBOL_STRUCT)
            put_struct_type(fortran, type, &definitions[i]);
        else
            put_handle_type(fortran, type, &definitions[i]);
    }
    put_descriptors(fortran, types);
    put_blank_line(fortran);
    put_contains(fortran);
    for (size_t i = 0; i < types.count; i++)
        put_procedures(fortran, types.items[i], &definitions[i]);
}

void put_module(struct fortran *fortran, const struct module *module)
{
    put_banner(fortran, "The Fortran module of", module->package, false);
    put_comment(fortran, module->package->doc);
    open_block(fortran, "module %s", module->package->c_name);
    if (module->host == module->package) {
        put_contents(fortran, module);
    } else {
        put_comment(fortran, "The two packages use each other, so that module has the types of both.");
        put_statement(fortran, "use %s", module->host->c_name);
        put_statement(fortran, "implicit none");
    }
    close_block(fortran, "end module");
}
