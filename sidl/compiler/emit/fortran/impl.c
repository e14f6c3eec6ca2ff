/* Generates X_Impl.f90, the file that users fill in. */
#include <string.h>

#include "sidl/compiler/emit/fortran/files.h"

static const struct method stages[] = {
    {.name = "_load",
     .flags = SIDL_METHOD_STATIC,
     .result.name = "_retval",
     .doc = "Runs once, before the first object or static call."},
    {.name = "_ctor",
     .result.name = "_retval",
     .doc = "Runs as an object is created, after its parent's constructor."},
    {.name = "_dtor",
     .result.name = "_retval",
     .doc = "Runs when the last reference goes, before its parent's destructor."},
};

/* An inout array can be replaced, unless it is parallel: that goes back as it came. */
static enum holding holding_of(const struct param *param)
{
    const struct type *type = &param->type;
    const bool stays = param->mode == SIDL_MODE_IN || type->kind == SIDL_KIND_RARRAY ||
                       (param->mode == SIDL_MODE_INOUT && (param->flags & SIDL_PARAM_PARALLEL));
    if (stays && is_shaped(type))
        return HOLD_SHAPE;
    return stays && type->kind == SIDL_KIND_STRING ? HOLD_VALUE : owning(type);
}

static struct body *body_of(struct fortran *fortran, const struct method *method)
{
    struct writer *writer = &fortran->writer;
    struct body *body = arena_alloc(writer->arena, sizeof *body);
    body->method = method;
    body->name = words(fortran, method->owner ? "%s_impl" : "sidl%s", method->name);
    body->locals = locals_of(fortran, method, body->name);
    for (size_t i = 0; i < method->params.count + has_result(method); i++) {
        const struct param *param = i < method->params.count ? method->params.items[i] : &method->result;
        struct variable *variable = arena_alloc(writer->arena, sizeof *variable);
        *variable = (struct variable){param, i + 1, holding_of(param), body->locals.names[i], .lower = NULL};
        variable->lower = variable->holding == HOLD_SHAPE ? body->locals.lowers[i] : NULL;
        LIST_ADD(writer->arena, body->variables, variable);
    }
    return body;
}

const char *arguments_of(struct fortran *fortran, const struct body *body)
{
    struct writer *writer = &fortran->writer;
    string_list arguments = {0};
    if (!is_static(body->method))
        add_item(writer, &arguments, "self");
    FOR_EACH (variable, body->variables)
        add_item(writer, &arguments, variable->name);
    add_item(writer, &arguments, body->locals.exception);
    FOR_EACH (variable, body->variables)
        if (variable->lower)
            add_item(writer, &arguments, variable->lower);
    return joined(fortran, arguments);
}

body_list bodies_of(struct fortran *fortran)
{
    body_list bodies = {0};
    for (size_t i = 0; i < sizeof stages / sizeof *stages; i++)
        LIST_ADD(fortran->writer.arena, bodies, body_of(fortran, &stages[i]));
    FOR_EACH (method, fortran->writer.symbol->methods)
        if (!method->is_abstract)
            LIST_ADD(fortran->writer.arena, bodies, body_of(fortran, method));
    return bodies;
}

void put_uses(struct fortran *fortran)
{
    const struct symbol *type = fortran->writer.symbol;
    const symbol_list used = used_types(&fortran->writer, type);
    struct table seen = {0};
    put_statement(fortran, "use %s", type->package->c_name);
    FOR_EACH (other, used)
        if (other->package != type->package &&
            !table_add(fortran->writer.arena, &seen, other->package->name, other))
            put_statement(fortran, "use %s", other->package->c_name);
}

bool overrides_parent(const struct symbol *type, const struct method *method)
{
    const struct slot *slot = method->owner ? symbol_find_slot(type, method->name) : NULL;
    return slot && slot->overridden && !is_static(method);
}

/* `landmark` is generated text that stands before this block alone. */
static void put_block(struct fortran *fortran, struct splicer *splicer, const char *landmark,
                      const char *name, const char *fresh)
{
    if (!splicer)
        return;
    splicer_expect(splicer, landmark);
    splicer_block(splicer, &fortran->writer.text, words(fortran, "%*s", 2 * fortran->depth, ""),
                  words(fortran, "%s.%s", fortran->writer.symbol->name, name), fresh);
}

static void declare_dummy(struct fortran *fortran, struct variable variable)
{
    const char *intent = words(fortran, ", intent(%s)%s", mode_word(variable.param->mode),
                               variable.holding == HOLD_SHAPE ? ", contiguous" : "");
    if (!variable.lower) {
        declare_variable(fortran, variable, intent, false);
        return;
    }
    string_list bounds = {0};
    for (int dim = 1; dim <= variable.param->type.dimen; dim++)
        add_item(&fortran->writer, &bounds, words(fortran, "%s(%d):", variable.lower, dim));
    put_statement(fortran, "integer, intent(in) :: %s(%zu)", variable.lower, bounds.count);
    put_statement(fortran, "%s%s :: %s(%s)", element_type(fortran, variable, false), intent, variable.name,
                  joined(fortran, bounds));
}

/* These statements spare users the warnings for arguments that they do not use or set. */
static void put_preamble(struct fortran *fortran, const struct body *body)
{
    string_list names = {0}, pairs = {0};
    if (!is_static(body->method))
        add_item(&fortran->writer, &names, "self");
    FOR_EACH (variable, body->variables) {
        const char *zero = variable->param->mode == SIDL_MODE_OUT ? zero_of(&variable->param->type) : NULL;
        if (zero)
            put_statement(fortran, "%s = %s", variable->name, zero);
        else if (variable->holding == HOLD_STRING || variable->holding == HOLD_ALLOCATABLE)
            put_statement(fortran, "if (allocated(%s)) continue", variable->name);
        else
            add_item(&fortran->writer, &names,
                     words(fortran, variable->holding == HOLD_SHAPE ? "lbound(%s)" : "%s", variable->name));
    }
    add_item(&fortran->writer, &names, body->locals.exception);
    FOR_EACH (name, names)
        add_item(&fortran->writer, &pairs, words(fortran, "x%zu => %s", pairs.count + 1, name));
    put_statement(fortran, "associate (%s); end associate", joined(fortran, pairs));
}

static const char *fresh_body(struct fortran *fortran, const struct body *body)
{
    if (!fortran->writer.output->target->cca_mode || !body->method->owner)
        return FRESH_FORTRAN_METHOD;
    return words(fortran,
                 "    call prmi_throw(%s, \"sidl.NotImplementedException\", &\n      \"%s has not been "
                 "implemented\")\n",
                 body->locals.exception, body->method->name);
}

static void put_body(struct fortran *fortran, struct splicer *splicer, const struct body *body)
{
    const struct method *method = body->method;
    const char *landmark = words(fortran, "recursive subroutine %s(", body->name);
    fortran->place = method->place;
    put_blank_line(fortran);
    put_comment(fortran, method->owner ? method_comment(&fortran->writer, method) : method->doc);
    open_block(fortran, "%s%s)", landmark, arguments_of(fortran, body));
    if (!is_static(method))
        put_statement(fortran, "type(%s_impl_t), intent(inout), target :: self", fortran->writer.name);
    FOR_EACH (variable, body->variables)
        declare_dummy(fortran, *variable);
    put_statement(fortran, "type(sidl_exception_t), intent(inout) :: %s", body->locals.exception);
    put_block(fortran, splicer, landmark, words(fortran, "%s.locals", method->name), FRESH_FORTRAN_LOCALS);
    put_preamble(fortran, body);
    put_block(fortran, splicer, landmark, method->name, fresh_body(fortran, body));
    close_block(fortran, "end subroutine");
}

static void put_data_function(struct fortran *fortran)
{
    const char *name = fortran->writer.name;
    put_blank_line(fortran);
    put_comment(fortran, "The self of a local object, for the program that has made it; null for any other.");
    open_block(fortran, "recursive function %s_data(object) result(self)", name);
    put_statement(fortran, "use sidl_glue");
    put_statement(fortran, "class(sidl_object_t), intent(in) :: object");
    put_statement(fortran, "type(%s_impl_t), pointer :: self", name);
    put_statement(fortran, "type(c_ptr) :: found");
    put_statement(fortran, "nullify (self)");
    put_statement(fortran, "if (sidl_has_data(object, %s(), found)) call c_f_pointer(found, self)",
                  descriptor_name(fortran, fortran->writer.symbol));
    close_block(fortran, "end function");
}

/* It takes its arrays as the method has them, which is as m_alloc does. */
static void put_super(struct fortran *fortran, struct table *scope, const struct method *method)
{
    const struct stub stub = {.method = method,
                              .memory = MEMORY_ALLOCATED,
                              .procedure = words(fortran, "super_%s", method->name),
                              .thunk =
                                  words(fortran, "%s__super_thunk_%s", fortran->writer.name, method->name)};
    claim(fortran, scope, stub.procedure, &method->place);
    put_blank_line(fortran);
    put_comment(fortran, words(fortran, "The parent's version of %s.", method->name));
    put_stub(fortran, &stub);
}

static void put_specification(struct fortran *fortran, struct splicer *splicer)
{
    const char *name = fortran->writer.name;
    const char *module = words(fortran, "module %s_Impl", name), *type = words(fortran, ":: %s_impl_t", name);
    open_block(fortran, "%s", module);
    put_statement(fortran, "use, intrinsic :: iso_c_binding");
    put_statement(fortran, "use prmi");
    put_uses(fortran);
    put_block(fortran, splicer, module, "_use", "  ! Use other modules here.\n");
    put_statement(fortran, "implicit none");
    put_block(fortran, splicer, module, "_module",
              "  ! Declare the module's constants, types and variables here.\n");
    put_blank_line(fortran);
    open_block(fortran, "type, extends(sidl_object_t) %s", type);
    put_block(fortran, splicer, type, "_data", "    ! Declare the components of self here.\n");
    close_block(fortran, "end type");
}

void put_impl(struct fortran *fortran, struct splicer *splicer)
{
    const struct symbol *type = fortran->writer.symbol;
    const body_list bodies = bodies_of(fortran);
    struct table scope = {0};
    put_banner(fortran, "The implementation of", type, true);
    put_comment(fortran, type->doc);
    put_specification(fortran, splicer);
    put_blank_line(fortran);
    put_contains(fortran);
    FOR_EACH (body, bodies) {
        claim(fortran, &scope, body->name, &body->method->place);
        if (table_find(&fortran->globals, body->name))
            claim(fortran, &fortran->globals, body->name, &body->method->place);
        put_body(fortran, splicer, body);
    }
    put_blank_line(fortran);
    put_block(fortran, splicer, words(fortran, "module %s_Impl", type->c_name), "_misc",
              "  ! Put other procedures here.\n");
    put_data_function(fortran);
    FOR_EACH (body, bodies)
        if (overrides_parent(type, body->method))
            put_super(fortran, &scope, body->method);
    close_block(fortran, "end module");
}
