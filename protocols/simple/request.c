/* Answers CREATE, EXEC and SERIAL, and holds the Return that writes the reply. */
#include "protocols/simple/request.h"

#include <stdlib.h>

#include "protocols/simple/frame.h"
#include "sidl/runtime/loader/loader.h"
#include "sidl/runtime/object/text.h"
#include "sidl/runtime/rmi/exec.h"
#include "sidl_String.h"
#include "sidl_dynamic.h"
#include "sidl_internal_simple_Call.h"
#include "sidl_internal_simple_Return_Impl.h"

struct sidl_internal_simple_Return__data {
    struct sidl_buffer frame;
    size_t header_size; /* where the outcome begins */
    bool threw;
};

static struct sidl_internal_simple_Return__data *reply_data(sidl_rmi_Return reply)
{
    return sidl_internal_simple_Return__get_data((sidl_internal_simple_Return)reply);
}

void impl_sidl_internal_simple_Return__ctor(sidl_internal_simple_Return self, sidl_BaseInterface *ex)
{
    sidl_internal_simple_Return__set_data(
        self, sidl_allocate(sizeof(struct sidl_internal_simple_Return__data), "a reply", ex));
}

void impl_sidl_internal_simple_Return__dtor(sidl_internal_simple_Return self, sidl_BaseInterface *ex)
{
    *ex = NULL;
    struct sidl_internal_simple_Return__data *data = sidl_internal_simple_Return__get_data(self);
    sidl_buffer_free(&data->frame);
    free(data);
}

void impl_sidl_internal_simple_Return_throwException(sidl_internal_simple_Return self,
                                                     sidl_BaseException thrown, sidl_BaseInterface *ex)
{
    struct sidl_internal_simple_Return__data *data = sidl_internal_simple_Return__get_data(self);
    data->frame.size = data->header_size;
    data->frame.failed = false;
    data->threw = true;
    sidl_internal_simple_Return_packBool(self, "_threw", TRUE, ex);
    if (!*ex)
        sidl_internal_simple_Return_packSerializable(self, "_ex", (sidl_io_Serializable)thrown, ex);
}

/* Begins the reply as a success. */
static bool begin_reply(struct sidlx_request *request, sidl_BaseInterface *ex)
{
    request->reply = (sidl_rmi_Return)sidl_internal_simple_Return__create(ex);
    if (!request->reply)
        return false;
    struct sidl_internal_simple_Return__data *data = reply_data(request->reply);
    sidlx_frame_begin(&data->frame, (sidl_io_Serializer)request->reply);
    sidlx_header_put(&data->frame, "RESP", request->id, request->method);
    data->header_size = data->frame.size;
    sidl_put_u8(&data->frame, 0);
    if (!data->frame.failed)
        return true;
    sidl_release(request->reply);
    request->reply = NULL;
    sidl_raise_memory(ex, "a reply");
    return false;
}

/* Makes *ex, if it is set, the outcome. If that cannot be packed, the reason takes its place once. */
static const struct sidl_buffer *end_reply(struct sidlx_request *request, sidl_BaseInterface *ex)
{
    if (!request->reply)
        return NULL;
    struct sidl_buffer *frame = &reply_data(request->reply)->frame;
    if (!*ex)
        sidlx_frame_end(frame, ex);
    for (int tries = 0; tries < 2 && *ex; tries++) {
        sidl_BaseInterface thrown = *ex;
        sidl_rmi_Return_throwException(request->reply, (sidl_BaseException)thrown, ex);
        sidl_release(thrown);
        if (!*ex)
            sidlx_frame_end(frame, ex);
    }
    return *ex ? NULL : frame;
}

/* Takes the same time wherever the bytes differ. */
static bool take_cookie(struct sidl_reader *reader, const struct sidl_buffer *cookie)
{
    const unsigned char *bytes = sidl_take(reader, cookie->size);
    volatile unsigned difference = !bytes;
    for (size_t i = 0; bytes && i < cookie->size; i++)
        difference |= bytes[i] ^ cookie->data[i];
    return difference == 0;
}

bool sidlx_request_open(struct sidlx_request *request, const struct sidl_buffer *cookie,
                        sidl_BaseInterface *ex)
{
    request->call = (sidl_rmi_Call)sidl_internal_simple_Call__create(ex);
    if (!request->call)
        return false;
    struct sidl_reader *reader = sidlx_frame_open(&request->frame, (sidl_io_Deserializer)request->call);
    const unsigned char *payload = reader->at;
    if (!take_cookie(reader, cookie)) {
        sidl_raise(ex, "sidlx.rmi.UnauthorizedCallException",
                   "a request came with the wrong cookie; its client must call SimHandle.setCookie");
        return false;
    }
    if (sidlx_skip(reader, "CREATE:"))
        request->method = sidl_String_strdup_ex("CREATE", ex);
    else if (sidlx_skip(reader, "SERIAL:"))
        request->method = sidl_String_strdup_ex("SERIAL", ex);
    else if (!sidlx_header_get(reader, "EXEC", &request->id, &request->method))
        sidl_raise(
            ex, SIDLX_UNRECOVERABLE,
            "a request is no CREATE, EXEC or SERIAL; its client may send a cookie that this server lacks");
    request->header_size = (size_t)(reader->at - payload);
    return !*ex;
}

/* The built-in classes that would hand a stranger this process's files, descriptors or inner workings, or run
 * its programs. */
static bool is_kept_from_peers(const char *name)
{
    static const char *const kept[] = {"sidl.internal.",         "sidl.DLL",
                                       "sidl.DFinder",           "sidl.prmi.MPIParallelContext",
                                       "sidl.prmi.Job",          "sidlx.rmi.IPv4Socket",
                                       "sidlx.rmi.ClientSocket", "sidlx.rmi.SimpleOrb",
                                       "sidlx.rmi.SimHandle"};
    for (size_t i = 0; i < sizeof kept / sizeof *kept; i++) {
        if (sidl_String_startsWith(name, kept[i]))
            return true;
    }
    return false;
}

/* Gives the peer a count on the object. The request keeps none, so that the peer's release can be the last.
 */
static void lend(struct sidlx_request *request, void *object, sidl_BaseInterface *ex)
{
    request->has_lent = sidl_lend(object);
    if (!request->has_lent)
        sidl_raise_memory(ex, "an object's id");
}

/* Babel's client ignores an exception in this reply, so a failure begins none. */
static void answer_create(struct sidlx_request *request, const char *name, sidl_BaseInterface *ex)
{
    if (is_kept_from_peers(name)) {
        sidl_raise(ex, "sidlx.rmi.UnauthorizedCallException", "a client may not create a %.200s", name);
        return;
    }
    void *object = sidl_create_by_name(name, ex);
    if (!object) {
        sidl_raise(ex, "sidl.rmi.ObjectDoesNotExistException",
                   "a client asked for a '%.200s', which has no implementation here. Link it in, or name its "
                   ".scl file in SIDL_DLL_PATH. %s",
                   name, sidl_loader_problem());
        return;
    }
    request->id = sidl_instance_id(object);
    if (request->id)
        lend(request, object, ex);
    else
        sidl_raise_memory(ex, "an object's id");
    sidl_release(object);
    if (!*ex)
        begin_reply(request, ex);
}

static void answer_call(struct sidlx_request *request, bool serial, sidl_BaseInterface *ex)
{
    if (!begin_reply(request, ex))
        return;
    void *object = sidl_instance_find(request->id);
    if (!object) {
        sidl_raise(ex, "sidl.rmi.ObjectDoesNotExistException",
                   "the server has no object with the id '%.64s': it was released, or never existed",
                   request->id);
        return;
    }
    sidl_exec_for_peer(object, serial ? "_serialize" : request->method, request->call, request->reply, ex);
    /* The client of a SERIAL goes on to send deleteRef. */
    if (serial && !*ex && !reply_data(request->reply)->threw)
        lend(request, object, ex);
    sidl_release(object);
}

const struct sidl_buffer *sidlx_request_answer(struct sidlx_request *request, sidl_BaseInterface *ex)
{
    /* The frame has grown, and perhaps moved, since its header was read. */
    sidl_take(sidlx_frame_open(&request->frame, (sidl_io_Deserializer)request->call), request->header_size);
    if (request->id) {
        answer_call(request, false, ex);
        return end_reply(request, ex);
    }
    char *name = NULL;
    sidl_rmi_Call_unpackString(request->call, "name", &name, ex);
    if (!name) {
        sidl_raise(ex, SIDLX_UNRECOVERABLE, "a %s request names nothing", request->method);
    } else if (strcmp(request->method, "CREATE") == 0) {
        answer_create(request, name, ex);
        free(name);
    } else {
        request->id = name;
        answer_call(request, true, ex);
    }
    return end_reply(request, ex);
}

const struct sidl_buffer *sidlx_request_refuse(struct sidlx_request *request, sidl_BaseInterface *ex)
{
    sidl_BaseInterface failure = NULL;
    if (request->id)
        begin_reply(request, &failure);
    sidl_release(failure);
    return end_reply(request, ex);
}

void sidlx_request_close(struct sidlx_request *request, bool delivered)
{
    const bool received = delivered && request->reply && !reply_data(request->reply)->threw;
    void *unclaimed = request->has_lent && !received ? sidl_instance_find(request->id) : NULL;
    if (unclaimed)
        sidl_end_count(unclaimed, true, 0);
    sidl_release(unclaimed);
    sidl_release(request->call);
    sidl_release(request->reply);
    sidl_buffer_free(&request->frame);
    free(request->id);
    free(request->method);
    *request = (struct sidlx_request){0};
}
