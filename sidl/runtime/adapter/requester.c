/* Makes the ordinary calls of an adapted channel, and turns their exceptions into losses. */
#include "sidl/runtime/adapter/requester.h"

#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "sidl/runtime/adapter/adapter.h"
#include "sidl/runtime/base/process.h"
#include "sidl_BaseException.h"
#include "sidl_Exception.h"
#include "sidl_dynamic.h"
#include "sidl_rmi_Invocation.h"
#include "sidl_rmi_ProtocolFactory.h"
#include "sidl_rmi_ProtocolTraits.h"
#include "sidl_rmi_Response.h"

static bool fail(struct sidl_requester *requester, enum sidl_loss loss, const char *why)
{
    requester->loss = loss;
    snprintf(requester->why, sizeof requester->why, "%s", why);
    return false;
}

/* Takes the exception. */
static bool fail_with_exception(struct sidl_requester *requester, enum sidl_loss loss,
                                sidl_BaseInterface thrown)
{
    const struct sidl_type *type = sidl_object_type(thrown);
    sidl_BaseInterface ignored = NULL;
    char *note = sidl_type_is(type, "sidl.BaseException")
                     ? sidl_BaseException_getNote((sidl_BaseException)thrown, &ignored)
                     : NULL;
    requester->loss = sidl_type_is(type, "sidl.MemAllocException") ? SIDL_LOSS_RESOURCE : loss;
    snprintf(requester->why, sizeof requester->why, "%s: %s", type->name, note ? note : "no note");
    free(note);
    sidl_release(ignored);
    sidl_release(thrown);
    return false;
}

bool sidl_protocol_allows_threads(const char *class_name)
{
    sidl_BaseInterface ex = NULL;
    void *handle = sidl_create_by_name(class_name, &ex);
    bool allowed = true;
    if (handle && sidl_type_is(sidl_object_type(handle), "sidl.rmi.ProtocolTraits"))
        allowed = sidl_rmi_ProtocolTraits_usesThreads(handle, &ex) && !ex &&
                  sidl_rmi_ProtocolTraits_supportsAsynchronous(handle, &ex) && !ex;
    sidl_release(ex);
    sidl_release(handle);
    return allowed;
}

bool sidl_requester_connect(struct sidl_requester *requester, const char *url)
{
    sidl_BaseInterface ex = NULL;
    requester->handle = sidl_rmi_ProtocolFactory_connectInstance(url, "sidl.BaseInterface", TRUE, &ex);
    if (ex)
        return fail_with_exception(requester, SIDL_LOSS_UNREACHABLE, ex);
    return requester->handle || fail(requester, SIDL_LOSS_UNREACHABLE, "its protocol found no object there");
}

void sidl_requester_close(struct sidl_requester *requester)
{
    if (!requester->handle)
        return;
    sidl_BaseInterface ignored = NULL;
    sidl_rmi_InstanceHandle_close(requester->handle, &ignored);
    sidl_release(ignored);
    sidl_release(requester->handle);
    requester->handle = NULL;
}

static struct sidl_char__array *call(sidl_rmi_InstanceHandle handle, struct sidl_char__array *packet,
                                     sidl_BaseInterface *ex)
{
    struct sidl_char__array *answer = NULL;
    sidl_rmi_Invocation invocation =
        sidl_rmi_InstanceHandle_createInvocation(handle, SIDL_ADAPTER_METHOD, ex);
    if (invocation)
        sidl_rmi_Invocation_packCharArray(invocation, SIDL_PACKET_KEY, packet, sidl_column_major_order, 1,
                                          FALSE, ex);
    sidl_rmi_Response response = invocation && !*ex ? sidl_rmi_Invocation_invokeMethod(invocation, ex) : NULL;
    sidl_BaseException thrown = response && !*ex ? sidl_rmi_Response_getExceptionThrown(response, ex) : NULL;
    if (thrown)
        *ex = (sidl_BaseInterface)thrown;
    else if (response && !*ex)
        sidl_rmi_Response_unpackCharArray(response, "_retval", &answer, sidl_column_major_order, 1, FALSE,
                                          ex);
    sidl_release(response);
    sidl_release(invocation);
    return answer;
}

bool sidl_requester_exchange(struct sidl_requester *requester, struct sidl_char__array *packet,
                             struct sidl_answer *answer)
{
    *answer = (struct sidl_answer){0};
    if (!packet)
        return fail(requester, SIDL_LOSS_RESOURCE, "there is no memory for a message");
    sidl_BaseInterface ex = NULL;
    answer->packet = call(requester->handle, packet, &ex);
    sidl_char__array_deleteRef(packet);
    if (SIDL_CATCH(ex, "sidl.PreViolation")) {
        sidl_release(ex);
        fail(requester, SIDL_LOSS_PROTOCOL, "its server knows nothing of collective calls");
    } else if (ex) {
        fail_with_exception(requester, SIDL_LOSS_CLOSED, ex);
    } else if (!sidl_packet_open(answer->packet, &answer->head, &answer->bytes)) {
        fail(requester, SIDL_LOSS_PROTOCOL, "it runs another version of prmi, or its answer was damaged");
    } else if (answer->head.flags & SIDL_PACKET_REFUSED) {
        requester->loss = SIDL_LOSS_PROTOCOL;
        snprintf(requester->why, sizeof requester->why, "%.*s", (int)answer->bytes.left, answer->bytes.at);
    } else {
        return true;
    }
    sidl_char__array_deleteRef(answer->packet);
    *answer = (struct sidl_answer){0};
    return false;
}

/* The URL with another id in place of the handle's; NULL if it does not end in that. */
static char *url_of_sibling(sidl_rmi_InstanceHandle handle, const char *url, struct sidl_reader id)
{
    sidl_BaseInterface ignored = NULL;
    char *own = sidl_rmi_InstanceHandle_getObjectID(handle, &ignored);
    char *sibling = NULL;
    const size_t stem = own && own[0] && strlen(own) < strlen(url) ? strlen(url) - strlen(own) : 0;
    if (stem > 0 && id.left > 0 && strcmp(url + stem, own) == 0 &&
        asprintf(&sibling, "%.*s%.*s", (int)stem, url, (int)id.left, (const char *)id.at) < 0)
        sibling = NULL;
    free(own);
    sidl_release(ignored);
    return sibling;
}

/* Where a protocol cannot reach the server's object for channels, the channel stays where it was opened. */
static void move_to_channel_object(struct sidl_requester *requester, char **url, struct sidl_reader id)
{
    struct sidl_requester moved = {0};
    char *new_url = url_of_sibling(requester->handle, *url, id);
    if (!new_url || !sidl_requester_connect(&moved, new_url)) {
        free(new_url);
        return;
    }
    sidl_requester_close(requester);
    *requester = moved;
    free(*url);
    *url = new_url;
}

bool sidl_requester_greet(struct sidl_requester *requester, char **url, enum sidl_service service,
                          bool threaded, uint64_t *token)
{
    const struct sidl_greeting greeting = {.place = sidl_place("pid"),
                                           .pid = (uint64_t)getpid(),
                                           .birth = sidl_process_birth(getpid()),
                                           .service = service,
                                           .threaded = threaded};
    const struct sidl_packet_head head = {.flags = SIDL_PACKET_OPEN};
    struct sidl_answer answer;
    if (!sidl_requester_exchange(requester, sidl_packet_create(head, &greeting, sizeof greeting), &answer))
        return false;
    *token = answer.head.token;
    move_to_channel_object(requester, url, answer.bytes);
    sidl_char__array_deleteRef(answer.packet);
    return true;
}
