/* A simulated world: the real state machines of callers and callees, and what they are meant to do. */
#ifndef TESTS_PRMI_SIMULATION_WORLD_H
#define TESTS_PRMI_SIMULATION_WORLD_H

#include <sys/param.h>

#include "bench/scale/network.h"
#include "bench/scale/ranks.h"
#include "prmi/caller/caller.h"
#include "tests/support/random.h"
#include "world_Subject_Impl.h"

enum { MOST_CALLEES = 1024, MOST_CALLERS = 64, MOST_PROXIES = 3, MOST_CALLS = 12 };
enum { MOST_NODES = MOST_CALLEES + MOST_PROXIES * MOST_CALLERS, MOST_PARAMS = 4, NO_PARAM = -1 };
/* The global array. In the last of the callers' layouts it has more, which the callees' parts leave out. */
enum { LENGTH = 2048, MORE = 5, LAYOUTS = 12, PARTITIONS = 3 };

#define THROWN "the method has failed."
#define CHECK(condition) world_check((condition), #condition, __FILE__, __LINE__)

/* Each method with results follows the one that a oneway call takes in its place. */
enum method { SPREAD, SCATTER, PLAIN, FETCH, TELL, ASK, INJECT, ROUTE, DEAL, SWAP, METHODS };
enum giving { GIVES_NOTHING, GIVES_BLOCKS, GIVES_RAGGED, GIVES_ROUTED, GIVES_LISTS };

extern const struct method_facts {
    const char *name;
    enum giving gives;
    int given, result; /* the parameters of those values; a result that is like them has their complements */
} method_facts[METHODS];

struct planned_call {
    enum prmi_mode mode;
    enum method method;
    struct proxy *proxy;
    int number;    /* among the proxy's */
    int thrower;   /* the callee rank on which its method fails; or -1 */
    int odd_rank;  /* whose arguments differ; or -1 */
    int layout;    /* of the callers' arrays, or of the fetched one */
    int partition; /* that its method gives the object; or 0 */
    int runs;      /* on how many ranks */
    int64_t elements, index_sum;
};

struct proxy {
    int callers, count;
    uint64_t window;
    struct planned_call calls[MOST_CALLS];
    bool fetches_blocks; /* or else each rank gets the whole array */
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
    struct sidl_buffer replies[MOST_CALLS];
    struct prmi_parts parts;
    int64_t values[LENGTH + MORE];
    int32_t owners[LENGTH + MORE];
    struct redist_view views[MOST_PARAMS];
};

struct server {
    struct prmi_order order;
    struct prmi_target target;
    struct prmi_pending *running;
    struct sidl_buffer shapes; /* of its results */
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
    int awake[MOST_NODES], awake_count;
    bool is_awake[MOST_NODES];
    struct prmi_entry *entries;
    const struct prmi_entry *methods[METHODS];
    char *urls[MOST_CALLEES];
} world;

/* simulation.c. Callees are the first nodes, and clients follow. */
void world_check(bool holds, const char *text, const char *file, unsigned line);
void world_wake(int first, int count);
/* Makes the started tree of node `root + rank` a rank of that whose rank 0 is node `root`. */
void world_join(struct prmi_tree *(*tree_of)(int node), int root, int rank, int size);

/* world_callees.c */
void callees_start(world_Subject subject);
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
