/* The exception classes that have state: sidl.SIDLException, its singleton, and sidl.rmi.NetworkException. */
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "sidl/runtime/base/buffer.h"
#include "sidl/runtime/object/raise.h"
#include "sidl/runtime/object/text.h"
#include "sidl_MemAllocException_Impl.h"
#include "sidl_SIDLException_Impl.h"
#include "sidl_String.h"
#include "sidl_io_Deserializer.h"
#include "sidl_io_Serializer.h"
#include "sidl_rmi_NetworkException_Impl.h"

/* It has a lock because one exception, above all the singleton, may reach several threads. */
struct sidl_SIDLException__data {
    pthread_mutex_t lock;
    char *note;
    struct sidl_buffer trace; /* the lines, each with its terminator */
};

struct sidl_rmi_NetworkException__data {
    int32_t hops, error;
};

static sidl_MemAllocException singleton;

/* Without its data an exception cannot be raised, so the constructors fall back on the singleton. */
static void *allocate_data(size_t size, sidl_BaseInterface *ex)
{
    void *data = calloc(1, size);
    *ex = data ? NULL : sidl_spare_exception();
    return data;
}

void impl_sidl_SIDLException__ctor(sidl_SIDLException self, sidl_BaseInterface *ex)
{
    struct sidl_SIDLException__data *data = allocate_data(sizeof *data, ex);
    if (data)
        pthread_mutex_init(&data->lock, NULL);
    sidl_SIDLException__set_data(self, data);
}

void impl_sidl_SIDLException__dtor(sidl_SIDLException self, sidl_BaseInterface *ex)
{
    *ex = NULL;
    struct sidl_SIDLException__data *data = sidl_SIDLException__get_data(self);
    pthread_mutex_destroy(&data->lock);
    free(data->note);
    sidl_buffer_free(&data->trace);
    free(data);
}

static struct sidl_SIDLException__data *lock(sidl_SIDLException self)
{
    struct sidl_SIDLException__data *data = sidl_SIDLException__get_data(self);
    pthread_mutex_lock(&data->lock);
    return data;
}

/* `complete` is false if memory ran out meanwhile. */
static void unlock(struct sidl_SIDLException__data *data, bool complete, sidl_BaseInterface *ex)
{
    pthread_mutex_unlock(&data->lock);
    *ex = complete ? NULL : sidl_spare_exception();
}

char *impl_sidl_SIDLException_getNote(sidl_SIDLException self, sidl_BaseInterface *ex)
{
    struct sidl_SIDLException__data *data = lock(self);
    char *note = sidl_String_strdup(data->note);
    unlock(data, note || !data->note, ex);
    return note;
}

void impl_sidl_SIDLException_setNote(sidl_SIDLException self, const char *message, sidl_BaseInterface *ex)
{
    struct sidl_SIDLException__data *data = lock(self);
    unlock(data, sidl_store_text(&data->note, message), ex);
}

/* The lines as they are kept, and one more terminator. */
static char *copy_trace(sidl_SIDLException self, size_t *size, sidl_BaseInterface *ex)
{
    struct sidl_SIDLException__data *data = lock(self);
    char *lines = sidl_String_alloc(data->trace.size);
    *size = lines ? data->trace.size : 0;
    if (*size > 0)
        memcpy(lines, data->trace.data, *size);
    unlock(data, lines != NULL, ex);
    return lines;
}

char *impl_sidl_SIDLException_getTrace(sidl_SIDLException self, sidl_BaseInterface *ex)
{
    size_t size;
    char *trace = copy_trace(self, &size, ex);
    for (size_t i = 0; i < size; i++) {
        if (trace[i] == '\0')
            trace[i] = '\n';
    }
    return trace;
}

void impl_sidl_SIDLException_addLine(sidl_SIDLException self, const char *line, sidl_BaseInterface *ex)
{
    struct sidl_SIDLException__data *data = lock(self);
    if (line)
        sidl_put(&data->trace, line, strlen(line) + 1);
    const bool added = !data->trace.failed;
    data->trace.failed = false;
    unlock(data, added, ex);
}

void impl_sidl_SIDLException_add(sidl_SIDLException self, const char *file, int32_t line, const char *method,
                                 sidl_BaseInterface *ex)
{
    char *text;
    if (asprintf(&text, "in %s at %s:%d", method ? method : "unknown", file ? file : "unknown", line) < 0) {
        *ex = sidl_spare_exception();
        return;
    }
    sidl_SIDLException_addLine(self, text, ex);
    free(text);
}

static void pack_trace(const char *lines, size_t size, sidl_io_Serializer to, sidl_BaseInterface *ex)
{
    int32_t count = 0;
    for (size_t at = 0; at < size; at += strlen(lines + at) + 1)
        count++;
    sidl_io_Serializer_packInt(to, "traceSize", count, ex);
    /* An empty line would crash a Babel receiver. */
    for (size_t at = 0; at < size && !*ex; at += strlen(lines + at) + 1)
        sidl_io_Serializer_packString(to, "traceline", lines[at] ? lines + at : " ", ex);
}

void impl_sidl_SIDLException_packObj(sidl_SIDLException self, sidl_io_Serializer to, sidl_BaseInterface *ex)
{
    size_t size = 0;
    char *note = impl_sidl_SIDLException_getNote(self, ex);
    char *lines = *ex ? NULL : copy_trace(self, &size, ex);
    if (!*ex)
        sidl_io_Serializer_packString(to, "d_message", note, ex);
    if (!*ex)
        pack_trace(lines, size, to, ex);
    free(lines);
    free(note);
}

static void clear_trace(sidl_SIDLException self)
{
    struct sidl_SIDLException__data *data = lock(self);
    data->trace.size = 0;
    pthread_mutex_unlock(&data->lock);
}

void impl_sidl_SIDLException_unpackObj(sidl_SIDLException self, sidl_io_Deserializer from,
                                       sidl_BaseInterface *ex)
{
    char *note = NULL;
    int32_t count = 0;
    sidl_io_Deserializer_unpackString(from, "d_message", &note, ex);
    if (!*ex)
        impl_sidl_SIDLException_setNote(self, note, ex);
    free(note);
    if (!*ex)
        sidl_io_Deserializer_unpackInt(from, "traceSize", &count, ex);
    clear_trace(self);
    for (int32_t i = 0; i < count && !*ex; i++) {
        char *line = NULL;
        sidl_io_Deserializer_unpackString(from, "traceline", &line, ex);
        if (!*ex)
            impl_sidl_SIDLException_addLine(self, line ? line : "", ex);
        free(line);
    }
}

/* This follows the registration of the classes, whose constructors have a priority. */
__attribute__((constructor)) static void reserve_singleton(void)
{
    sidl_BaseInterface ex;
    singleton = sidl_MemAllocException__create(&ex);
    if (singleton)
        sidl_MemAllocException_setNote(singleton, "out of memory", &ex);
    sidl_release(ex);
}

sidl_BaseInterface sidl_spare_exception(void)
{
    if (singleton)
        clear_trace((sidl_SIDLException)singleton);
    return sidl_retain(singleton);
}

sidl_MemAllocException impl_sidl_MemAllocException_getSingletonException(sidl_BaseInterface *ex)
{
    *ex = NULL;
    return (sidl_MemAllocException)sidl_spare_exception();
}

void impl_sidl_rmi_NetworkException__ctor(sidl_rmi_NetworkException self, sidl_BaseInterface *ex)
{
    sidl_rmi_NetworkException__set_data(self,
                                        allocate_data(sizeof(struct sidl_rmi_NetworkException__data), ex));
}

void impl_sidl_rmi_NetworkException__dtor(sidl_rmi_NetworkException self, sidl_BaseInterface *ex)
{
    *ex = NULL;
    free(sidl_rmi_NetworkException__get_data(self));
}

int32_t impl_sidl_rmi_NetworkException_getHopCount(sidl_rmi_NetworkException self, sidl_BaseInterface *ex)
{
    *ex = NULL;
    return sidl_rmi_NetworkException__get_data(self)->hops;
}

void impl_sidl_rmi_NetworkException_setErrno(sidl_rmi_NetworkException self, int32_t error,
                                             sidl_BaseInterface *ex)
{
    *ex = NULL;
    sidl_rmi_NetworkException__get_data(self)->error = error;
}

int32_t impl_sidl_rmi_NetworkException_getErrno(sidl_rmi_NetworkException self, sidl_BaseInterface *ex)
{
    *ex = NULL;
    return sidl_rmi_NetworkException__get_data(self)->error;
}

void impl_sidl_rmi_NetworkException_packObj(sidl_rmi_NetworkException self, sidl_io_Serializer to,
                                            sidl_BaseInterface *ex)
{
    const struct sidl_rmi_NetworkException__data *data = sidl_rmi_NetworkException__get_data(self);
    impl_sidl_SIDLException_packObj((sidl_SIDLException)self, to, ex);
    if (!*ex)
        sidl_io_Serializer_packInt(to, "d_hop_count", data->hops, ex);
    if (!*ex)
        sidl_io_Serializer_packInt(to, "d_errno", data->error, ex);
}

void impl_sidl_rmi_NetworkException_unpackObj(sidl_rmi_NetworkException self, sidl_io_Deserializer from,
                                              sidl_BaseInterface *ex)
{
    struct sidl_rmi_NetworkException__data *data = sidl_rmi_NetworkException__get_data(self);
    impl_sidl_SIDLException_unpackObj((sidl_SIDLException)self, from, ex);
    if (!*ex)
        sidl_io_Deserializer_unpackInt(from, "d_hop_count", &data->hops, ex);
    if (!*ex)
        sidl_io_Deserializer_unpackInt(from, "d_errno", &data->error, ex);
    if (data->hops < INT32_MAX)
        data->hops++;
}
