/* What the ranks of a caller and of a callee say to each other, and which of them talk. */
#ifndef PRMI_WIRE_MESSAGES_H
#define PRMI_WIRE_MESSAGES_H

#include "sidl/runtime/base/buffer.h"
#include "sidl/runtime/io/channel.h"

enum { PRMI_UUID_SIZE = 16, PRMI_MARKS = 16, PRMI_MOST_RANKS = 1 << 22, PRMI_LANES = 256 };

/* Every message begins with a prmi_header; the comments say what follows it. Blocks and texts are buffer.h's.
 */
enum prmi_message_kind {
    /* A channel's first message is one of these four. */
    PRMI_OPEN = 1, /* prmi_opening; texts: the object's id, the type that the caller expects */
    PRMI_LOCATE,   /* text: an id. The ANSWER has the URL of each rank, as texts */
    PRMI_STATUS,   /* the ANSWER has a prmi_status */
    PRMI_STOP,

    /* To a callee. */
    PRMI_CALL,        /* the rest of a prmi_call_head; values; the sections of enum prmi_call_flag */
    PRMI_INDEPENDENT, /* the rest of a prmi_call_head; values; u64 the collective calls before it; a chain;
                         perhaps a description */
    PRMI_CONFIRM,     /* all ranks have connected */
    PRMI_UNPIN,       /* the caller has connected to the objects in that call's reply */
    PRMI_QUERY,       /* what keeps the lane's oldest call? */

    /* Both ways. */
    PRMI_PIECE,    /* the rest of a prmi_piece_head; the body has the elements */
    PRMI_PLANNING, /* the rest of a prmi_planning_head, and what its wave says */
    PRMI_FAREWELL, /* faults, or none if all is well. The sender then closes the channel */

    /* To a caller. */
    PRMI_WELCOME, /* prmi_welcome; the class's description */
    PRMI_PLAN,    /* prmi_plan_head: the planning that has just ended has made that plan */
    PRMI_BOUNCE,  /* as a PIECE: one of the caller's own, which its call's new plan has no use for */
    PRMI_ACCEPT,  /* the ranks have given that call's objects the same ids */
    PRMI_REPLY,   /* an outcome */
    PRMI_DONE,    /* the calls before `sequence` have had their outcomes */
    PRMI_ANSWER,  /* to an INDEPENDENT, whose id it has as its `sequence`: an outcome */
    PRMI_STALE,   /* the object has other parts now */
    PRMI_AHEAD,   /* some caller rank has left the calls before `sequence`, and a planning may need it */
    PRMI_REPORT   /* to a QUERY: a text for the one caller rank that prints it, else nothing */
};

struct prmi_header {
    uint8_t kind;
    uint8_t lane; /* 0, or a callback's depth: each lane has its own numbers, window and plans */
    uint8_t mode, flags;
    /* In a PLANNING, its number. In a piece of a call, its epoch; of a reply, the version of its plan. In a
     * message whose body is its own rest, the padding. */
    uint32_t version;
    uint64_t sequence;
};

enum prmi_mode {
    PRMI_SYNCHRONOUS,
    PRMI_NONBLOCKING,
    PRMI_ONEWAY,
    PRMI_CLOSE, /* no method: the proxy's last call */
    PRMI_MODES
};

enum prmi_call_flag {
    PRMI_CALL_MARKED = 1,  /* prmi_marks */
    PRMI_CALL_PLANNED = 2, /* u64: the plan's id */
    PRMI_CALL_CAUSED = 4,  /* a chain */
    PRMI_CALL_FAILED = 8,  /* a block: the faults of a rank that could not make the call */
    PRMI_CALL_UNCHECKED =
        16, /* a block: a type with just this method, as a caller knows it that has had no welcome */
    PRMI_CALL_LEFT =
        32 /* this rank waits for nothing, and its messages move only while it is in the library */
};

struct prmi_call_head {
    struct prmi_header header;
    uint64_t key;    /* prmi_method_key */
    uint64_t values; /* bytes of marshalled arguments */
};

/* The hash of a call's non-parallel arguments, and a short one of each, by which a difference is named. */
struct prmi_marks {
    uint64_t all;
    uint64_t objects; /* of the ids of the local objects among them; 0 for none */
    uint16_t each[PRMI_MARKS];
};

struct prmi_piece_head {
    struct prmi_header header;
    uint64_t plan;
    uint64_t orders; /* two bits for each parameter: the enum redist_order in which it is packed */
};

/* In a piece's flags: its caller still has the elements, and needs no BOUNCE. */
enum { PRMI_PIECE_KEPT = 1 };

/* Says by which plan a call goes. Each time that this is said of a call begins a new epoch of it; the pieces
 * that follow a header belong to epoch 0. */
struct prmi_plan_head {
    uint64_t id, key, epoch;
    uint64_t largest; /* the most bytes that any one rank holds */
    uint32_t has_records;
    uint32_t is_steady; /* their counts were the same in the call before */
};

/* A planning is a few waves. Each goes down the callee's tree and from each home to its callers, and comes
 * back as reports. It is the `mode` of a PLANNING. */
enum prmi_wave {
    PRMI_WAVE_ASK,    /* u64: the method's key. The reports have the ranks' surveys */
    PRMI_WAVE_TERMS,  /* for each argument the records before this rank's on each side, and then its terms */
    PRMI_WAVE_ROUND,  /* all notes of that round have arrived */
    PRMI_WAVE_END,    /* it has failed, and nobody reports */
    PRMI_WAVE_REPORT, /* as prmi_report_put writes it */
    /* Between a rank and the directory. The first two have their bytes as their body. */
    PRMI_WAVE_NOTE,
    PRMI_WAVE_ANSWER,
    PRMI_WAVE_RECEIPT
};

enum prmi_planning_flag {
    PRMI_PLANNING_BACK = 1, /* of the results */
    PRMI_PLANNING_SPLIT = 2 /* some callers have made the call by a plan that they had */
};

struct prmi_planning_head {
    struct prmi_header header;
    uint32_t argument;
    uint16_t round, padding; /* of the body */
};

static inline uint64_t prmi_piece_tag(uint64_t plan, uint32_t epoch)
{
    return plan << 16 | (uint16_t)epoch;
}

/* A later epoch's pieces may overtake the word of it. */
static inline bool prmi_tag_is_past(uint64_t tag, uint16_t epoch)
{
    return (uint16_t)(tag - epoch) > INT16_MAX;
}

/* An outcome is the marshalled results, after three blocks if it is RICH: faults; reductions; and if the
 * planning that has just ended was of its results, u64 the most bytes of them that any one rank holds. */
enum prmi_reply_flag {
    PRMI_REPLY_RICH = 1,
    PRMI_REPLY_SETTLES = 2, /* also stands for a DONE */
    PRMI_REPLY_EARLY = 4,   /* one rank's answer to a relaxed call; what others throw follows */
    PRMI_REPLY_REFUSED = 8  /* the call did not run, so its pieces are dropped */
};

struct prmi_outcome {
    struct sidl_reader faults, reductions, way_back, values;
};

static inline struct prmi_outcome prmi_outcome_of(unsigned flags, struct sidl_reader bytes)
{
    struct prmi_outcome outcome = {0};
    if (flags & PRMI_REPLY_RICH) {
        outcome.faults = sidl_get_block(&bytes);
        outcome.reductions = sidl_get_block(&bytes);
        outcome.way_back = sidl_get_block(&bytes);
    }
    outcome.values = bytes;
    return outcome;
}

/* Writes faults as a block. Those that found no memory become a damaged one, which is raised as just that. */
static inline void prmi_put_faults(struct sidl_buffer *to, const struct sidl_buffer *faults)
{
    if (faults->failed)
        sidl_put_block(to, "", 1);
    else
        sidl_put_block(to, faults->data, faults->size);
}

static inline struct sidl_reader prmi_bytes_of(const struct sidl_buffer *buffer)
{
    return buffer->failed ? sidl_reader_of("", 1) : sidl_reader_of(buffer->data, buffer->size);
}

/* Writes an outcome that is nothing but faults. */
static inline void prmi_put_failure(struct sidl_buffer *to, const struct sidl_buffer *faults)
{
    prmi_put_faults(to, faults);
    sidl_put_block(to, NULL, 0);
    sidl_put_block(to, NULL, 0);
}

enum prmi_role {
    PRMI_CLIENT, /* made by _connectNamed or _connectParallel */
    PRMI_GUEST,  /* came as a reference, or by creating the object */
    PRMI_TOOL,
    PRMI_ORDINARY, /* one process to one, for independent calls alone; even if the object has more ranks */
    PRMI_ROLES
};

struct prmi_opening {
    unsigned char uuid[PRMI_UUID_SIZE];
    uint64_t cohort, process; /* who waits in the proxy's calls, as in a sidl_waiter */
    int32_t callers, caller, callees, callee;
    uint32_t role;
    uint16_t joins;     /* a later channel of a proxy that is connected */
    uint16_t was_given; /* a count, with the URL of an ordinary proxy */
};

struct prmi_welcome {
    uint64_t cohort, process; /* as in a sidl_waiter; the second only if the object has one rank */
    uint64_t object;          /* the same on all ranks of one parallel object */
    uint64_t window_calls, window_bytes;
};

static inline void prmi_welcome_narrow(struct prmi_welcome *welcome, uint64_t calls, uint64_t bytes)
{
    welcome->window_calls = calls < welcome->window_calls ? calls : welcome->window_calls;
    welcome->window_bytes = bytes < welcome->window_bytes ? bytes : welcome->window_bytes;
}

/* The ranks from `first` up to, but not including, `end`. */
struct prmi_ranks {
    int32_t first, end;
};

/* The ranks of the other side that `rank` shares headers with. The first is a caller's home, or the caller
 * whose values a callee takes. */
static inline struct prmi_ranks prmi_partners(int32_t rank, int32_t ranks, int32_t others)
{
    const int32_t first = (int32_t)((int64_t)rank * others / ranks);
    const int32_t end = (int32_t)((((int64_t)rank + 1) * others + ranks - 1) / ranks);
    return (struct prmi_ranks){first, end > first ? end : first + 1};
}

/* The ranks of the other side whose first partner is `rank`. */
static inline struct prmi_ranks prmi_dependents(int32_t rank, int32_t ranks, int32_t others)
{
    return (struct prmi_ranks){(int32_t)(((int64_t)rank * others + ranks - 1) / ranks),
                               (int32_t)((((int64_t)rank + 1) * others + ranks - 1) / ranks)};
}

static inline bool prmi_among(struct prmi_ranks ranks, int32_t rank)
{
    return rank >= ranks.first && rank < ranks.end;
}

/* The ids by which a cause names a proxy, and a collective call of it. */
static inline uint64_t prmi_origin_id(const unsigned char uuid[])
{
    uint64_t id;
    memcpy(&id, uuid, sizeof id);
    return id | 1;
}

enum { PRMI_LANE_SHIFT = 55 };

static inline uint64_t prmi_call_id(const unsigned char uuid[], unsigned lane, uint64_t sequence)
{
    return prmi_origin_id(uuid) + ((uint64_t)lane << PRMI_LANE_SHIFT) + (sequence << 1);
}

/* Sends a header and the bytes that follow it. Without memory for both, only the header goes. */
void prmi_say(struct sidl_channel *channel, struct prmi_header header, const void *bytes, size_t size);

#endif
