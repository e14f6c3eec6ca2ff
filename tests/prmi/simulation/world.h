/* A simulated world: the real state machines of callers and callees, and what they are meant to do. */
#ifndef TESTS_PRMI_SIMULATION_WORLD_H
#define TESTS_PRMI_SIMULATION_WORLD_H

#include "prmi/callee/state.h"
#include "prmi/caller/caller.h"
#include "sim_Subject_Impl.h"
#include "tests/prmi/simulation/network.h"

enum { MOST_CALLEES = 1024, MOST_CALLERS = 64, MOST_PROXIES = 3, MOST_CALLS = 12 };
/* The global array. In the last of the callers' layouts it has more, which the callees' parts leave out. */
enum { LENGTH = 2048, MORE = 5, LAYOUTS = 12, PARTITIONS = 3 };

#define CHECK(condition) world_check((condition), #condition, __FILE__, __LINE__)

enum method { PLAIN, SPREAD, SCATTER, METHODS };

struct planned_call {
    enum prmi_mode mode;
    enum method method;
    int odd_rank;  /* whose arguments differ; or -1 */
    int layout;    /* of the callers' arrays */
    int partition; /* that its method gives the object; or 0 */
    int runs;      /* on how many ranks */
    int64_t elements, index_sum;
};

struct proxy {
    int callers, count;
    uint64_t window;
    struct planned_call calls[MOST_CALLS];
    bool has_loss;
};

enum stage { DIALLING, CONNECTING, SENDING, PLANNING, WAITING, FLUSHING, CLOSING, DONE };

struct client {
    struct prmi_caller caller;
    struct prmi_tree tree;
    struct proxy *proxy;
    enum stage stage;
    int next, raised_at;
    struct prmi_call calls[MOST_CALLS];
    struct sidl_buffer shapes;
    int64_t values[LENGTH + MORE];
    struct redist_view views[2];
};

struct server {
    struct prmi_order order;
    struct prmi_target target;
    struct prmi_pending *running;
    int position, partition;
    int next[MOST_PROXIES];
};

extern struct world {
    uint64_t seed;
    struct random random;
    int callees, fan_out, proxy_count, client_count;
    bool has_lost_callee;
    struct proxy proxies[MOST_PROXIES];
    struct server servers[MOST_CALLEES];
    struct client clients[MOST_PROXIES * MOST_CALLERS];
    /* The one order: what the first rank to get there ran. */
    struct planned_call *order[MOST_PROXIES * MOST_CALLS];
    int awake[NETWORK_NODES], awake_count;
    bool is_awake[NETWORK_NODES];
    struct prmi_entry *entries;
    const struct prmi_entry *methods[METHODS];
    char *urls[MOST_CALLEES];
} world;

static inline int64_t element_of(uint64_t call, int64_t index)
{
    return index + (int64_t)call * 2 * LENGTH;
}

/* simulation.c. Callees are the first nodes, and clients follow. */
void world_check(bool holds, const char *text, const char *file, unsigned line);
void world_wake(int first, int count);
/* Makes the started tree of node `root + rank` a rank of that whose rank 0 is node `root`. */
void world_join(struct prmi_tree *(*tree_of)(int node), int root, int rank, int size);

/* world_callees.c */
void callees_start(sim_Subject subject);
/* False if it can do nothing now. */
bool callee_step(struct server *server);
extern const struct sidl_channel_handler callee_greeting;
void callees_check_end(void);
void callees_clear(void);

/* world_callers.c */
void callers_start(struct proxy *proxy);
bool caller_step(struct client *client);
void callers_check_end(void);
void callers_clear(void);

#endif
