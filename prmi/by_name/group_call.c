/* Makes the calls of one prmi_group_call. Each member has one call under way at a time, and gets its next as
 * soon as it has answered. */
#include <prmi_binding.h>
#include <stdlib.h>

#include "prmi/by_name/markers.h"
#include "prmi/cohort/causes.h"
#include "prmi/cohort/fault.h"
#include "sidl_dynamic.h"
#include "sidl_rmi_Ticket.h"
#include "sidl_rmi_TicketBook.h"

struct member {
    sidl_BaseInterface object;
    const struct sidl_method *method;
    bool is_remote;
    sidl_BaseInterface unreachable; /* why it could not be asked for its methods */
};

struct call {
    struct sidl_frame frame;
    void **args;
    sidl_rmi_Ticket ticket;
    sidl_BaseInterface thrown;
};

struct round {
    const struct prmi_marker *markers;
    struct member *members;
    struct call *calls;
    int64_t size, count;
};

/* A proxy's own type may be only an interface of the object, so the server is asked for the rest. */
static const struct sidl_type *class_with(void *object, const char *name, sidl_BaseInterface *ex)
{
    const struct sidl_type *type = sidl_object_type(object);
    return sidl_type_method(type, name) ? type : sidl_object_class(object, ex);
}

const struct sidl_type *prmi_group_class(sidl_prmi_Group group, const char *method, sidl_BaseInterface *ex)
{
    const int32_t size = sidl_prmi_Group_getSize(group, ex);
    const struct sidl_type *type = NULL;
    /* The call itself reports a member that cannot be asked. */
    for (int32_t rank = 0; rank < size && !type; rank++) {
        sidl_release(*ex);
        void *member = sidl_prmi_Group_getMember(group, rank, ex);
        type = member ? class_with(member, method, ex) : NULL;
        sidl_release(member);
    }
    if (!type)
        sidl_raise(ex, PRMI_RANK_EXCEPTION, "%s: the group has no members.", method);
    else if (!sidl_type_method(type, method))
        sidl_raise(ex, PRMI_USAGE_EXCEPTION, "a member, a %s, has no method '%s'.", type->name, method);
    return *ex ? NULL : type;
}

static void find_method(struct member *member, int64_t rank, const char *name, sidl_BaseInterface *ex)
{
    member->is_remote = sidl_is_remote(member->object, ex);
    const struct sidl_type *type = class_with(member->object, name, &member->unreachable);
    if (member->unreachable)
        return;
    member->method = sidl_type_method(type, name);
    if (!member->method)
        sidl_raise(ex, PRMI_USAGE_EXCEPTION, "member %d, a %s, has no method '%s'.", (int)rank, type->name,
                   name);
    else if (member->method->flags & SIDL_METHOD_STATIC ||
             (member->is_remote && member->method->flags & SIDL_METHOD_LOCAL))
        sidl_raise(ex, PRMI_USAGE_EXCEPTION, "a group cannot call '%s' on member %d.",
                   member->method->signature, (int)rank);
}

static void gather_members(struct round *round, sidl_prmi_Group group, const char *name,
                           sidl_BaseInterface *ex)
{
    const struct sidl_method *checked = NULL;
    for (int64_t rank = 0; rank < round->size && !*ex; rank++) {
        struct member *member = &round->members[rank];
        member->object = sidl_prmi_Group_getMember(group, (int32_t)rank, ex);
        if (!*ex)
            find_method(member, rank, name, ex);
        if (!*ex && member->method && member->method != checked)
            prmi_markers_check(round->markers, checked = member->method, ex);
    }
}

/* True if the call is left under way. */
static bool start(const struct round *round, int64_t index)
{
    const struct member *member = &round->members[index % round->size];
    struct call *call = &round->calls[index];
    sidl_BaseInterface *ex = &call->thrown;
    *ex = sidl_retain(member->unreachable);
    if (!*ex && sidl_frame_open(&call->frame, member->method, ex))
        call->args = (void **)calloc(member->method->count + 1U, sizeof(void *));
    if (!call->args)
        sidl_raise_memory(ex, "a group call");
    if (!*ex)
        prmi_markers_deal(round->markers, index, &call->frame, call->args, ex);
    if (*ex)
        return false;
    if (!member->is_remote || member->method->flags & SIDL_METHOD_ONEWAY)
        sidl_invoke(member->object, member->method, call->args, ex);
    else
        call->ticket = sidl_send(member->object, member->method, call->args, ex);
    return call->ticket != NULL;
}

/* Starts a member's calls from `index` on, until one is under way. Gives that one, or a number past the last.
 */
static int64_t advance(const struct round *round, int64_t index)
{
    while (index < round->count && !start(round, index))
        index += round->size;
    return index;
}

static void finish(const struct round *round, int64_t index)
{
    const struct member *member = &round->members[index % round->size];
    struct call *call = &round->calls[index];
    if (call->ticket)
        sidl_receive(member->object, member->method, call->ticket, call->args, &call->thrown);
    sidl_release(call->ticket);
    call->ticket = NULL;
}

/* The book holds the calls whose members have more to do. One that it cannot take is finished in order. */
static void enter(const struct round *round, sidl_rmi_TicketBook *book, int64_t index)
{
    if (index + round->size >= round->count || index > INT32_MAX)
        return;
    sidl_BaseInterface ignored = NULL;
    if (!*book)
        *book = sidl_rmi_Ticket_createEmptyTicketBook(round->calls[index].ticket, &ignored);
    if (*book)
        sidl_rmi_TicketBook_insertWithID(*book, round->calls[index].ticket, (int32_t)index, &ignored);
    sidl_release(ignored);
}

static void run(const struct round *round)
{
    sidl_BaseInterface failure = NULL;
    sidl_rmi_TicketBook book = NULL;
    for (int64_t rank = 0; rank < round->size; rank++)
        if (round->members[rank].is_remote)
            enter(round, &book, advance(round, rank));
    for (int64_t rank = 0; rank < round->size; rank++)
        if (!round->members[rank].is_remote)
            advance(round, rank);
    while (book && !failure && !sidl_rmi_TicketBook_isEmpty(book, &failure)) {
        sidl_rmi_Ticket ticket = NULL;
        const int32_t index = sidl_rmi_TicketBook_removeReady(book, &ticket, &failure);
        sidl_release(ticket);
        if (failure)
            break;
        finish(round, index);
        enter(round, &book, advance(round, index + round->size));
    }
    sidl_release(failure);
    sidl_release(book);
    for (int64_t index = 0; index < round->count; index++) {
        if (!round->calls[index].args && !round->calls[index].thrown)
            start(round, index);
        finish(round, index);
    }
}

/* In the order of the values, so that a sum repeats bit for bit. */
static void conclude(const struct round *round, sidl_BaseInterface *ex)
{
    struct prmi_totals totals = {0};
    for (int64_t index = 0; index < round->count; index++) {
        struct call *call = &round->calls[index];
        if (!call->thrown)
            prmi_markers_reduce(round->markers, &call->frame, &totals, &call->thrown);
        sidl_frame_close(&call->frame);
        free((void *)call->args);
    }
    for (int64_t rank = 0; rank < round->size; rank++)
        for (int64_t index = rank; index < round->count; index += round->size) {
            sidl_BaseInterface thrown = round->calls[index].thrown;
            /* An exception cannot be a cause of itself twice: it would never be released. */
            if (thrown == *ex)
                sidl_release(thrown);
            else if (thrown)
                prmi_causes_add(ex, (int)rank, thrown);
        }
    prmi_markers_end(round->markers, &totals, ex);
}

void prmi_group_invoke(sidl_prmi_Group group, const char *method, sidl_BaseInterface *ex,
                       const struct prmi_marker markers[])
{
    *ex = NULL;
    if (!group || !method) {
        sidl_raise(ex, PRMI_USAGE_EXCEPTION, "prmi_group_call needs a group and a method's name.");
        return;
    }
    struct round round = {.markers = markers, .size = sidl_prmi_Group_getSize(group, ex)};
    round.count = *ex ? 0 : prmi_markers_calls(markers, method, (int32_t)round.size, ex);
    if (*ex || round.size == 0)
        return;
    round.members = calloc((size_t)round.size, sizeof *round.members);
    round.calls = calloc((size_t)round.count, sizeof *round.calls);
    if (round.members && round.calls)
        gather_members(&round, group, method, ex);
    else
        sidl_raise_memory(ex, "a group call");
    if (!*ex && round.members && round.calls) {
        run(&round);
        conclude(&round, ex);
    }
    for (int64_t rank = 0; round.members && rank < round.size; rank++) {
        sidl_release(round.members[rank].object);
        sidl_release(round.members[rank].unreachable);
    }
    free(round.members);
    free(round.calls);
}
