/* A caller rank's channels: opening, routing their messages, and what their ends mean. */
#include "prmi/caller/caller.h"

#include "prmi/wire/urls.h"

#include <stdio.h>

#include "sidl/runtime/base/settings.h"

/* The home may still have replies on their way when another channel ends. */
static const double AILING_SECONDS = 1;
static const double REPORT_SECONDS = 1;

__attribute__((noinline)) static struct prmi_caller_lane *add_lane(struct prmi_caller *caller, uint8_t number)
{
    struct prmi_caller_lane *lane = calloc(1, sizeof *lane);
    if (!lane)
        return NULL;
    *lane = (struct prmi_caller_lane){.caller = caller, .number = number};
    LL_APPEND(caller->lanes, lane);
    return lane;
}

struct prmi_caller_lane *prmi_caller_lane(struct prmi_caller *caller, uint8_t number)
{
    struct prmi_caller_lane *lane = caller->lanes;
    while (lane && lane->number != number)
        lane = lane->next;
    return lane ? lane : add_lane(caller, number);
}

static void note_faults(struct prmi_caller *caller, struct sidl_reader faults)
{
    if (!prmi_faulty(&caller->faults))
        sidl_put(&caller->faults, faults.at, faults.left);
}

static void give_up(struct prmi_caller *caller)
{
    for (struct prmi_caller_lane *lane = caller->lanes; lane; lane = lane->next)
        prmi_caller_lane_give_up(lane);
    prmi_caller_vote_on_connecting(caller);
    if (caller->is_broken) {
        prmi_caller_vote_on_loss(caller);
        prmi_caller_write_off(caller);
    }
    prmi_caller_tidy_soon(caller);
}

static void close_remote(struct prmi_remote_callee *remote, bool linger)
{
    struct sidl_channel *channel = remote->channel;
    remote->channel = NULL;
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
    for (struct prmi_remote_callee *remote = caller->remotes; remote; remote = remote->hh.next) {
        /* Pieces that are still queued read arrays which their owner is about to get back. */
        const bool is_empty = remote->channel && sidl_channel_queued(remote->channel) == 0;
        if (is_empty)
            prmi_say(remote->channel, (struct prmi_header){.kind = PRMI_FAREWELL}, told.at, told.left);
        close_remote(remote, is_empty);
    }
    give_up(caller);
    sidl_loop_notify();
}

/* What it has sent still runs, with its arguments kept, and its failures are still heard. */
static void stop_waiting(struct prmi_caller *caller, struct sidl_reader faults)
{
    note_faults(caller, faults);
    caller->is_impatient = true;
    for (struct prmi_caller_lane *lane = caller->lanes; lane; lane = lane->next) {
        while (lane->open) {
            lane->open->is_lost = true;
            prmi_call_close(lane->open);
        }
    }
    sidl_loop_notify();
}

void prmi_caller_fail(struct prmi_caller *caller, enum prmi_fault_kind kind, const char *text)
{
    struct sidl_buffer faults = {0};
    prmi_fault_say(&faults, kind, "%s", text);
    if (!prmi_caller_is_ordinary(caller))
        prmi_fault_blame(&faults, "caller", caller->opening.caller);
    const bool has_waited = kind == PRMI_FAULT_TIMEOUT || kind == PRMI_FAULT_INTERRUPTED;
    caller->gives_up_alone |= has_waited;
    if (has_waited && prmi_caller_is_ordinary(caller))
        stop_waiting(caller, prmi_bytes_of(&faults));
    else
        prmi_caller_break(caller, prmi_bytes_of(&faults));
    sidl_buffer_free(&faults);
}

static void stop_ailing(struct sidl_timer *timer)
{
    prmi_caller_break(SIDL_OWNER_OF(timer, struct prmi_caller, ailing), (struct sidl_reader){0});
}

static void end_remote(struct prmi_remote_callee *remote, struct sidl_reader faults)
{
    struct prmi_caller *caller = remote->caller;
    note_faults(caller, faults);
    if (!prmi_faulty(&caller->faults))
        prmi_fault_say(&caller->faults, PRMI_FAULT_LOST, "the proxy has been closed.");
    close_remote(remote, false);
    caller->is_broken |= remote == caller->home;
    give_up(caller);
    if (!caller->is_broken && !caller->ailing.started)
        sidl_timer_start(&caller->ailing, AILING_SECONDS);
}

static void lose_remote(void *context, enum sidl_loss loss, const char *why)
{
    struct prmi_remote_callee *remote = context;
    const struct prmi_caller *caller = remote->caller;
    const bool is_connecting = caller->unwelcomed > 0;
    struct sidl_buffer faults = {0};
    const bool is_missing = loss == SIDL_LOSS_UNREACHABLE || loss == SIDL_LOSS_VACANT;
    const enum prmi_fault_kind kind =
        !is_connecting && is_missing ? PRMI_FAULT_LOST : prmi_fault_of_loss(loss);
    const char *verb = is_connecting ? "cannot connect to" : "lost";
    if (prmi_caller_is_ordinary(caller))
        prmi_fault_say(&faults, kind, "%s the server of %s: %s.", verb, caller->urls[0], why);
    else
        prmi_fault_say(&faults, kind, "%s callee rank %d of %d (%s): %s.", verb, remote->rank,
                       caller->opening.callees, caller->urls[remote->rank], why);
    end_remote(remote, prmi_bytes_of(&faults));
    sidl_buffer_free(&faults);
}

static void take_welcome(struct prmi_remote_callee *remote, struct sidl_reader bytes)
{
    struct prmi_caller *caller = remote->caller;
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
    /* Its calls are callbacks only to that process, and not to the rest of its cohort. */
    welcome.cohort = prmi_caller_is_ordinary(caller) ? 0 : welcome.cohort;
    caller->welcome = welcome;
    if (prmi_caller_is_ordinary(caller))
        prmi_caller_forgive_debts(caller);
    if (remote == caller->home && remote->channel)
        sidl_put(&caller->description, bytes.at, bytes.left);
    if (remote == caller->home && remote->channel && !prmi_caller_is_ordinary(caller)) {
        caller->is_foreign = remote->channel->foreign;
        caller->is_asynchronous = remote->channel->asynchronous;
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

void prmi_caller_stall(struct prmi_caller_lane *lane, const char *line)
{
    struct prmi_caller *caller = lane->caller;
    if (caller->is_broken)
        return;
    snprintf(caller->stall_line, sizeof caller->stall_line, "%s", line);
    caller->stall.fire = report_silence;
    sidl_timer_start(&caller->stall, REPORT_SECONDS);
    const uint64_t sequence = lane->ring.head - (lane->ring.head == lane->ring.tail && lane->ring.head > 0);
    prmi_say(caller->home->channel, (struct prmi_header){PRMI_QUERY, lane->number, .sequence = sequence},
             NULL, 0);
}

static void take_rarer(struct prmi_remote_callee *remote, struct prmi_caller_lane *lane,
                       struct prmi_header header, struct sidl_reader rest)
{
    struct prmi_caller *caller = remote->caller;
    if (header.kind == PRMI_WELCOME) {
        take_welcome(remote, rest);
    } else if (header.kind == PRMI_FAREWELL) {
        end_remote(remote, rest);
    } else if (header.kind == PRMI_PLAN) {
        prmi_take_plan(lane, header.sequence, rest);
    } else if (header.kind == PRMI_STALE) {
        for (lane = caller->lanes; lane; lane = lane->next)
            for (struct prmi_plan *plan = lane->plans; plan; plan = plan->next)
                plan->is_stale = true;
    } else if (header.kind == PRMI_AHEAD) {
        lane->ahead = header.sequence;
    } else if (header.kind == PRMI_ACCEPT) {
        prmi_take_accept(lane, header.sequence);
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
    struct prmi_remote_callee *remote = context;
    struct sidl_reader rest = sidl_reader_of(bytes, size);
    struct prmi_header header;
    sidl_get(&rest, &header, sizeof header);
    struct prmi_caller_lane *lane = prmi_caller_lane(remote->caller, header.lane);
    if (!lane)
        prmi_caller_fail(remote->caller, PRMI_FAULT_MEMORY, "out of memory for a reply.");
    else if (header.kind == PRMI_DONE)
        prmi_caller_lane_settle(lane, header.sequence);
    else if (header.kind == PRMI_REPLY)
        prmi_take_reply(lane, header, rest);
    else if (header.kind == PRMI_ANSWER && body_size > 0)
        return prmi_whole_gather(header, body_size, prmi_take_answer, remote->caller);
    else if (header.kind == PRMI_ANSWER)
        prmi_take_answer(remote->caller, &(struct prmi_whole){header, .rest = rest});
    else if (header.kind == PRMI_PIECE)
        return prmi_take_returned_piece(lane, remote->rank, sidl_reader_of(bytes, size), body_size);
    else if (header.kind == PRMI_PLANNING)
        return prmi_take_wave(lane, remote->rank, sidl_reader_of(bytes, size), body_size);
    else if (header.kind == PRMI_BOUNCE)
        return prmi_take_bounce(lane, remote->rank, sidl_reader_of(bytes, size), body_size);
    else
        take_rarer(remote, lane, header, rest);
    if (lane && (lane->until_quiet.debts || remote->caller->is_closing))
        prmi_caller_tidy_soon(remote->caller);
    return NULL;
}

static struct prmi_remote_callee *open_remote(struct prmi_caller *caller, int32_t rank)
{
    static const struct sidl_channel_handler handler = {take_message, lose_remote};
    const char *url = caller->urls[rank];
    struct prmi_opening opening = caller->opening;
    opening.callee = rank;
    opening.joins = !prmi_among(caller->partners, rank);
    struct sidl_buffer message = {0};
    sidl_put(&message, &(struct prmi_header){.kind = PRMI_OPEN}, sizeof(struct prmi_header));
    sidl_put(&message, &opening, sizeof opening);
    sidl_put_text(&message, prmi_id_in_url(url));
    sidl_put_text(&message, caller->type);
    struct prmi_remote_callee *remote = message.failed ? NULL : calloc(1, sizeof *remote);
    if (remote) {
        *remote = (struct prmi_remote_callee){.caller = caller, .rank = rank};
        HASH_ADD(hh, caller->remotes, rank, sizeof rank, remote);
    }
    if (remote && !remote->hh.tbl) {
        free(remote);
        remote = NULL;
    }
    if (remote && (remote->channel = caller->dial(url, SIDL_SERVICE_CALLS, &handler, remote))) {
        /* A process's ordinary calls to one server keep their order, whichever proxies make them. */
        remote->channel->keeps_order = prmi_caller_is_ordinary(caller);
        sidl_channel_send(remote->channel, message.data, message.size, NULL);
    } else {
        prmi_caller_fail(caller, PRMI_FAULT_MEMORY, "out of memory for a channel.");
    }
    sidl_buffer_free(&message);
    return remote;
}

struct sidl_channel *prmi_caller_channel(struct prmi_caller *caller, int32_t rank)
{
    struct prmi_remote_callee *remote = caller->home;
    if (!remote || remote->rank != rank)
        HASH_FIND(hh, caller->remotes, &rank, sizeof rank, remote);
    if (!remote && !caller->is_broken)
        remote = open_remote(caller, rank);
    return remote ? remote->channel : NULL;
}

void prmi_caller_connect(struct prmi_caller *caller)
{
    const struct prmi_opening *opening = &caller->opening;
    caller->partners = prmi_partners(opening->caller, opening->callers, opening->callees);
    caller->dependents = prmi_dependents(opening->caller, opening->callers, opening->callees);
    caller->unwelcomed = caller->partners.end - caller->partners.first;
    caller->ailing.fire = stop_ailing;
    caller->is_dialled = true;
    caller->home = open_remote(caller, caller->partners.first);
    for (int32_t rank = caller->partners.first + 1; rank < caller->partners.end; rank++)
        prmi_caller_channel(caller, rank);
}

void prmi_caller_hang_up(struct prmi_caller *caller)
{
    for (struct prmi_remote_callee *remote = caller->remotes; remote; remote = remote->hh.next)
        close_remote(remote, true);
    if (!prmi_faulty(&caller->faults))
        prmi_fault_say(&caller->faults, PRMI_FAULT_USAGE,
                       "the proxy was closed, by its last deleteRef or by prmi_finalize.");
    caller->gives_up_alone = true;
    prmi_caller_break(caller, (struct sidl_reader){0});
}

void prmi_caller_free(struct prmi_caller *caller)
{
    struct prmi_remote_callee *remote = caller->remotes;
    HASH_CLEAR(hh, caller->remotes);
    for (struct prmi_remote_callee *next; remote; remote = next) {
        next = remote->hh.next;
        free(remote);
    }
    for (struct prmi_caller_lane *lane = caller->lanes, *next; lane; lane = next) {
        next = lane->next;
        sidl_debts_pay(&lane->until_quiet);
        prmi_schedule_release(prmi_caller_lane_end_planning(lane));
        prmi_plans_free(lane->plans);
        free(lane->ring.entries);
        free(lane);
    }
    sidl_buffer_free(&caller->description);
    sidl_buffer_free(&caller->faults);
    sidl_buffer_free(&caller->refusal);
    sidl_buffer_free(&caller->last_chain);
    free(caller->server);
    caller->server = NULL;
    sidl_failures_bequeath(&caller->failures);
    prmi_ballot_clear(&caller->connecting);
    prmi_ballot_clear(&caller->losing);
    sidl_task_cancel(&caller->tidy);
}
