/* What a client of ordinary proxies can rely on. Each scene gets a new proxy, and releases it. */
#include "tests/prmi/ordinary/desk.h"

#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/time.h>

#define INTERRUPTED "sidl.prmi.InterruptedException"

static const char *server;

void release(void *object)
{
    MUST(sidl_BaseInterface_deleteRef(object, &ex));
}

static sidl_rmi_Ticket send_work(desk_Clerk clerk, sidl_bool fails)
{
    sidl_rmi_Ticket ticket;
    MUST(ticket = desk_Clerk_work_send(clerk, fails, &ex));
    return ticket;
}

static bool is_stopped(pid_t process)
{
    char text[256];
    snprintf(text, sizeof text, "/proc/%d/stat", process);
    FILE *file = fopen(text, "r");
    REQUIRE(file && fgets(text, sizeof text, file));
    fclose(file);
    return strstr(text, ") T ") != NULL;
}

pid_t stop_server(desk_Clerk clerk)
{
    pid_t process;
    MUST(process = desk_Clerk_processId(clerk, &ex));
    REQUIRE(kill(process, SIGSTOP) == 0);
    while (!is_stopped(process))
        usleep(1000);
    return process;
}

static void flush_names_the_failures(desk_Clerk clerk)
{
    for (int call = 1; call <= 5; call++)
        MUST(desk_Clerk_post(clerk, call % 2 == 0, &ex));
    RAISES(
        prmi_flush(clerk, &ex), "desk.Refusal",
        "2 calls that nobody waited for failed:\n  desk.Clerk.post (call 2) failed: desk.Refusal: not today\n"
        "  desk.Clerk.post (call 4)");
    MUST(prmi_flush(clerk, &ex));
    MUST(desk_Clerk_post(clerk, TRUE, &ex));
    RAISES(desk_Clerk_deleteRef(clerk, &ex), "desk.Refusal", "post (call 6)");
}

static void dropped_tickets_fail_aloud(desk_Clerk clerk)
{
    sidl_rmi_Ticket ticket = send_work(clerk, TRUE);
    MUST(sidl_rmi_Ticket_block(ticket, &ex));
    release(ticket);
    RAISES(prmi_flush(clerk, &ex), "desk.Refusal", "work (call 1)");
    const pid_t process = stop_server(clerk);
    release(send_work(clerk, TRUE));
    release(send_work(clerk, FALSE));
    kill(process, SIGCONT);
    RAISES(prmi_flush(clerk, &ex), "desk.Refusal", "work (call 3) failed: desk.Refusal: not today");
    ticket = send_work(clerk, TRUE);
    MUST(prmi_flush(clerk, &ex));
    RAISES(desk_Clerk_work_recv(clerk, ticket, &ex), "desk.Refusal", "not today");
    release(ticket);
    release(clerk);
}

static void local_tickets_fail_together(desk_Clerk clerk)
{
    desk_Clerk local = desk_Clerk__create(&ex);
    for (int call = 0; call < 3; call++)
        release(send_work(local, TRUE));
    RAISES(prmi_flush(local, &ex), "desk.Refusal", "3 calls");
    release(local);
    release(clerk);
}

/* The server's call to it is lost, though no client of the server's is. */
static void passes_on_a_clerk_that_dies(desk_Clerk clerk)
{
    desk_Clerk third = connect_to("third.0");
    const pid_t process = stop_server(third);
    remove("told");
    MUST(desk_Clerk_tellSoon(clerk, third, &ex));
    while (access("told", F_OK) != 0)
        usleep(1000);
    kill(process, SIGKILL);
    MUST(desk_Clerk_stop(clerk, &ex));
    release(clerk);
    release(third);
}

static void one_flush_collects_both_kinds(desk_Clerk clerk)
{
    MUST(desk_Clerk_post(clerk, TRUE, &ex));
    MUST(desk_Clerk_postToAll(clerk, TRUE, &ex));
    RAISES(prmi_flush(clerk, &ex), "desk.Refusal", "not together");
    release(clerk);
}

static void the_end_collects_the_rest(desk_Clerk clerk)
{
    struct desk_Clerk__array *array = desk_Clerk__array_create1d(1);
    desk_Clerk other = connect_to(server);
    desk_Clerk__array_set1(array, 0, other);
    MUST(desk_Clerk_post(other, TRUE, &ex));
    release(other);
    desk_Clerk__array_deleteRef(array);
    desk_Clerk local = desk_Clerk__create(&ex);
    release(send_work(local, TRUE));
    release(local);
    sidl_rmi_Ticket ticket = send_work(clerk, TRUE);
    prmi_finalize(&ex);
    REQUIRE(ex);
    puts(sidl_BaseException_getNote((sidl_BaseException)ex, &(sidl_BaseInterface){NULL}));
    puts(sidl_BaseException_getTrace((sidl_BaseException)ex, &(sidl_BaseInterface){NULL}));
    fflush(stdout);
    REQUIRE(ticket);
    _exit(0);
}

static void a_loss_collects_earlier_failures(desk_Clerk clerk)
{
    MUST(desk_Clerk_post(clerk, TRUE, &ex));
    kill(stop_server(clerk), SIGKILL);
    RAISES(desk_Clerk_count(clerk, &ex), "sidl.rmi.NetworkException", "post (call 1)");
    release(clerk);
}

static void callbacks_run_in_any_wait(desk_Clerk clerk)
{
    desk_Clerk mine = desk_Clerk__create(&ex);
    counted = 0;
    MUST(desk_Clerk_ask(clerk, mine, &ex));
    MUST(prmi_flush(clerk, &ex));
    REQUIRE(counted == 1);
    MUST(desk_Clerk_ask(clerk, mine, &ex));
    MUST(desk_Clerk_processId(clerk, &ex));
    REQUIRE(counted == 2);
    desk_Clerk second = connect_to(server);
    MUST(desk_Clerk_ask(second, mine, &ex));
    MUST(desk_Clerk_processId(clerk, &ex));
    REQUIRE(counted == 3);
    release(second);
    for (int i = 0; i < 20; i++)
        MUST(desk_Clerk_ask(clerk, mine, &ex));
    release(clerk);
    REQUIRE(counted == 23);
    release(mine);
}

static void callbacks_run_in_a_ticket_book(desk_Clerk clerk)
{
    desk_Clerk mine = desk_Clerk__create(&ex);
    desk_Clerk second = connect_to(server);
    sidl_rmi_TicketBook book = NULL;
    MUST(desk_Clerk_processId(clerk, &ex));
    counted = 0;
    MUST(desk_Clerk_ask(second, mine, &ex));
    for (int i = 0; i < 3; i++) {
        sidl_rmi_Ticket ticket = desk_Clerk_askLater_send(clerk, mine, &ex);
        book = book ? book : sidl_rmi_Ticket_createEmptyTicketBook(ticket, &ex);
        MUST(sidl_rmi_TicketBook_insert(book, ticket, &ex));
        release(ticket);
    }
    for (int i = 0; i < 3; i++) {
        sidl_rmi_Ticket ticket;
        MUST(sidl_rmi_TicketBook_removeReady(book, &ticket, &ex));
        MUST(desk_Clerk_askLater_recv(clerk, ticket, &ex));
        release(ticket);
    }
    REQUIRE(counted == 4);
    release(second);
    release(book);
    release(mine);
    release(clerk);
}

static void callbacks_finish_before_the_outcome(desk_Clerk clerk)
{
    desk_Clerk mine = desk_Clerk__create(&ex);
    counted = 0;
    MUST(desk_Clerk_tell(clerk, mine, 50, &ex));
    REQUIRE(counted == 50);
    sidl_rmi_Ticket ticket = desk_Clerk_tell_send(clerk, mine, 50, &ex);
    MUST(desk_Clerk_tell_recv(clerk, ticket, &ex));
    REQUIRE(counted == 100);
    MUST(desk_Clerk_tellSoon(clerk, mine, &ex));
    MUST(prmi_flush(clerk, &ex));
    REQUIRE(counted == 101);
    RAISES(desk_Clerk_misuse(clerk, mine, &ex), "sidl.prmi.MismatchException", "post(in int)");
    REQUIRE(counted == 101);
    release(ticket);
    release(mine);
    release(clerk);
}

/* Each is longer than PRMI_MAX_DEPTH, and together they are more than a window. */
static void rallies_go_on(desk_Clerk clerk)
{
    enum { RALLIES = 12, STROKES = 150 };
    desk_Clerk mine = desk_Clerk__create(&ex);
    MUST(desk_Clerk_serve(clerk, mine, 2 * STROKES + 1, &ex));
    for (int i = 1; i < RALLIES; i++)
        MUST(desk_Clerk_bounce(clerk, mine, 2 * STROKES + 1, &ex));
    while (rallies_ended < RALLIES)
        MUST(prmi_poll(&ex));
    release(mine);
    release(clerk);
}

/* With a pause, the helper thread takes the outcome, and nothing is left to wait for. */
static void pause_if(bool does)
{
    if (does)
        usleep(30000);
}

static void receive_after_a_pause(desk_Clerk clerk)
{
    const int before = clerks_alive;
    desk_Clerk mine = desk_Clerk__create(&ex);
    sidl_rmi_Ticket ticket;
    MUST(ticket = desk_Clerk_tell_send(clerk, mine, 0, &ex));
    release(mine);
    pause_if(true);
    MUST(desk_Clerk_tell_recv(clerk, ticket, &ex));
    REQUIRE(clerks_alive == before);
    release(ticket);
}

static void arguments_are_let_go(desk_Clerk clerk)
{
    const int before = clerks_alive;
    for (int round = 0; round < 60; round++) {
        desk_Clerk mine = desk_Clerk__create(&ex);
        if (round % 3 == 0)
            release(desk_Clerk_tell_send(clerk, mine, 1, &ex));
        else
            MUST(desk_Clerk_ignore(clerk, mine, &ex));
        release(mine);
        pause_if(round < 6);
        if (round % 2 == 0)
            MUST(prmi_flush(clerk, &ex));
        else
            MUST(desk_Clerk_processId(clerk, &ex));
        REQUIRE(clerks_alive == before);
    }
    receive_after_a_pause(clerk);
    desk_Clerk mine = desk_Clerk__create(&ex);
    REQUIRE(desk_Clerk_echo(clerk, mine, &ex) == mine);
    release(mine);
    release(mine);
    MUST(prmi_flush(clerk, &ex));
    REQUIRE(clerks_alive == before);
    release(clerk);
}

static void parallel_proxies_let_arguments_go(desk_Clerk clerk)
{
    const int before = clerks_alive;
    desk_Clerk parallel;
    MUST(parallel = desk_Clerk__connectNamed("one", &ex));
    for (int round = 0; round < 30; round++) {
        desk_Clerk mine = desk_Clerk__create(&ex);
        if (round % 2 == 0)
            release(desk_Clerk_tell_send(parallel, mine, 0, &ex));
        else
            MUST(desk_Clerk_ignore(parallel, mine, &ex));
        release(mine);
        pause_if(round < 4);
        if (round % 3 == 0)
            MUST(prmi_flush(parallel, &ex));
        else
            MUST(desk_Clerk_processId(parallel, &ex));
        REQUIRE(clerks_alive == before);
    }
    receive_after_a_pause(parallel);
    release(parallel);
    release(clerk);
}

/* The script lets the server go on once this process has stopped. */
static void pass_objects_and_stop(desk_Clerk clerk)
{
    desk_Clerk mine = desk_Clerk__create(&ex);
    stop_server(clerk);
    MUST(desk_Clerk_ignore(clerk, mine, &ex));
    MUST(desk_Clerk_tellSoon(clerk, mine, &ex));
    MUST(desk_Clerk_echo_send(clerk, mine, &ex));
    raise(SIGSTOP);
}

static void is_served(desk_Clerk clerk)
{
    MUST(desk_Clerk_count(clerk, &ex));
    release(clerk);
}

static void ends_the_server(desk_Clerk clerk)
{
    MUST(desk_Clerk_stop(clerk, &ex));
    release(clerk);
}

static void interrupt(SIDL_UNUSED int number)
{
    prmi_interrupt();
}

static void wait_in_a_book(desk_Clerk clerk)
{
    sidl_rmi_Ticket tickets[] = {send_work(clerk, FALSE), send_work(clerk, FALSE), NULL};
    sidl_rmi_TicketBook book = sidl_rmi_Ticket_createEmptyTicketBook(tickets[0], &ex);
    for (int i = 0; i < 2; i++) {
        MUST(sidl_rmi_TicketBook_insert(book, tickets[i], &ex));
        release(tickets[i]);
    }
    sidl_rmi_TicketBook_removeReady(book, &tickets[2], &ex);
    sidl_rmi_TicketBook_deleteRef(book, &(sidl_BaseInterface){NULL});
}

enum wait { IN_CALL, IN_TICKET, IN_BOOK, IN_FLUSH, IN_ONEWAYS, WAIT_COUNT };

static void wait_in(enum wait wait, desk_Clerk clerk)
{
    sidl_rmi_Ticket ticket = wait == IN_TICKET || wait == IN_FLUSH ? send_work(clerk, FALSE) : NULL;
    if (wait == IN_CALL)
        desk_Clerk_count(clerk, &ex);
    if (wait == IN_TICKET)
        desk_Clerk_work_recv(clerk, ticket, &ex);
    if (ticket)
        sidl_rmi_Ticket_deleteRef(ticket, &(sidl_BaseInterface){NULL});
    if (wait == IN_BOOK)
        wait_in_a_book(clerk);
    if (wait == IN_FLUSH)
        prmi_flush(clerk, &ex);
    while (wait == IN_ONEWAYS && !ex)
        desk_Clerk_post(clerk, FALSE, &ex);
}

static void interrupts_end_waits(desk_Clerk clerk)
{
    desk_Clerk waiting[WAIT_COUNT];
    for (int wait = 0; wait < WAIT_COUNT; wait++) {
        waiting[wait] = connect_to(server);
        MUST(desk_Clerk_count(waiting[wait], &ex));
    }
    char *url = desk_Clerk__getURL(clerk, &ex);
    const pid_t process = stop_server(clerk);
    REQUIRE(sigaction(SIGALRM, &(struct sigaction){.sa_handler = interrupt, .sa_flags = SA_RESTART}, NULL) ==
            0);
    setitimer(ITIMER_REAL, &(struct itimerval){{0, 30000}, {0, 30000}}, NULL);
    for (int wait = 0; wait < WAIT_COUNT; wait++)
        RAISES(wait_in((enum wait)wait, waiting[wait]), INTERRUPTED, "prmi_interrupt");
    RAISES(desk_Clerk__connect(url, &ex), INTERRUPTED, "prmi_interrupt");
    setitimer(ITIMER_REAL, &(struct itimerval){0}, NULL);
    for (int wait = 0; wait < WAIT_COUNT; wait++) {
        RAISES(desk_Clerk_count(waiting[wait], &ex), INTERRUPTED, "broken");
        release(waiting[wait]);
    }
    kill(process, SIGCONT);
    free(url);
    is_served(clerk);
}

/* The library's threads that carry a companion's messages wait all the time. */
static void interrupts_spare_idle_proxies(desk_Clerk clerk)
{
    MUST(desk_Clerk_postToAll(clerk, FALSE, &ex));
    MUST(prmi_flush(clerk, &ex));
    const pid_t process = stop_server(clerk);
    for (int i = 0; i < 10; i++) {
        prmi_interrupt();
        usleep(10000);
    }
    kill(process, SIGCONT);
    is_served(clerk);
}

/* Both this cohort and the server "wide" have two ranks. */
static void ranks_stay_parallel(desk_Clerk third_party)
{
    static const char cure[] = "Make the method that receives or returns the reference collective";
    desk_Clerk wide;
    desk_Field field, back;
    MUST(wide = desk_Clerk__connectNamed("wide", &ex));
    MUST(field = desk_Clerk_make(wide, &ex));
    RAISES(desk_Clerk_cellsOf(wide, field, &ex), "sidl.PreViolation", cure);
    struct sidl_string__array *urls = desk_Field__getParallelURLs(field, &ex);
    for (int32_t rank = 0; rank < 2; rank++) {
        char *url = sidl_string__array_get1(urls, rank);
        RAISES(desk_Clerk_cellsAt(wide, url, &ex), "sidl.PreViolation", cure);
        free(url);
    }
    sidl_string__array_deleteRef(urls);
    MUST(desk_Clerk_keep(wide, field, &ex));
    REQUIRE(desk_Clerk_cellsOfKept(wide, &ex) == CELLS_PER_RANK && desk_Clerk_isKept(wide, field, &ex));
    MUST(back = desk_Clerk_kept(wide, &ex));
    REQUIRE(desk_Field_cells(back, &ex) == 2 * CELLS_PER_RANK);
    REQUIRE(desk_Clerk_cellsOf(third_party, field, &ex) == 2 * CELLS_PER_RANK);

    desk_Clerk own = desk_Clerk__create(&ex);
    MUST(prmi_publish(own, "own", &ex));
    desk_Clerk result = desk_Clerk_echo(third_party, own, &ex);
    REQUIRE(desk_Clerk_isSame(result, (sidl_BaseInterface)own, &ex));
    RAISES(desk_Clerk_postToAll(result, FALSE, &ex), "sidl.PreViolation", cure);
    void *const objects[] = {result, own, back, field, wide, third_party};
    for (size_t i = 0; i < sizeof objects / sizeof *objects; i++)
        release(objects[i]);
}

#define SCENE(function)                                                                                      \
    {                                                                                                        \
#function, function                                                                                  \
    }

bool play(const char *scene, const char *server_file)
{
    static const struct {
        const char *name;
        void (*run)(desk_Clerk clerk);
    } scenes[] = {SCENE(flush_names_the_failures),
                  SCENE(dropped_tickets_fail_aloud),
                  SCENE(local_tickets_fail_together),
                  SCENE(passes_on_a_clerk_that_dies),
                  SCENE(one_flush_collects_both_kinds),
                  SCENE(the_end_collects_the_rest),
                  SCENE(a_loss_collects_earlier_failures),
                  SCENE(callbacks_run_in_any_wait),
                  SCENE(callbacks_run_in_a_ticket_book),
                  SCENE(callbacks_finish_before_the_outcome),
                  SCENE(rallies_go_on),
                  SCENE(arguments_are_let_go),
                  SCENE(parallel_proxies_let_arguments_go),
                  SCENE(pass_objects_and_stop),
                  SCENE(is_served),
                  SCENE(ends_the_server),
                  SCENE(interrupts_end_waits),
                  SCENE(interrupts_spare_idle_proxies),
                  SCENE(ranks_stay_parallel),
                  SCENE(values_of_any_length_arrive),
                  SCENE(what_is_too_long_fails_only_its_call),
                  SCENE(objects_go_with_their_proxies),
                  SCENE(connecting_tells_types_and_urls),
                  SCENE(calls_can_be_made_by_hand),
                  SCENE(a_lost_independent_call_is_named),
                  SCENE(the_last_call_is_answered),
                  SCENE(calls_outlast_a_timeout),
                  SCENE(results_outlast_their_proxy),
                  SCENE(a_result_needs_no_second_answer),
                  SCENE(a_reply_may_release_its_own_proxy),
                  SCENE(a_child_does_not_wait_for_the_parents_welcome),
                  SCENE(a_fresh_result_raises_a_mismatch_at_once),
                  SCENE(a_child_leaves_the_parents_calls_alone),
                  SCENE(lost_tickets_fail_aloud)};
    server = server_file;
    for (size_t i = 0; i < sizeof scenes / sizeof *scenes; i++) {
        if (strcmp(scenes[i].name, scene) == 0) {
            scenes[i].run(connect_to(server));
            return true;
        }
    }
    return false;
}
