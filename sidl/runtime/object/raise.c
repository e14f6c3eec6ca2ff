/* Raising exceptions from the libraries, and the functions behind the macros of sidl_Exception.h. */
#include "sidl/runtime/object/raise.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "sidl/runtime/base/buffer.h"
#include "sidl/runtime/object/object.h"
#include "sidl_Exception.h"
#include "sidl_rmi_NetworkException.h"

/* For a class whose implementation the program lacks. Its stubs, if it has those, tell its ancestors. */
static void *create_stand_in(const char *class_name, sidl_BaseInterface *ex)
{
    const struct sidl_type *type = sidl_type_by_name(class_name);
    if (!type || !type->ancestor_count)
        return sidl_stand_in_create((const char *[]){class_name, "sidl.RuntimeException"}, 2, ex);
    const char *names[type->ancestor_count + 1];
    names[0] = class_name;
    for (size_t i = 0; i < type->ancestor_count; i++)
        names[i + 1] = type->ancestors[i]->name;
    return sidl_stand_in_create(names, type->ancestor_count + 1U, ex);
}

/* What a user's class throws meanwhile takes its place. */
static sidl_BaseInterface create(const char *class_name, const char *note)
{
    sidl_BaseInterface failure = NULL;
    sidl_BaseException thrown = sidl_create_by_name(class_name, &failure);
    if (!thrown && !failure)
        thrown = create_stand_in(class_name, &failure);
    if (thrown)
        sidl_BaseException_setNote(thrown, note, &failure);
    if (!failure)
        return (sidl_BaseInterface)thrown;
    sidl_release(thrown);
    return failure;
}

static void set_errno(sidl_BaseInterface thrown, int error)
{
    sidl_BaseInterface failure = NULL;
    sidl_rmi_NetworkException network = sidl_rmi_NetworkException__cast(thrown, &failure);
    if (network)
        sidl_rmi_NetworkException_setErrno(network, error, &failure);
    sidl_release(network);
    sidl_release(failure);
}

__attribute__((format(printf, 4, 0))) static void raise_with(sidl_BaseInterface *ex, const char *class_name,
                                                             int error, const char *format, va_list values)
{
    if (*ex)
        return;
    const int saved = errno;
    struct sidl_buffer note = {0};
    sidl_buffer_vprintf(&note, format, values);
    char text[128];
    if (error)
        sidl_buffer_printf(&note, ": %s", strerror_r(error, text, sizeof text));
    sidl_BaseInterface thrown = note.failed ? NULL : create(class_name, sidl_buffer_text(&note));
    if (error)
        set_errno(thrown, error);
    *ex = thrown ? thrown : sidl_spare_exception();
    sidl_buffer_free(&note);
    errno = saved;
}

void sidl_raise(sidl_BaseInterface *ex, const char *class_name, const char *format, ...)
{
    va_list values;
    va_start(values, format);
    raise_with(ex, class_name, 0, format, values);
    va_end(values);
}

void sidl_raise_errno(sidl_BaseInterface *ex, const char *class_name, int error, const char *format, ...)
{
    va_list values;
    va_start(values, format);
    raise_with(ex, class_name, error, format, values);
    va_end(values);
}

void sidl_raise_memory(sidl_BaseInterface *ex, const char *what)
{
    /* Creating the exception may itself run out of memory, and come back here. */
    static _Thread_local bool raising;
    if (raising) {
        *ex = *ex ? *ex : sidl_spare_exception();
        return;
    }
    raising = true;
    sidl_raise(ex, "sidl.MemAllocException", "out of memory for %s", what);
    raising = false;
}

/* A new reference, or NULL if `thrown` is no exception. */
static sidl_BaseException as_exception(sidl_BaseInterface thrown)
{
    sidl_BaseInterface failure = NULL;
    sidl_BaseException exception = sidl_BaseException__cast(thrown, &failure);
    sidl_release(failure);
    return exception;
}

void sidl_update_exception(sidl_BaseInterface thrown, const char *file, int32_t line, const char *function)
{
    sidl_BaseInterface failure = NULL;
    sidl_BaseException exception = as_exception(thrown);
    if (exception)
        sidl_BaseException_add(exception, file, line, function, &failure);
    sidl_release(failure);
    sidl_release(exception);
}

void sidl_report_exception(sidl_BaseInterface thrown)
{
    if (!thrown)
        return;
    sidl_BaseInterface failures[2] = {NULL, NULL};
    sidl_BaseException exception = as_exception(thrown);
    char *note = exception ? sidl_BaseException_getNote(exception, &failures[0]) : NULL;
    char *trace = exception ? sidl_BaseException_getTrace(exception, &failures[1]) : NULL;
    note = failures[0] ? NULL : note;
    trace = failures[1] ? NULL : trace;
    fprintf(stderr, "%s%s%s\n%s", sidl_object_type(thrown)->name, note ? ": " : "", note ? note : "",
            trace ? trace : "");
    free(note);
    free(trace);
    sidl_release(failures[0]);
    sidl_release(failures[1]);
    sidl_release(exception);
}

int SIDL_CATCH(sidl_BaseInterface thrown, const char *type)
{
    if (!thrown || !type)
        return FALSE;
    sidl_BaseInterface failure = NULL;
    const sidl_bool caught = sidl_BaseInterface_isType(thrown, type, &failure);
    sidl_release(failure);
    return caught && !failure;
}
