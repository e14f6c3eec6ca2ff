/* Scenes of the classes of sidl.prmi and sidl.rmi, used directly. */
#include "tests/prmi/collective/scene.h"

static void serve_two_clients(SIDL_UNUSED suite_Subject subject)
{
    MUST(prmi_serve_clients(2, &ex));
}

SCENE_SERVED_BY(a_call_can_be_made_by_hand, serve_two_clients)
{
    struct sidl_string__array *urls = suite_Subject__getParallelURLs(subject, &ex);
    struct sidl_rmi_InstanceHandle__array *handles = sidl_rmi_InstanceHandle__array_create1d(callees);
    for (int32_t i = 0; i < callees; i++) {
        char *url = sidl_string__array_get1(urls, i);
        sidl_rmi_InstanceHandle each;
        MUST(each = sidl_rmi_ProtocolFactory_connectInstance(url, "suite.Subject", TRUE, &ex));
        sidl_rmi_InstanceHandle__array_set1(handles, i, each);
        release(each);
        free(url);
    }
    sidl_prmi_ParallelInstanceHandle handle = sidl_prmi_ParallelInstanceHandle__create(&ex);
    MUST(sidl_prmi_ParallelInstanceHandle_init(handle, handles, &ex));
    sidl_prmi_CollectiveInvocation invocation;
    MUST(invocation = sidl_prmi_ParallelInstanceHandle_createCollectiveInvocation(handle, "count", &ex));
    struct sidl_double__array *a = my_block(33);
    MUST(sidl_prmi_CollectiveInvocation_packDoubleArray(invocation, "a", a, 0, 1, FALSE, &ex));
    sidl_rmi_Response response;
    int64_t count = 0;
    MUST(response = sidl_prmi_CollectiveInvocation_invokeMethod(invocation, &ex));
    MUST(sidl_rmi_Response_unpackLong(response, "_retval", &count, &ex));
    REQUIRE(count == 33 && !sidl_rmi_Response_getExceptionThrown(response, &ex));
    THROWS("sidl.PreViolation", "nothing",
           sidl_prmi_ParallelInstanceHandle_createCollectiveInvocation(handle, "nothing", &ex));
    release(response);
    release(invocation);
    MUST(sidl_prmi_ParallelInstanceHandle_close(handle, &ex));
    release(handle);
    sidl_double__array_deleteRef(a);
    sidl_rmi_InstanceHandle__array_deleteRef(handles);
    sidl_string__array_deleteRef(urls);
}

static sidl_prmi_CollectiveInvocation begin(sidl_prmi_ParallelInstanceHandle handle, const char *method,
                                            int64_t stamp)
{
    sidl_prmi_CollectiveInvocation invocation;
    MUST(invocation = sidl_prmi_ParallelInstanceHandle_createCollectiveInvocation(handle, method, &ex));
    MUST(sidl_prmi_CollectiveInvocation_packLong(invocation, "stamp", stamp, &ex));
    return invocation;
}

static int64_t result_of(sidl_rmi_Response response)
{
    int64_t result = 0;
    MUST(sidl_rmi_Response_unpackLong(response, "_retval", &result, &ex));
    release(response);
    return result;
}

SCENE_SERVED_BY(the_factory_gives_handles_for_all_three_modes, serve_two_clients)
{
    struct sidl_string__array *urls = suite_Subject__getParallelURLs(subject, &ex);
    sidl_prmi_ParallelInstanceHandle handle;
    MUST(handle = sidl_rmi_ProtocolFactory_connectParallelInstance(urls, TRUE, &ex));
    sidl_prmi_CollectiveInvocation first = begin(handle, "mark", 1), second = begin(handle, "tick", 2);
    MUST(sidl_prmi_CollectiveInvocation_invokeOneWay(first, &ex));
    sidl_rmi_Ticket ticket;
    MUST(ticket = sidl_prmi_CollectiveInvocation_invokeNonblocking(second, &ex));
    REQUIRE(result_of(sidl_rmi_Ticket_getResponse(ticket, &ex)) == 2);

    sidl_rmi_InstanceHandle home;
    MUST(home = sidl_rmi_ProtocolFactory_connectIndependentInstance(urls, TRUE, &ex));
    char *url = sidl_rmi_InstanceHandle_getObjectURL(home, &ex),
         *expected = sidl_string__array_get1(urls, rank * callees / size);
    char *id = sidl_prmi_ParallelInstanceHandle_getObjectID(handle, &ex);
    REQUIRE(strcmp(url, expected) == 0 && strcmp(strrchr(url, '/') + 1, id) == 0);
    MUST(sidl_rmi_InstanceHandle_close(home, &ex));
    void *all[] = {home, ticket, first, second, handle};
    for (size_t i = 0; i < sizeof all / sizeof *all; i++)
        release(all[i]);
    free(url);
    free(expected);
    free(id);
    sidl_string__array_deleteRef(urls);
}

SCENE(a_book_takes_parallel_tickets)
{
    sidl_rmi_Ticket tickets[] = {suite_Subject_pause_send(subject, 0, 5, &ex),
                                 suite_Subject_pause_send(subject, 0, 0, &ex)},
                    ready;
    sidl_rmi_TicketBook book = sidl_rmi_Ticket_createEmptyTicketBook(tickets[0], &ex);
    for (int i = 0; i < 2; i++)
        MUST(sidl_rmi_TicketBook_insertWithID(book, tickets[i], i, &ex));
    for (int i = 0, id; i < 2; i++) {
        MUST(id = sidl_rmi_TicketBook_removeReady(book, &ready, &ex));
        REQUIRE(ready == tickets[id]);
        MUST(suite_Subject_pause_recv(subject, ready, &ex));
        release(ready);
        release(tickets[id]);
    }
    release(book);
}

SCENE_SERVED_BY(an_interface_can_be_connected_and_cast, serve_two_clients)
{
    suite_Sized sized;
    MUST(sized = suite_Sized__connectNamed(scene_name, &ex));
    suite_Subject again = suite_Subject__cast(sized, &ex);
    REQUIRE(suite_Sized_size(sized, &ex) == callees && again && suite_Subject_tick(again, 0, &ex) == 1 &&
            !suite_Crowd__cast(sized, &ex));
    release(sized);
    release(again);
}

static void serve_with_joined_parts(suite_Subject subject)
{
    sidl_prmi_ParallelArrayPart parts[] = {sidl_prmi_ParallelArrayPart__create(&ex),
                                           sidl_prmi_ParallelArrayPart__create(&ex)};
    sidl_prmi_ParallelArrayPart_setPartToBlock(parts[0], 0, &ex);
    sidl_prmi_ParallelArrayPart_setPartToWhole(parts[1], 1, &ex);
    struct sidl_prmi_ParallelArrayPart__array *both =
        sidl_prmi_ParallelArrayPart__array_create1dInit(2, parts);
    MUST(suite_Subject__setObjectArrayPart(subject, "bump.a", both, &ex));
    sidl_prmi_ParallelArrayPart__array_deleteRef(both);
    release(parts[0]);
    release(parts[1]);
    char *id;
    MUST(id = sidl_rmi_InstanceRegistry_registerParallelInstance((sidl_BaseClass)subject, &ex));
    require_equal_everywhere(strtoll(id + 2, NULL, 16));
    free(id);
    MUST(prmi_serve_clients(1, &ex));
}

/* By rows, each callee rank adds 1000 for each row before it in its own block. */
SCENE_SERVED_BY(an_objects_parts_are_joined_and_outrank_the_sidl, serve_with_joined_parts)
{
    double a[LAYOUT_RANKS * 2] = {0};
    const int32_t rows = rank == 0 ? 2 * callees : 0;
    sidl_prmi_ParallelArrayPart part = sidl_prmi_ParallelArrayPart__create(&ex);
    sidl_prmi_ParallelArrayPart_setPartToLength(part, 0, rows, &ex);
    MUST(prmi_set_part(subject, "bump.a", part, &ex));
    MUST(suite_Subject_size(subject, &ex));
    MUST(suite_Subject_bump(subject, a, rows, 1, &ex));
    for (int32_t i = 0; i < rows; i++)
        REQUIRE(a[i] == 1000 * (i % 2));
    release(part);
}

SCENE(a_collection_lists_its_members_until_they_leave)
{
    char name[32];
    snprintf(name, sizeof name, "of-rank-%d", rank);
    sidl_BaseClass members[] = {sidl_BaseClass__create(&ex), sidl_BaseClass__create(&ex)};
    for (int i = 0; i < 2; i++)
        MUST(sidl_prmi_Naming_joinCollection(name, (sidl_BaseInterface)members[i], &ex));
    for (int i = 0; i < 2; i++) {
        struct sidl_string__array *urls = sidl_prmi_Naming_resolveCollection(name, &ex);
        char *url = sidl_string__array_get1(urls, 0);
        REQUIRE(sidl_string__array_length(urls, 0) == 2 - i &&
                sidl_BaseClass__connect(url, &ex) == members[i]);
        release(members[i]);
        MUST(sidl_prmi_Naming_leaveCollection(name, (sidl_BaseInterface)members[i], &ex));
        release(members[i]);
        free(url);
        sidl_string__array_deleteRef(urls);
    }
}
