/* The life of a call, on the side that makes it and on the side that runs it. */
#include "bindings/fortran/c/call.h"

#include <stdarg.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>

struct outgoing {
    struct prmi_fortran_call call;
    struct sidl_frame frame;
};

/* One call at a time has each of these, and so needs no malloc: the memory of a call that is made, and the
 * module's exception variable for one that is run. Thread-local ones would not fit in a library that is
 * loaded late. */
static struct outgoing spare;
static atomic_bool is_spare_taken, is_exception_taken;

static bool take(atomic_bool *is_taken)
{
    return !atomic_exchange_explicit(is_taken, true, memory_order_acquire);
}

static void give_back(atomic_bool *is_taken)
{
    atomic_store_explicit(is_taken, false, memory_order_release);
}

static void free_call(struct prmi_fortran_call *call)
{
    if (call == &spare.call)
        give_back(&is_spare_taken);
    else
        free(call);
}

struct slot fortran_slot(struct prmi_fortran_call *call, int32_t index)
{
    const size_t at = (size_t)index - 1;
    if (call->level) {
        const struct sidl_param *field = &call->level->param->type->fields[at];
        return (struct slot){call, field, call->level->value + field->offset, at};
    }
    call->mode = call->method->params[at].mode;
    return (struct slot){call, &call->method->params[at], call->args[at], at};
}

bool fortran_complain(struct slot slot, const char *class_name, const char *format, ...)
{
    const struct level *level = slot.call->level;
    while (level && level->outer)
        level = level->outer;
    char reason[512];
    va_list values;
    va_start(values, format);
    vsnprintf(reason, sizeof reason, format, values);
    va_end(values);
    sidl_raise(&slot.call->thrown, class_name, "%s.%s, argument '%s%s%s': %s", slot.call->type->name,
               slot.call->method->name, level ? level->param->name : "", level ? "', field '" : "",
               slot.param->name, reason);
    return false;
}

bool fortran_add_duty(struct prmi_fortran_call *call, struct duty duty)
{
    duty.next = call->duties;
    struct duty *kept = malloc(sizeof *kept);
    if (!kept) {
        sidl_raise_memory(&call->thrown, "an argument");
        return false;
    }
    *kept = duty;
    call->duties = kept;
    return true;
}

static void do_duties(struct prmi_fortran_call *call)
{
    for (struct duty *duty; (duty = call->duties); free(duty)) {
        call->duties = duty->next;
        if (duty->kind == DUTY_COPY_BACK)
            sidl_array_copy(duty->pointer, duty->original);
        if (duty->kind != DUTY_REPLACE)
            sidl__array_deleteRef(duty->pointer);
        else if (call->has_results)
            sidl_release(duty->pointer);
    }
}

bool prmi_fortran_is_sound(const struct prmi_fortran_call *call)
{
    return call && !call->thrown;
}

void fortran_fail(struct prmi_fortran_call *call, sidl_BaseInterface thrown)
{
    if (call->thrown)
        sidl_release(thrown);
    else
        call->thrown = thrown;
}

bool prmi_fortran_take_exception(void)
{
    return take(&is_exception_taken);
}

void prmi_fortran_return(struct prmi_fortran_call *call, sidl_BaseInterface thrown, bool was_taken)
{
    fortran_fail(call, thrown);
    if (was_taken)
        give_back(&is_exception_taken);
}

void prmi_fortran_run(void (*body)(struct prmi_fortran_call *call), void *data, const struct sidl_type *type,
                      const struct sidl_method *method, void *const args[], sidl_BaseInterface *ex)
{
    struct prmi_fortran_call call = {
        .type = type, .method = method, .object = data, .args = args, .has_results = true};
    if (method)
        sidl_clear_results(method, args);
    body(&call);
    if (call.duties)
        do_duties(&call);
    if (call.thrown && method)
        sidl_discard_results(method, args);
    *ex = call.thrown;
}

void *prmi_fortran_data(const struct prmi_fortran_call *call)
{
    return call->object;
}

struct prmi_fortran_call *fortran_call_create(void *object, const struct sidl_type *type,
                                              const struct sidl_method *method)
{
    sidl_BaseInterface thrown = NULL;
    struct outgoing *outgoing = take(&is_spare_taken) ? &spare : malloc(sizeof *outgoing);
    if (!outgoing || !sidl_frame_open(&outgoing->frame, method, &thrown)) {
        sidl_release(thrown);
        free_call((struct prmi_fortran_call *)outgoing);
        return NULL;
    }
    outgoing->call = (struct prmi_fortran_call){.type = type,
                                                .method = method,
                                                .object = object,
                                                .args = outgoing->frame.args,
                                                .frame = &outgoing->frame};
    return &outgoing->call;
}

struct prmi_fortran_call *prmi_fortran_begin(void *object, const struct sidl_type *type, int32_t position)
{
    return fortran_call_create(object, type, &type->methods[position]);
}

/* A call that has failed already is still made, so that the other ranks learn of it. */
static bool is_ready(struct prmi_fortran_call *call)
{
    if (!call)
        return false;
    if (call->object || (call->method->flags & SIDL_METHOD_STATIC)) {
        if (call->method->count > 0)
            fortran_check_rarrays(call);
        return true;
    }
    sidl_raise(&call->thrown, USAGE_EXCEPTION,
               "%s.%s was called on a null handle. Give it an object first, by new, connectNamed or cast.",
               call->type->name, call->method->name);
    return false;
}

/* Fortran gets all the results or none, so a string that does not fit is found first. */
static void accept_results(struct prmi_fortran_call *call)
{
    if (call->thrown)
        return;
    for (int32_t i = 0; call->places && i <= call->method->count; i++)
        if (call->places[i].array && call->method->params[i].element == SIDL_KIND_STRING)
            fortran_check_width(fortran_slot(call, i + 1), fortran_bounds(call->places[i].array).width,
                                call->widths[i]);
    call->has_results = !call->thrown;
    if (call->thrown) {
        sidl_discard_results(call->method, call->args);
        sidl_clear_results(call->method, call->args);
    }
}

void prmi_fortran_invoke(struct prmi_fortran_call *call)
{
    if (!is_ready(call))
        return;
    prmi_invoke(call->object, call->method, call->args, call->places, &call->thrown);
    accept_results(call);
}

void prmi_fortran_invoke_parent(struct prmi_fortran_call *call, sidl_thunk *thunk)
{
    if (!is_ready(call) || call->thrown)
        return;
    thunk(call->object, call->args, &call->thrown);
    call->has_results = !call->thrown;
    if (call->thrown)
        sidl_clear_results(call->method, call->args);
}

void *prmi_fortran_send(struct prmi_fortran_call *call)
{
    return is_ready(call) ? prmi_send(call->object, call->method, call->args, &call->thrown) : NULL;
}

void prmi_fortran_receive(struct prmi_fortran_call *call, void **ticket)
{
    if (!is_ready(call) || call->thrown)
        return;
    if (!*ticket) {
        sidl_raise(&call->thrown, USAGE_EXCEPTION,
                   "%s.%s_recv was given a null ticket. Give it what %s_send returned, and only once.",
                   call->type->name, call->method->name, call->method->name);
        return;
    }
    prmi_receive(call->object, call->method, *ticket, call->args, call->places, &call->thrown);
    accept_results(call);
    sidl_release(*ticket);
    *ticket = NULL;
}

static void drop_places(struct prmi_fortran_call *call)
{
    for (size_t i = 0; i <= call->method->count; i++)
        sidl__array_deleteRef(call->places[i].array);
    free(call->places);
}

sidl_BaseInterface prmi_fortran_end(struct prmi_fortran_call *call)
{
    sidl_BaseInterface thrown = call ? call->thrown : NULL;
    if (!call) {
        sidl_raise_memory(&thrown, "a call");
        return thrown;
    }
    if (call->places)
        drop_places(call);
    sidl_frame_close(call->frame);
    if (call->duties)
        do_duties(call);
    free_call(call);
    return thrown;
}
