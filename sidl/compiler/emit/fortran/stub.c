/* Generates the procedures that call a method. */
#include "sidl/compiler/emit/fortran/stub.h"

#include "sidl/compiler/emit/c/files.h"

typedef LIST_OF(struct variable) variable_list;

/* A parallel inout array goes back as it came, and an rarray cannot change its size. */
static bool can_be_allocated(const struct param *param)
{
    return param->type.kind == SIDL_KIND_ARRAY && is_shaped(&param->type) &&
           (param->mode == SIDL_MODE_OUT ||
            (param->mode == SIDL_MODE_INOUT && !(param->flags & SIDL_PARAM_PARALLEL)));
}

static bool has_memory(const struct method *method, enum form form, enum memory memory)
{
    if (memory == MEMORY_GIVEN || form == FORM_SEND)
        return memory == MEMORY_GIVEN;
    FOR_EACH (param, method->params)
        if (memory == MEMORY_ALLOCATED && can_be_allocated(param))
            return true;
    return can_be_allocated(&method->result);
}

static bool is_any_in(enum form form, const struct param *param)
{
    return form != FORM_RECEIVE && param->mode == SIDL_MODE_IN && param->type.kind == SIDL_KIND_ARRAY &&
           !is_shaped(&param->type);
}

/* One stub for strings serves characters too. */
static void add_specifics(struct fortran *fortran, struct stub *stub, stub_list *stubs)
{
    FOR_EACH (param, stub->method->params)
        stub->is_generic |= is_any_in(stub->form, param);
    for (enum sidl_kind kind = SIDL_KIND_BOOL; stub->is_generic && kind <= SIDL_KIND_STRING; kind++) {
        if (kind == SIDL_KIND_CHAR)
            continue;
        struct stub *specific = arena_alloc(fortran->writer.arena, sizeof *specific);
        *specific = *stub;
        specific->element = kind;
        LIST_ADD(fortran->writer.arena, *stubs, specific);
    }
}

void list_stubs(struct fortran *fortran, const struct method *method, stub_list *stubs)
{
    static const char *const forms[] = {[FORM_CALL] = "", [FORM_SEND] = "_send", [FORM_RECEIVE] = "_recv"};
    static const char *const memories[] = {"", "_alloc", "_into"};
    for (enum form form = FORM_CALL; form <= (has_send(method) ? FORM_RECEIVE : FORM_CALL); form++) {
        for (enum memory memory = MEMORY_GIVEN; memory <= MEMORY_INTO; memory++) {
            if (!has_memory(method, form, memory))
                continue;
            struct stub *stub = arena_alloc(fortran->writer.arena, sizeof *stub);
            *stub =
                (struct stub){.method = method,
                              .form = form,
                              .memory = memory,
                              .name = words(fortran, "%s%s%s", method->name, forms[form], memories[memory])};
            while (memory != MEMORY_GIVEN && symbol_find_slot(method->owner, stub->name))
                stub->name = words(fortran, "%s_", stub->name);
            LIST_ADD(fortran->writer.arena, *stubs, stub);
            add_specifics(fortran, stub, stubs);
        }
    }
}

static bool is_function_result(const struct stub *stub, const struct param *param)
{
    return param == &stub->method->result && (stub->memory == MEMORY_GIVEN || !can_be_allocated(param));
}

static enum holding holding_of(const struct stub *stub, const struct param *param)
{
    const struct type *type = &param->type;
    const bool is_in = form_mode(stub->form, param) == SIDL_MODE_IN;
    if (param->flags & SIDL_PARAM_EXTENT)
        return HOLD_EXTENT;
    if (is_shaped(type) && !is_function_result(stub, param))
        return stub->memory == MEMORY_ALLOCATED && can_be_allocated(param) ? HOLD_ALLOCATABLE : HOLD_SHAPE;
    if (stub->element && is_any_in(stub->form, param))
        return HOLD_ANY;
    return is_in && type->kind == SIDL_KIND_STRING ? HOLD_VALUE : owning(type);
}

static variable_list variables_of(struct fortran *fortran, const struct stub *stub, struct locals locals)
{
    const struct method *method = stub->method;
    variable_list variables = {0};
    for (size_t i = 0; i < method->params.count + has_result(method); i++) {
        const struct param *param = i < method->params.count ? method->params.items[i] : &method->result;
        if (!form_takes(stub->form, method, param))
            continue;
        struct variable *variable = arena_alloc(fortran->writer.arena, sizeof *variable);
        *variable =
            (struct variable){param, i + 1, holding_of(stub, param), locals.names[i], NULL, stub->element};
        if (variable->holding == HOLD_SHAPE || variable->holding == HOLD_ANY)
            variable->lower = locals.lowers[i];
        LIST_ADD(fortran->writer.arena, variables, variable);
    }
    return variables;
}

/* Gives "function" or "subroutine". */
static const char *put_head(struct fortran *fortran, const struct stub *stub, variable_list variables,
                            struct locals locals)
{
    struct writer *writer = &fortran->writer;
    const char *result = stub->form == FORM_SEND ? locals.ticket : NULL;
    string_list dummies = {0};
    if (!is_static(stub->method))
        add_item(writer, &dummies, "self");
    if (stub->form == FORM_RECEIVE)
        add_item(writer, &dummies, locals.ticket);
    FOR_EACH (variable, variables) {
        if (is_function_result(stub, variable->param))
            result = variable->name;
        else
            add_item(writer, &dummies, variable->name);
    }
    add_item(writer, &dummies, locals.exception);
    FOR_EACH (variable, variables)
        if (variable->lower)
            add_item(writer, &dummies, variable->lower);
    const char *word = result ? "function" : "subroutine";
    open_block(fortran, "recursive %s %s(%s)%s", word, stub->procedure, joined(fortran, dummies),
               result ? words(fortran, " result(%s)", result) : "");
    return word;
}

/* An out array in the caller's memory keeps the elements that nobody sends, so it is inout. */
static void declare_dummy(struct fortran *fortran, const struct stub *stub, struct variable variable)
{
    enum sidl_mode mode = form_mode(stub->form, variable.param);
    mode = mode == SIDL_MODE_OUT && variable.holding == HOLD_SHAPE ? SIDL_MODE_INOUT : mode;
    const char *intent =
        is_function_result(stub, variable.param) ? "" : words(fortran, ", intent(%s)", mode_word(mode));
    declare_variable(fortran, variable, words(fortran, "%s, target", intent), mode == SIDL_MODE_IN);
    if (variable.lower)
        put_statement(fortran, "integer, intent(in), optional :: %s(%s)", variable.lower,
                      variable.holding == HOLD_ANY ? ":" : words(fortran, "%d", variable.param->type.dimen));
}

static void put_declarations(struct fortran *fortran, const struct stub *stub, variable_list variables,
                             struct locals locals)
{
    bool has_bounds = false;
    if (stub->thunk)
        put_statement(fortran, "use sidl_glue");
    if (!is_static(stub->method))
        put_statement(fortran, "class(%s%s), intent(in) :: self", fortran->writer.name,
                      stub->thunk ? "_impl_t" : "_t");
    if (stub->form != FORM_CALL)
        put_statement(fortran, "type(sidl_rmi_Ticket_t)%s :: %s",
                      stub->form == FORM_SEND ? "" : ", intent(inout)", locals.ticket);
    FOR_EACH (variable, variables) {
        declare_dummy(fortran, stub, *variable);
        has_bounds |= needs_bounds(*variable);
    }
    put_statement(fortran, "type(sidl_exception_t), intent(inout), optional :: %s", locals.exception);
    put_statement(fortran, "type(c_ptr) :: call_");
    if (has_bounds)
        put_statement(fortran, "type(sidl_bounds_t) :: bounds_");
    if (!stub->thunk)
        return;
    open_block(fortran, "interface");
    open_block(fortran, "subroutine sidl_parent() bind(C, name=\"%s\")", stub->thunk);
    close_block(fortran, "end subroutine");
    close_block(fortran, "end interface");
}

/* The parent's version of a method is called as it is, so its arrays are copied back. */
static bool is_aimed(const struct stub *stub, const struct variable *variable)
{
    return variable->holding == HOLD_SHAPE && variable->param->type.kind == SIDL_KIND_ARRAY && !stub->thunk &&
           form_mode(stub->form, variable->param) != SIDL_MODE_IN;
}

/* An extent that is given comes last, since an rarray sets its own. */
static void put_arguments(struct fortran *fortran, const struct stub *stub, variable_list variables)
{
    FOR_EACH (variable, variables) {
        if (is_aimed(stub, variable))
            put_statement(fortran, "call sidl_aim(call_, %zu, %s)", variable->index,
                          view_of(fortran, *variable));
        else if (variable->param->mode != SIDL_MODE_OUT && variable->holding != HOLD_EXTENT)
            put_putting(fortran, *variable, false);
    }
    FOR_EACH (variable, variables)
        if (variable->holding == HOLD_EXTENT)
            put_putting(fortran, *variable, false);
}

/* After a failure the out values are zero or empty, and the inout ones stay. */
static void put_results(struct fortran *fortran, const struct stub *stub, variable_list variables)
{
    bool has_inout = false;
    FOR_EACH (variable, variables)
        has_inout |= form_mode(stub->form, variable->param) == SIDL_MODE_INOUT;
    if (has_inout) {
        open_block(fortran, "if (sidl_is_sound(call_)) then");
        FOR_EACH (variable, variables)
            if (variable->param->mode == SIDL_MODE_INOUT)
                put_getting(fortran, *variable, true);
        close_block(fortran, "end if");
    }
    FOR_EACH (variable, variables)
        if (variable->param->mode == SIDL_MODE_OUT)
            put_getting(fortran, *variable, false);
}

void put_stub(struct fortran *fortran, const struct stub *stub)
{
    const struct method *method = stub->method;
    fortran->place = method->place;
    const struct locals locals = locals_of(fortran, method, stub->procedure);
    const variable_list variables = variables_of(fortran, stub, locals);
    const char *word = put_head(fortran, stub, variables, locals);
    put_declarations(fortran, stub, variables, locals);
    put_statement(fortran, "call_ = sidl_begin(%s(), %zu%s)", descriptor_name(fortran, method->owner),
                  method_position(&fortran->writer, method), is_static(method) ? "" : ", self");
    put_arguments(fortran, stub, variables);
    if (stub->thunk)
        put_statement(fortran, "call sidl_invoke_parent(call_, c_funloc(sidl_parent))");
    else if (stub->form == FORM_SEND)
        put_statement(fortran, "%s%%sidl_pointer = sidl_send(call_)", locals.ticket);
    else if (stub->form == FORM_RECEIVE)
        put_statement(fortran, "call sidl_receive(call_, %s%%sidl_pointer)", locals.ticket);
    else
        put_statement(fortran, "call sidl_invoke(call_)");
    put_results(fortran, stub, variables);
    put_statement(fortran, "call sidl_end(call_, %s)", locals.exception);
    close_block(fortran, "end %s", word);
}
