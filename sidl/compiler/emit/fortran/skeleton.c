/* Generates the way from a class's table in C to its Fortran: a C function for each method, which makes an
 * argument vector, and a Fortran one, which takes the values from there. */
#include "sidl/compiler/emit/c/files.h"
#include "sidl/compiler/emit/fortran/files.h"

/* What a body takes in place is C's own memory, or else a copy. */
static struct variable local_for(const struct variable *dummy)
{
    struct variable local = *dummy;
    const struct type *type = &dummy->param->type;
    local.holding = dummy->holding == HOLD_SHAPE && has_plain_elements(type) ? HOLD_POINTER : owning(type);
    return local;
}

/* An array of strings becomes a component, and gets that name in the body. */
static void put_locals(struct fortran *fortran, const struct body *body)
{
    bool has_bounds = false;
    put_statement(fortran, "type(c_ptr), value :: call_");
    if (!is_static(body->method))
        put_statement(fortran, "type(%s_impl_t), pointer :: self", fortran->writer.name);
    FOR_EACH (dummy, body->variables) {
        const struct variable local = local_for(dummy);
        if (local.holding == HOLD_ALLOCATABLE && local.param->type.element == SIDL_KIND_STRING) {
            put_statement(fortran, "type(sidl_strings_t), target :: %s", local.name);
            dummy->name = words(fortran, "%s%%rank%d", local.name, local.param->type.dimen);
        } else {
            declare_variable(fortran, local, local.holding == HOLD_POINTER ? "" : ", target", false);
        }
        if (local.lower)
            put_statement(fortran, "integer :: %s(%d)", local.lower, local.param->type.dimen);
        has_bounds |= needs_bounds(local) && local.param->mode != SIDL_MODE_OUT;
    }
    put_statement(fortran, "type(sidl_exception_t), pointer :: %s", body->locals.exception);
    if (has_bounds)
        put_statement(fortran, "type(sidl_bounds_t) :: bounds_");
}

static void put_result(struct fortran *fortran, struct variable local)
{
    const enum sidl_kind element = local.param->type.element;
    if (local.holding == HOLD_ALLOCATABLE && element >= SIDL_KIND_DCOMPLEX && element <= SIDL_KIND_LONG)
        put_statement(fortran, "call sidl_hand_over(call_, %zu, %s)", local.index, local.name);
    else
        put_putting(fortran, local, local.param->mode == SIDL_MODE_INOUT);
}

/* The results are put after an exception too, so that C releases the objects among them. */
static void put_runner(struct fortran *fortran, const struct body *body, size_t number)
{
    bool has_arguments = false;
    fortran->place = body->method->place;
    put_blank_line(fortran);
    open_block(fortran, "recursive subroutine sidl_run_%zu(call_) bind(C, name=\"%s__run_%s\")", number,
               fortran->writer.name, body->method->name);
    put_statement(fortran, "use %s_Impl, only: %s", fortran->writer.name, body->name);
    put_locals(fortran, body);
    if (!is_static(body->method))
        put_statement(fortran, "call c_f_pointer(sidl_self(call_), self)");
    FOR_EACH (dummy, body->variables) {
        if (dummy->param->mode != SIDL_MODE_OUT)
            put_getting(fortran, local_for(dummy), false);
        has_arguments |= dummy->param->mode != SIDL_MODE_OUT;
    }
    if (has_arguments)
        put_statement(fortran, "if (.not. sidl_is_sound(call_)) return");
    put_statement(fortran, "%s => sidl_new_exception()", body->locals.exception);
    put_statement(fortran, "call %s(%s)", body->name, arguments_of(fortran, body));
    put_statement(fortran, "call sidl_return(call_, %s)", body->locals.exception);
    FOR_EACH (dummy, body->variables)
        if (dummy->param->mode != SIDL_MODE_IN)
            put_result(fortran, local_for(dummy));
    close_block(fortran, "end subroutine");
}

static void put_allocators(struct fortran *fortran)
{
    const char *name = fortran->writer.name;
    put_blank_line(fortran);
    open_block(fortran,
               "recursive function sidl_allocate(object) result(place) bind(C, name=\"%s__allocate\")", name);
    put_statement(fortran, "type(c_ptr), value :: object");
    put_statement(fortran, "type(c_ptr) :: place");
    put_statement(fortran, "type(%s_impl_t), pointer :: self", name);
    put_statement(fortran, "allocate (self)");
    put_statement(fortran, "self%%sidl_pointer = object");
    put_statement(fortran, "place = c_loc(self)");
    close_block(fortran, "end function");
    put_blank_line(fortran);
    open_block(fortran, "recursive subroutine sidl_deallocate(place) bind(C, name=\"%s__deallocate\")", name);
    put_statement(fortran, "type(c_ptr), value :: place");
    put_statement(fortran, "type(%s_impl_t), pointer :: self", name);
    put_statement(fortran, "call c_f_pointer(place, self)");
    put_statement(fortran, "deallocate (self)");
    close_block(fortran, "end subroutine");
}

void put_skeleton(struct fortran *fortran)
{
    const char *name = fortran->writer.name;
    const body_list bodies = bodies_of(fortran);
    put_banner(fortran, "The procedures that run the methods of", fortran->writer.symbol, false);
    open_block(fortran, "module %s_fSkel", name);
    put_statement(fortran, "use sidl_glue");
    put_uses(fortran);
    put_statement(fortran, "use %s_Impl, only: %s_impl_t", name, name);
    put_statement(fortran, "implicit none");
    put_blank_line(fortran);
    put_contains(fortran);
    put_allocators(fortran);
    for (size_t i = 0; i < bodies.count; i++)
        put_runner(fortran, bodies.items[i], i + 1);
    close_block(fortran, "end module");
}

void put_bridge(struct writer *writer)
{
    const char *name = writer->name;
    put(writer, "\n#include \"prmi_fortran.h\"\n\nPRMI_FORTRAN_LIFE_CYCLE(%s)\n", name);
    FOR_EACH (method, writer->symbol->methods) {
        if (method->is_abstract)
            continue;
        const char *runner = spell(writer, "%s__run_%s", name, method->name);
        string_list arguments = {0};
        add_item(writer, &arguments, runner);
        add_item(writer, &arguments, is_static(method) ? "NULL" : spell(writer, "%s__get_data(self)", name));
        add_item(writer, &arguments, spell(writer, "&%s__type", name));
        add_item(writer, &arguments, descriptor_of(writer, method));
        add_item(writer, &arguments, "_args, _ex");
        put(writer, "\nvoid %s(struct prmi_fortran_call *call);\n", runner);
        put_function(
            writer,
            &(struct function){.name = spell(writer, "impl_%s_%s", name, method->name), .method = method},
            "\n");
        begin_vector_body(writer, method, FORM_CALL);
        put_list(writer, "    prmi_fortran_run(", arguments, ");\n");
        end_vector_body(writer, method);
        if (overrides_parent(writer->symbol, method))
            put_thunk(writer, method, spell(writer, "void %s__super_thunk_%s", name, method->name),
                      spell(writer, "%s__super_%s", name, method->name));
    }
}
