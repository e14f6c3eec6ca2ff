/* Scenes about what an ordinary proxy's session carries, and how it begins and ends. */
#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "sidl_rmi_InstanceHandle.h"
#include "sidl_rmi_ProtocolFactory.h"
#include "sidl_rmi_Response.h"
#include "tests/prmi/ordinary/desk.h"

static struct sidl_char__array *pattern(int32_t length)
{
    struct sidl_char__array *bytes = sidl_char__array_create1d(length);
    for (int32_t i = 0; i < length; i++)
        sidlArrayElem1(bytes, i) = (char)(i % 251 + length);
    return bytes;
}

/* Takes the array. */
static void require_reversed(struct sidl_char__array *bytes, int32_t length)
{
    REQUIRE(sidlLength(bytes, 0) == length);
    for (int32_t i = 0; i < length; i++)
        REQUIRE(sidlArrayElem1(bytes, length - 1 - i) == (char)(i % 251 + length));
    sidl_char__array_deleteRef(bytes);
}

static void reverse_both_ways(desk_Clerk clerk, int32_t length)
{
    struct sidl_char__array *bytes = pattern(length), *reversed;
    sidl_rmi_Ticket ticket, dropped;
    MUST(dropped = desk_Clerk_reverse_send(clerk, bytes, &ex));
    MUST(ticket = desk_Clerk_reverse_send(clerk, bytes, &ex));
    release(dropped);
    MUST(reversed = desk_Clerk_reverse(clerk, bytes, &ex));
    require_reversed(reversed, length);
    MUST(reversed = desk_Clerk_reverse_recv(clerk, ticket, &ex));
    require_reversed(reversed, length);
    release(ticket);
    sidl_char__array_deleteRef(bytes);
}

/* A message becomes a long one near 2 KiB, and then has every amount of padding. */
void values_of_any_length_arrive(desk_Clerk clerk)
{
    desk_Clerk parallel;
    MUST(parallel = desk_Clerk__connectNamed("one", &ex));
    for (int32_t length = 1950; length < 2100; length++)
        reverse_both_ways(length % 32 < 16 ? clerk : parallel, length);
    for (int32_t length = 1; length < 10000000; length = 9 * length + 1)
        reverse_both_ways(clerk, length);
    release(parallel);
    release(clerk);
}

/* The server takes 64 KiB, and this process 1 MiB. */
void what_is_too_long_fails_only_its_call(desk_Clerk clerk)
{
    struct sidl_char__array *bytes = pattern(100000);
    RAISES(desk_Clerk_reverse(clerk, bytes, &ex), "sidl.rmi.ProtocolException", "PRMI_MAX_HEADER_BYTES");
    RAISES(desk_Clerk_blank(clerk, 2000000, &ex), "sidl.rmi.ProtocolException", "PRMI_MAX_HEADER_BYTES");
    reverse_both_ways(clerk, 50000);
    sidl_char__array_deleteRef(bytes);
    release(clerk);
}

static int32_t count_clerks(desk_Clerk clerk)
{
    int32_t clerks;
    MUST(clerks = desk_Clerk_clerks(clerk, &ex));
    return clerks;
}

/* They are more than either process has descriptors. */
void objects_go_with_their_proxies(desk_Clerk clerk)
{
    enum { HIRED = 3000 };
    static desk_Clerk hired[HIRED];
    const int32_t before = count_clerks(clerk);
    for (int i = 0; i < HIRED; i++)
        MUST(hired[i] = desk_Clerk_hire(clerk, &ex));
    REQUIRE(count_clerks(hired[HIRED - 1]) == before + HIRED);
    for (int i = 0; i < HIRED - 1; i++)
        release(hired[i]);
    REQUIRE(count_clerks(clerk) == before + 1);
    /* A result that nobody takes goes with the proxy that it was sent to. */
    release(desk_Clerk_hire_send(hired[HIRED - 1], &ex));
    release(hired[HIRED - 1]);
    REQUIRE(count_clerks(clerk) == before);
    release(clerk);
}

void connecting_tells_types_and_urls(desk_Clerk clerk)
{
    char *url = desk_Clerk__getURL(clerk, &ex);
    desk_Field field;
    MUST(field = desk_Field__connect(url, &ex));
    REQUIRE(!field);
    url[strlen(url) - 1] = '?';
    RAISES(desk_Clerk__connect(url, &ex), "sidl.rmi.ObjectDoesNotExistException", "no ");
    *strrchr(url, '/') = '\0';
    RAISES(desk_Clerk__connect(url, &ex), "sidl.rmi.MalformedURLException", "names a server and no object");
    RAISES(desk_Clerk__createRemote(url, &ex), "sidl.rmi.ObjectDoesNotExistException",
           "does not serve the class desk.Clerk");
    RAISES(desk_Clerk__connect("prmi://nowhere/1", &ex), "sidl.rmi.MalformedURLException", "host:port");
    free(url);
    release(clerk);
}

static sidl_rmi_Invocation begin(sidl_rmi_InstanceHandle handle, const char *method, sidl_bool fails)
{
    sidl_rmi_Invocation invocation;
    MUST(invocation = sidl_rmi_InstanceHandle_createInvocation(handle, method, &ex));
    MUST(sidl_rmi_Invocation_packBool(invocation, "fails", fails, &ex));
    return invocation;
}

static int32_t count_by_hand(sidl_rmi_InstanceHandle handle)
{
    int32_t count;
    sidl_rmi_Invocation invocation;
    sidl_rmi_Response response;
    MUST(invocation = sidl_rmi_InstanceHandle_createInvocation(handle, "count", &ex));
    MUST(response = sidl_rmi_Invocation_invokeMethod(invocation, &ex));
    MUST(sidl_rmi_Response_unpackInt(response, "_retval", &count, &ex));
    release(response);
    release(invocation);
    return count;
}

static void fail_by_hand(sidl_rmi_InstanceHandle handle)
{
    sidl_rmi_Invocation invocation = begin(handle, "work", TRUE);
    sidl_rmi_Ticket ticket;
    sidl_rmi_Response response;
    MUST(ticket = sidl_rmi_Invocation_invokeNonblocking(invocation, &ex));
    MUST(response = sidl_rmi_Ticket_getResponse(ticket, &ex));
    void *thrown = sidl_rmi_Response_getExceptionThrown(response, &ex);
    RAISES(ex = thrown, "desk.Refusal", "not today");
    release(response);
    release(ticket);
    release(invocation);
}

void calls_can_be_made_by_hand(desk_Clerk clerk)
{
    char *url = desk_Clerk__getURL(clerk, &ex);
    sidl_rmi_InstanceHandle handle;
    MUST(handle = sidl_rmi_ProtocolFactory_connectInstance(url, "desk.Field", TRUE, &ex));
    REQUIRE(!handle);
    MUST(handle = sidl_rmi_ProtocolFactory_connectInstance(url, "desk.Clerk", TRUE, &ex));
    const int32_t before = count_by_hand(handle);
    fail_by_hand(handle);
    const char *const oneways[] = {"post", "postToAll"};
    for (int i = 0; i < 2; i++) {
        sidl_rmi_Invocation invocation = begin(handle, oneways[i], i == 0);
        MUST(sidl_rmi_Invocation_invokeOneWay(invocation, &ex));
        release(invocation);
    }
    REQUIRE(count_by_hand(handle) == before + 4);
    RAISES(sidl_rmi_InstanceHandle_close(handle, &ex), "desk.Refusal", "post (call 3)");
    RAISES(sidl_rmi_InstanceHandle_createInvocation(handle, "count", &ex), "sidl.PreViolation", "closed");
    char *its = sidl_rmi_InstanceHandle_getObjectURL(handle, &ex);
    REQUIRE(strcmp(its, url) == 0);
    free(its);
    free(url);
    release(handle);
    release(clerk);
}

void a_lost_independent_call_is_named(desk_Clerk clerk)
{
    desk_Clerk parallel;
    MUST(parallel = desk_Clerk__connectNamed("lost", &ex));
    const pid_t process = stop_server(clerk);
    MUST(desk_Clerk_post(parallel, FALSE, &ex));
    kill(process, SIGKILL);
    RAISES(prmi_flush(parallel, &ex), "sidl.prmi.PeerLostException", "desk.Clerk.post on 'lost' failed");
    release(parallel);
    release(clerk);
}

void the_last_call_is_answered(desk_Clerk clerk)
{
    desk_Clerk mine = desk_Clerk__create(&ex);
    MUST(desk_Clerk_stopWith(clerk, mine, &ex));
    release(mine);
    release(clerk);
}

static desk_Clerk connect_again(desk_Clerk clerk)
{
    char *url = desk_Clerk__getURL(clerk, &ex);
    desk_Clerk again;
    MUST(again = desk_Clerk__connect(url, &ex));
    free(url);
    return again;
}

/* The first call fills the link, so the others are still queued here when the time runs out. */
void calls_outlast_a_timeout(desk_Clerk clerk)
{
    desk_Clerk hasty = connect_again(clerk), mine = desk_Clerk__create(&ex);
    struct sidl_char__array *bytes = pattern(20000000);
    const pid_t process = stop_server(clerk);
    counted = 0;
    release(desk_Clerk_reverse_send(hasty, bytes, &ex));
    MUST(desk_Clerk_ask(hasty, mine, &ex));
    MUST(desk_Clerk_post(hasty, TRUE, &ex));
    release(mine);
    prmi_set_timeout(hasty, 0.02);
    RAISES(desk_Clerk_count(hasty, &ex), "sidl.rmi.TimeOutException", "broken");
    RAISES(desk_Clerk_work_send(hasty, FALSE, &ex), "sidl.rmi.TimeOutException", "broken");
    kill(process, SIGCONT);
    MUST(desk_Clerk_processId(clerk, &ex));
    REQUIRE(counted == 1);
    /* Its answers need not come before those to another proxy. */
    do {
        SIDL_CLEAR(ex);
        prmi_flush(hasty, &ex);
    } while (SIDL_CATCH(ex, "sidl.rmi.TimeOutException") && !tells_of("post (call 3)") && usleep(1000) == 0);
    REQUIRE(tells_of("post (call 3)"));
    SIDL_CLEAR(ex);
    sidl_char__array_deleteRef(bytes);
    release(hasty);
    release(clerk);
}

/* The URL in a response that is read by hand keeps its object too. */
void results_outlast_their_proxy(desk_Clerk clerk)
{
    const int32_t before = count_clerks(clerk);
    desk_Clerk brief = connect_again(clerk), hired;
    sidl_rmi_Ticket tickets[] = {desk_Clerk_hire_send(brief, &ex), desk_Clerk_hire_send(brief, &ex)};
    release(brief);
    MUST(hired = desk_Clerk_hire_recv(clerk, tickets[0], &ex));
    sidl_rmi_Response response;
    sidl_rmi_InstanceHandle handle;
    char *url = NULL;
    MUST(response = sidl_rmi_Ticket_getResponse(tickets[1], &ex));
    MUST(sidl_rmi_Response_unpackString(response, "_retval", &url, &ex));
    release(response);
    release(tickets[0]);
    release(tickets[1]);
    REQUIRE(count_clerks(hired) == before + 2);
    MUST(handle = sidl_rmi_ProtocolFactory_connectInstance(url, "desk.Clerk", FALSE, &ex));
    MUST(sidl_rmi_InstanceHandle_close(handle, &ex));
    release(handle);
    release(hired);
    REQUIRE(count_clerks(clerk) == before);
    free(url);
    release(clerk);
}

void a_result_needs_no_second_answer(desk_Clerk clerk)
{
    const int32_t before = count_clerks(clerk);
    desk_Clerk brief = connect_again(clerk), hired;
    sidl_rmi_Ticket ticket = desk_Clerk_hire_send(brief, &ex);
    release(brief);
    MUST(sidl_rmi_Ticket_block(ticket, &ex));
    const pid_t process = stop_server(clerk);
    hired = desk_Clerk_hire_recv(clerk, ticket, &ex);
    const bool has_come = !ex;
    release(ticket);
    kill(process, SIGCONT);
    REQUIRE(has_come);
    REQUIRE(count_clerks(hired) == before + 1);
    release(hired);
    REQUIRE(count_clerks(clerk) == before);
    release(clerk);
}

void a_reply_may_release_its_own_proxy(desk_Clerk clerk)
{
    const int32_t before = count_clerks(clerk);
    desk_Clerk first = connect_again(clerk), second;
    for (int i = 0; i < 2000; i++) {
        MUST(desk_Clerk_replace(first, &first, &second, &ex));
        count_clerks(second);
        release(second);
    }
    release(first);
    while (count_clerks(clerk) != before)
        usleep(1000);
    release(clerk);
}

/* A result that cannot have been welcomed, since its server is stopped. */
static desk_Clerk hire_and_stop(desk_Clerk clerk, pid_t *process)
{
    desk_Clerk hired;
    sidl_rmi_Ticket ticket = desk_Clerk_hire_send(clerk, &ex);
    MUST(sidl_rmi_Ticket_block(ticket, &ex));
    *process = stop_server(clerk);
    MUST(hired = desk_Clerk_hire_recv(clerk, ticket, &ex));
    release(ticket);
    return hired;
}

void a_child_does_not_wait_for_the_parents_welcome(desk_Clerk clerk)
{
    pid_t process;
    desk_Clerk hired = hire_and_stop(clerk, &process);
    const pid_t child = fork();
    if (child == 0) {
        RAISES(desk_Field__cast(hired, &ex), "sidl.prmi.PeerLostException", "forked");
        _exit(0);
    }
    int status;
    kill(process, SIGCONT);
    REQUIRE(waitpid(child, &status, 0) == child && status == 0);
    release(hired);
    release(clerk);
}

static void *continue_soon(void *process)
{
    usleep(50000);
    kill(*(pid_t *)process, SIGCONT);
    return NULL;
}

void a_fresh_result_raises_a_mismatch_at_once(desk_Clerk clerk)
{
    pid_t process;
    pthread_t waker;
    desk_Clerk hired = hire_and_stop(clerk, &process);
    REQUIRE(pthread_create(&waker, NULL, continue_soon, &process) == 0);
    RAISES(post_an_int(hired, &ex), "sidl.prmi.MismatchException", "differs");
    pthread_join(waker, NULL);
    release(hired);
    release(clerk);
}

void a_child_leaves_the_parents_calls_alone(desk_Clerk clerk)
{
    MUST(desk_Clerk_post(clerk, TRUE, &ex));
    const pid_t process = stop_server(clerk);
    MUST(desk_Clerk_post(clerk, FALSE, &ex));
    const pid_t child = fork();
    if (child == 0) {
        MUST(prmi_finalize(&ex));
        _exit(0);
    }
    int status;
    REQUIRE(waitpid(child, &status, 0) == child);
    kill(process, SIGCONT);
    REQUIRE(status == 0);
    RAISES(desk_Clerk_deleteRef(clerk, &ex), "desk.Refusal", "post (call 1)");
}

void lost_tickets_fail_aloud(desk_Clerk clerk)
{
    const pid_t process = stop_server(clerk);
    sidl_rmi_Ticket ticket;
    MUST(ticket = desk_Clerk_work_send(clerk, FALSE, &ex));
    kill(process, SIGKILL);
    RAISES(desk_Clerk_count(clerk, &ex), "sidl.prmi.PeerLostException", "lost");
    RAISES(desk_Clerk_work_send(clerk, FALSE, &ex), "sidl.prmi.PeerLostException", "lost");
    release(ticket);
    RAISES(desk_Clerk_deleteRef(clerk, &ex), "sidl.prmi.PeerLostException", "work (call 2)");
}
