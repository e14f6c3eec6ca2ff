/* A caller rank's links: opening, routing their messages, and what their ends mean. */
#include "prmi/caller/caller.h"

#include <stdio.h>

#include "sidl/runtime/base/settings.h"

/* The home may still have replies on their way when another link ends. */
static const double AILING_SECONDS = 1;
static const double REPORT_SECONDS = 1;

__attribute__((noinline)) static struct prmi_track *add_track(struct prmi_caller *caller, uint8_t number)
{
    struct prmi_track *track = calloc(1, sizeof *track);
    if (!track)
        return NULL;
    *track = (struct prmi_track){.caller = caller, .number = number};
    LL_APPEND(caller->tracks, track);
    return track;
}

struct prmi_track *prmi_caller_track(struct prmi_caller *caller, uint8_t number)
{
    struct prmi_track *track = caller->tracks;
    while (track && track->number != number)
        track = track->next;
    return track ? track : add_track(caller, number);
}

static void note_faults(struct prmi_caller *caller, struct sidl_reader faults)
{
    if (!prmi_faulty(&caller->faults))
        sidl_put(&caller->faults, faults.at, faults.left);
}

static void give_up(struct prmi_caller *caller)
{
    for (struct prmi_track *track = caller->tracks; track; track = track->next)
        prmi_track_give_up(track);
    prmi_caller_vote_on_connecting(caller);
    if (caller->is_broken) {
        prmi_caller_vote_on_loss(caller);
        prmi_caller_write_off(caller);
    }
    prmi_caller_tidy_soon(caller);
}

static void close_route(struct prmi_route *route, bool linger)
{
    struct sidl_channel *channel = route->channel;
    route->channel = NULL;
    if (channel)
        sidl_channel_close(channel, linger);
}

void prmi_caller_break(struct prmi_caller *caller, struct sidl_reader faults)
{
    note_faults(caller, faults);
    caller->is_broken = true;
    sidl_timer_stop(&caller->ailing);
    sidl_timer_stop(&caller->stall);
    const struct sidl_reader told = prmi_bytes_of(&caller->faults);
    for (struct prmi_route *route = caller->routes; route; route = route->hh.next) {
        /* Pieces that are still queued read arrays which their owner is about to get back. */
        const bool is_empty = route->channel && sidl_channel_queued(route->channel) == 0;
        if (is_empty)
            prmi_say(route->channel, (struct prmi_header){.kind = PRMI_FAREWELL}, told.at, told.left);
        close_route(route, is_empty);
    }
    give_up(caller);
    sidl_loop_notify();
}

void prmi_caller_fail(struct prmi_caller *caller, enum prmi_fault_kind kind, const char *text)
{
    struct sidl_buffer faults = {0};
    prmi_fault_say(&faults, kind, "%s", text);
    prmi_fault_blame(&faults, "caller", caller->opening.caller);
    caller->gives_up_alone |= kind == PRMI_FAULT_TIMEOUT || kind == PRMI_FAULT_INTERRUPTED;
    prmi_caller_break(caller, prmi_bytes_of(&faults));
    sidl_buffer_free(&faults);
}

static void stop_ailing(struct sidl_timer *timer)
{
    prmi_caller_break(SIDL_OWNER_OF(timer, struct prmi_caller, ailing), (struct sidl_reader){0});
}

static void end_route(struct prmi_route *route, struct sidl_reader faults)
{
    struct prmi_caller *caller = route->caller;
    note_faults(caller, faults);
    if (!prmi_faulty(&caller->faults))
        prmi_fault_say(&caller->faults, PRMI_FAULT_LOST, "the proxy has been closed.");
    close_route(route, false);
    caller->is_broken |= route == caller->home;
    give_up(caller);
    if (!caller->is_broken && !caller->ailing.started)
        sidl_timer_start(&caller->ailing, AILING_SECONDS);
}

static void lose_route(void *context, enum sidl_loss loss, const char *why)
{
    struct prmi_route *route = context;
    const struct prmi_caller *caller = route->caller;
    const bool is_connecting = caller->unwelcomed > 0;
    struct sidl_buffer faults = {0};
    prmi_fault_say(
        &faults, !is_connecting && loss == SIDL_LOSS_UNREACHABLE ? PRMI_FAULT_LOST : prmi_fault_of_loss(loss),
        "%s callee rank %d of %d (%s): %s.", is_connecting ? "cannot connect to" : "lost", route->rank,
        caller->opening.callees, caller->urls[route->rank], why);
    end_route(route, prmi_bytes_of(&faults));
    sidl_buffer_free(&faults);
}

static void take_welcome(struct prmi_route *route, struct sidl_reader bytes)
{
    struct prmi_caller *caller = route->caller;
    struct prmi_welcome welcome;
    sidl_get(&bytes, &welcome, sizeof welcome);
    if (caller->unwelcomed == 0)
        return;
    const bool is_first = caller->unwelcomed-- == caller->partners.end - caller->partners.first;
    if (bytes.failed)
        prmi_caller_fail(caller, PRMI_FAULT_PROTOCOL, "the callee's welcome came damaged.");
    else if (!is_first &&
             (welcome.cohort != caller->welcome.cohort || welcome.object != caller->welcome.object))
        prmi_caller_fail(caller, PRMI_FAULT_RANK, "the URLs are not those of one parallel object.");
    if (!is_first)
        prmi_welcome_narrow(&welcome, caller->welcome.window_calls, caller->welcome.window_bytes);
    prmi_welcome_narrow(&welcome, sidl_settings()->window_calls, sidl_settings()->window_bytes);
    caller->welcome = welcome;
    if (route == caller->home && route->channel) {
        sidl_put(&caller->description, bytes.at, bytes.left);
        caller->is_foreign = route->channel->foreign;
        caller->is_asynchronous = route->channel->asynchronous;
    }
    if (caller->unwelcomed == 0)
        prmi_caller_vote_on_connecting(caller);
}

static void print_stall(const struct prmi_caller *caller, struct sidl_reader text)
{
    fprintf(stderr, "%s for %.*s\n", caller->stall_line, (int)(text.left < INT16_MAX ? text.left : INT16_MAX),
            (const char *)text.at);
}

static void report_silence(struct sidl_timer *timer)
{
    const struct prmi_caller *caller = SIDL_OWNER_OF(timer, struct prmi_caller, stall);
    if (caller->opening.caller == 0)
        fprintf(stderr,
                "%s for callee rank 0, which gave no sign of life (stopped, in a debugger, or outside the "
                "library "
                "on the mpi transport?)\n",
                caller->stall_line);
}

void prmi_caller_stall(struct prmi_track *track, const char *line)
{
    struct prmi_caller *caller = track->caller;
    if (caller->is_broken)
        return;
    snprintf(caller->stall_line, sizeof caller->stall_line, "%s", line);
    caller->stall.fire = report_silence;
    sidl_timer_start(&caller->stall, REPORT_SECONDS);
    const uint64_t sequence =
        track->ring.head - (track->ring.head == track->ring.tail && track->ring.head > 0);
    prmi_say(caller->home->channel, (struct prmi_header){PRMI_QUERY, track->number, .sequence = sequence},
             NULL, 0);
}

static void take_rarer(struct prmi_route *route, struct prmi_track *track, struct prmi_header header,
                       struct sidl_reader rest)
{
    struct prmi_caller *caller = route->caller;
    if (header.kind == PRMI_WELCOME) {
        take_welcome(route, rest);
    } else if (header.kind == PRMI_FAREWELL) {
        end_route(route, rest);
    } else if (header.kind == PRMI_PLAN) {
        prmi_take_plan(track, header.sequence, rest);
    } else if (header.kind == PRMI_STALE) {
        for (track = caller->tracks; track; track = track->next)
            for (struct prmi_plan *plan = track->plans; plan; plan = plan->next)
                plan->is_stale = true;
    } else if (header.kind == PRMI_ACCEPT) {
        prmi_take_accept(track, header.sequence);
    } else if (header.kind == PRMI_REPORT) {
        sidl_timer_stop(&caller->stall);
        if (rest.left > 0)
            print_stall(caller, rest);
    } else {
        prmi_caller_fail(caller, PRMI_FAULT_PROTOCOL,
                         "the callee sent a message that this version does not know.");
    }
}

static struct sidl_sink *take_message(void *context, const void *bytes, size_t size, size_t body_size)
{
    struct prmi_route *route = context;
    struct sidl_reader rest = sidl_reader_of(bytes, size);
    struct prmi_header header;
    sidl_get(&rest, &header, sizeof header);
    struct prmi_track *track = prmi_caller_track(route->caller, header.lane);
    if (!track)
        prmi_caller_fail(route->caller, PRMI_FAULT_MEMORY, "out of memory for a reply.");
    else if (header.kind == PRMI_DONE)
        prmi_track_settle(track, header.sequence);
    else if (header.kind == PRMI_REPLY)
        prmi_take_reply(track, header, rest);
    else if (header.kind == PRMI_ANSWER)
        prmi_take_answer(track, header, rest);
    else if (header.kind == PRMI_PIECE)
        return prmi_take_returned_piece(track, route->rank, sidl_reader_of(bytes, size), body_size);
    else if (header.kind == PRMI_BOUNCE)
        return prmi_take_bounce(track, route->rank, sidl_reader_of(bytes, size), body_size);
    else
        take_rarer(route, track, header, rest);
    if (track && (track->until_quiet.debts || route->caller->is_closing))
        prmi_caller_tidy_soon(route->caller);
    return NULL;
}

static struct prmi_route *open_route(struct prmi_caller *caller, int32_t rank)
{
    static const struct sidl_channel_handler handler = {take_message, lose_route};
    const char *url = caller->urls[rank];
    const char *slash = strrchr(url, '/');
    struct prmi_opening opening = caller->opening;
    opening.callee = rank;
    opening.joins = !prmi_among(caller->partners, rank);
    struct sidl_buffer message = {0};
    sidl_put(&message, &(struct prmi_header){.kind = PRMI_OPEN}, sizeof(struct prmi_header));
    sidl_put(&message, &opening, sizeof opening);
    sidl_put_text(&message, slash && slash > url && slash[-1] != '/' ? slash + 1 : "");
    sidl_put_text(&message, caller->type);
    struct prmi_route *route = message.failed ? NULL : calloc(1, sizeof *route);
    if (route) {
        *route = (struct prmi_route){.caller = caller, .rank = rank};
        HASH_ADD(hh, caller->routes, rank, sizeof rank, route);
    }
    if (route && !route->hh.tbl) {
        free(route);
        route = NULL;
    }
    if (route && (route->channel = caller->dial(url, SIDL_SERVICE_COLLECTIVE, &handler, route)))
        sidl_channel_send(route->channel, message.data, message.size, NULL);
    else
        prmi_caller_fail(caller, PRMI_FAULT_MEMORY, "out of memory for a link.");
    sidl_buffer_free(&message);
    return route;
}

struct sidl_channel *prmi_caller_channel(struct prmi_caller *caller, int32_t rank)
{
    struct prmi_route *route = caller->home;
    if (!route || route->rank != rank)
        HASH_FIND(hh, caller->routes, &rank, sizeof rank, route);
    if (!route && !caller->is_broken)
        route = open_route(caller, rank);
    return route ? route->channel : NULL;
}

void prmi_caller_connect(struct prmi_caller *caller)
{
    const struct prmi_opening *opening = &caller->opening;
    caller->partners = prmi_partners(opening->caller, opening->callers, opening->callees);
    caller->dependents = prmi_dependents(opening->caller, opening->callers, opening->callees);
    caller->unwelcomed = caller->partners.end - caller->partners.first;
    caller->ailing.fire = stop_ailing;
    caller->is_dialled = true;
    caller->home = open_route(caller, caller->partners.first);
    for (int32_t rank = caller->partners.first + 1; rank < caller->partners.end; rank++)
        prmi_caller_channel(caller, rank);
}

void prmi_caller_hang_up(struct prmi_caller *caller)
{
    for (struct prmi_route *route = caller->routes; route; route = route->hh.next)
        close_route(route, true);
    if (!prmi_faulty(&caller->faults))
        prmi_fault_say(&caller->faults, PRMI_FAULT_USAGE,
                       "the proxy was closed, by its last deleteRef or by prmi_finalize.");
    caller->gives_up_alone = true;
    prmi_caller_break(caller, (struct sidl_reader){0});
}

void prmi_caller_free(struct prmi_caller *caller)
{
    struct prmi_route *route = caller->routes;
    HASH_CLEAR(hh, caller->routes);
    for (struct prmi_route *next; route; route = next) {
        next = route->hh.next;
        free(route);
    }
    for (struct prmi_track *track = caller->tracks, *next; track; track = next) {
        next = track->next;
        sidl_debts_pay(&track->until_quiet);
        prmi_plans_free(track->plans);
        free(track->ring.entries);
        free(track);
    }
    sidl_buffer_free(&caller->description);
    sidl_buffer_free(&caller->faults);
    sidl_buffer_free(&caller->refusal);
    sidl_buffer_free(&caller->last_chain);
    sidl_failures_bequeath(&caller->failures);
    prmi_ballot_clear(&caller->connecting);
    prmi_ballot_clear(&caller->losing);
    sidl_task_cancel(&caller->tidy);
}
