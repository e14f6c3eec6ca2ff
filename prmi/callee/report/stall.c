/* Probes all ranks, and words their answers. */
#include "prmi/callee/report/stall.h"

#include "prmi/callee/records.h"
#include "prmi/callee/report/status.h"
#include "prmi/callee/session.h"
#include "prmi/cohort/activity.h"

static const double PROBE_SECONDS = 0.25;
enum { MOST_RUNS_SHOWN = 8 };

/* A rank's answer to a probe. The caller ranks that it waits for follow, each as u32. */
struct waiting {
    int32_t rank;
    uint32_t has_run;
    uint32_t lack; /* enum prmi_lack */
    char activity[PRMI_STATUS_TEXT];
};

enum progress { SILENT, PLANNING, BEHIND, FINISHED };

struct prmi_probe {
    struct sidl_timer timer;
    struct prmi_lane *lane;
    uint64_t sequence;
    int32_t asker, answers;
    bool is_for_plan;
    struct waiting first_behind;      /* the lowest rank that has not run the call */
    unsigned char *callers, *callees; /* whether each is waited for; each one's enum progress */
    struct prmi_probe *next;
};

void prmi_take_probe(struct prmi_lane *lane, uint64_t sequence)
{
    struct waiting waiting = {lane->session->order->tree.rank, sequence < lane->ran, .activity = ""};
    struct sidl_buffer callers = {0};
    struct sidl_buffer record = {0};
    prmi_activity_describe(waiting.activity, sizeof waiting.activity);
    waiting.lack = prmi_lane_list_missing(lane, sequence, &callers);
    sidl_put(&record, &waiting, sizeof waiting);
    sidl_put(&record, prmi_bytes_of(&callers).at, prmi_bytes_of(&callers).left);
    sidl_buffer_free(&callers);
    if (waiting.rank > 0)
        prmi_lane_post(lane, PRMI_UP_WAITING, 0, sequence, prmi_bytes_of(&record));
    else
        prmi_take_waiting(lane, sequence, prmi_bytes_of(&record));
    sidl_buffer_free(&record);
}

/* Says "rank 2" or "ranks 0, 4-7". False if no flag has that value. */
static bool say_ranks(struct sidl_buffer *text, const char *side, const unsigned char flags[], int32_t count,
                      unsigned char value)
{
    int32_t total = 0;
    for (int32_t rank = 0; rank < count; rank++)
        total += flags[rank] == value;
    if (total > 0)
        sidl_buffer_printf(text, "%s rank%s", side, total > 1 ? "s" : "");
    for (int32_t rank = 0, runs = 0; rank < count && runs <= MOST_RUNS_SHOWN; rank++) {
        if (flags[rank] != value)
            continue;
        const int32_t first = rank;
        while (rank + 1 < count && flags[rank + 1] == value)
            rank++;
        if (runs++ == MOST_RUNS_SHOWN)
            sidl_buffer_printf(text, " and more");
        else if (first == rank)
            sidl_buffer_printf(text, "%s %d", runs > 1 ? "," : "", rank);
        else
            sidl_buffer_printf(text, "%s %d-%d", runs > 1 ? "," : "", first, rank);
    }
    return total > 0;
}

static void tell_asker(struct prmi_lane *lane, uint64_t sequence, int32_t asker, const char *text)
{
    struct sidl_buffer record = {0};
    sidl_put_u32(&record, (uint32_t)asker);
    sidl_put(&record, text, strlen(text));
    prmi_lane_post(lane, PRMI_DOWN_REPORT, 0, sequence, prmi_bytes_of(&record));
    prmi_take_report(lane, sequence, prmi_bytes_of(&record));
    sidl_buffer_free(&record);
}

static void free_probe(struct prmi_probe *probe)
{
    struct prmi_session *session = probe->lane->session;
    sidl_timer_stop(&probe->timer);
    LL_DELETE(session->order->probes, probe);
    prmi_session_release(session);
    free(probe);
}

static void end_probe(struct sidl_timer *timer)
{
    struct prmi_probe *probe = SIDL_OWNER_OF(timer, struct prmi_probe, timer);
    const struct prmi_session *session = probe->lane->session;
    const int32_t callees = session->order->tree.size;
    struct sidl_buffer text = {0};
    if (say_ranks(&text, "callee", probe->callees, callees, SILENT))
        sidl_buffer_printf(&text, ", which gave no sign of life (stopped, or in a debugger?)");
    else if (say_ranks(&text, "caller", probe->callers, session->callers, true))
        sidl_buffer_printf(&text, ", whose share of the %s has not come",
                           probe->is_for_plan ? "plan" : "call");
    else if (say_ranks(&text, "callee", probe->callees, callees, PLANNING))
        sidl_buffer_printf(&text, ", whose share of the plan is not made yet");
    else if (probe->is_for_plan)
        sidl_buffer_printf(&text, "its plan, which is being made");
    else if (say_ranks(&text, "callee", probe->callees, callees, BEHIND))
        sidl_buffer_printf(&text, "; rank %d is %s", probe->first_behind.rank, probe->first_behind.activity);
    else
        sidl_buffer_printf(&text, "its results, which are on their way");
    tell_asker(probe->lane, probe->sequence, probe->asker, sidl_buffer_text(&text));
    sidl_buffer_free(&text);
    free_probe(probe);
}

void prmi_take_query(struct prmi_lane *lane, uint64_t sequence, struct sidl_reader record)
{
    struct prmi_session *session = lane->session;
    const int32_t asker = (int32_t)sidl_get_u32(&record);
    struct prmi_probe *probe =
        lane->probed == sequence + 1
            ? NULL
            : calloc(1, sizeof *probe + (size_t)session->callers + (size_t)session->order->tree.size);
    if (!probe) {
        tell_asker(lane, sequence, asker, "");
        return;
    }
    lane->probed = sequence + 1;
    session->references++;
    *probe = (struct prmi_probe){{.fire = end_probe}, lane, sequence, asker, .first_behind.rank = INT32_MAX};
    probe->callers = (unsigned char *)(probe + 1);
    probe->callees = probe->callers + session->callers;
    LL_PREPEND(session->order->probes, probe);
    sidl_timer_start(&probe->timer, PROBE_SECONDS);
    prmi_lane_post(lane, PRMI_DOWN_PROBE, 0, sequence, (struct sidl_reader){0});
    prmi_take_probe(lane, sequence);
}

void prmi_take_waiting(struct prmi_lane *lane, uint64_t sequence, struct sidl_reader record)
{
    const struct prmi_session *session = lane->session;
    struct prmi_probe *probe = session->order->probes;
    while (probe && (probe->lane != lane || probe->sequence != sequence))
        probe = probe->next;
    struct waiting waiting;
    sidl_get(&record, &waiting, sizeof waiting);
    if (!probe || waiting.rank < 0 || waiting.rank >= session->order->tree.size)
        return;
    waiting.activity[sizeof waiting.activity - 1] = '\0';
    probe->callees[waiting.rank] = waiting.lack == PRMI_LACKS_OWN_PLAN ? PLANNING
                                   : waiting.has_run                   ? FINISHED
                                                                       : BEHIND;
    probe->is_for_plan |= waiting.lack != PRMI_LACKS_NO_PLAN;
    if (!waiting.has_run && waiting.rank < probe->first_behind.rank)
        probe->first_behind = waiting;
    while (record.left > 0) {
        const uint32_t rank = sidl_get_u32(&record);
        if (rank < (uint32_t)session->callers)
            probe->callers[rank] = true;
    }
    if (++probe->answers == session->order->tree.size)
        end_probe(&probe->timer);
}

void prmi_take_report(struct prmi_lane *lane, uint64_t sequence, struct sidl_reader record)
{
    const int32_t asker = (int32_t)sidl_get_u32(&record);
    const struct prmi_remote_caller *remote =
        prmi_among(lane->session->dependents, asker) ? prmi_session_remote(lane->session, asker) : NULL;
    if (remote && remote->channel)
        prmi_say(remote->channel, (struct prmi_header){PRMI_REPORT, lane->number, .sequence = sequence},
                 record.at, record.left);
}

void prmi_probes_free(struct prmi_order *order)
{
    while (order->probes)
        free_probe(order->probes); /* NOLINT(clang-analyzer-unix.Malloc): it leaves the list */
}
