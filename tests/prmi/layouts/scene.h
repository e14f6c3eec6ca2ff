/* Scenes that both sides play from one text.
 *
 * `scenes caller M N PATTERN...` and `scenes callee M N PATTERN...` go through the scenes whose names match,
 * each with a new field.Model. Scenes whose names begin with "solo_" are played only if they are named in
 * full. */
#ifndef TESTS_PRMI_LAYOUTS_SCENE_H
#define TESTS_PRMI_LAYOUTS_SCENE_H

#include <prmi_binding.h>
#include <stdatomic.h>

#include "field.h"
#include "tests/prmi/collective/checks.h"
#include "tests/support/random.h"

struct scene {
    const char *name;
    void (*play)(void);
    struct scene *next;
};

void scene_register(struct scene *scene);

#define SCENE(name)                                                                                          \
    static void play_##name(void);                                                                           \
    __attribute__((constructor)) static void register_##name(void)                                           \
    {                                                                                                        \
        static struct scene scene = {#name, play_##name, NULL};                                              \
        scene_register(&scene);                                                                              \
    }                                                                                                        \
    static void play_##name(void)

extern bool is_caller;
extern int rank, size, callers, callees;
extern const char *scene_name;
/* The proxy, or the object. */
extern field_Model model;
/* It gives the same numbers on all ranks of both sides, as long as all draw alike. */
extern struct random shared;

/* The callers get that exception, with that text in its note. */
#define RAISES(type, text, ...)                                                                              \
    ((__VA_ARGS__), scene_expect(is_caller ? (type) : NULL, text, __FILE__, __LINE__))
#define REFUSED(text, ...) RAISES("sidl.prmi.LayoutException", text, __VA_ARGS__)

#define PART(method, ...) MUST(sidl_prmi_ParallelArrayPart_##method(__VA_ARGS__, &ex))
sidl_prmi_ParallelArrayPart new_part(void);
/* Sets it on `model`, and releases it. */
void set_part(const char *argument, sidl_prmi_ParallelArrayPart part);

/* calls.c */

enum mode { SYNCHRONOUS, NONBLOCKING, ONEWAY, MODES };
enum { MOST_ARRAYS = 5 };

/* The arrays of a method, by its parameters; the result is the last. Whoever has a call owns them. */
struct call {
    struct sidl__array *arrays[MOST_ARRAYS];
    const struct sidl_method *method;
    sidl_rmi_Ticket ticket;
    /* With any of these, it goes as a binding's does. It owns the places, and hands on the exception. */
    struct prmi_place places[MOST_ARRAYS];
    sidl_BaseInterface pending;
};

/* What a callee does in a method. It owns only the out arrays that it makes. */
typedef void method_body(struct sidl__array *arrays[]);
extern method_body *body;
/* How many methods this rank has run. */
extern atomic_int calls_run;
void implement_model(void);

/* For a caller, or on the callee's own object. Both leave an exception in `ex`. A oneway call needs no end.
 */
void begin_call(struct call *call, const char *name, enum mode mode);
void end_call(struct call *call);
/* Releases the arrays. */
void clear_call(struct call *call);

/* The rest is for both sides. */

/* The callee serves until the caller has come here. An exception stays in `ex`. */
void meet(void);
/* One whole call, between two meetings. Without a body, the callee keeps in `call` the arrays that come, and
 * gives its others. */
void make_call(struct call *call, const char *name, enum mode mode, method_body *its_body);

/* A way for an array of doubles to travel. */
struct way {
    bool is_back;
    enum mode mode;
};

enum { WAYS = 5 };
extern const struct way ways[WAYS];

static inline bool gives(struct way way)
{
    return is_caller != way.is_back;
}

/* Takes the giver's array, which may be NULL, and gives the receiver what has come. The argument's name is
 * "a". */
struct sidl__array *move(struct way way, int32_t dims, struct sidl__array *array);

/* arrays.c: arrays of doubles, whose elements are counted from 0, the first dimension fastest. */

/* What an element has that must not travel, or must not be written. */
#define POISON (-777.0)

enum storage { COLUMNS, ROWS, STRIDED, STORAGES };

/* Filled with POISON. `lower` may be NULL, for zeros. */
struct sidl__array *new_array(int32_t dims, const int32_t lengths[], const int32_t lower[],
                              enum storage storage);
struct sidl__array *new_vector(int64_t length);
/* 0 for NULL. */
int64_t count_of(const struct sidl__array *array);
double *at(const struct sidl__array *array, int64_t position);
void poison(struct sidl__array *array);
/* A NaN equals a NaN. */
void require_element(const struct sidl__array *array, int64_t position, double expected, double tolerance);
struct sidl_long__array *longs(int32_t count, const int64_t values[]);

/* The indices that a rank has of that many in blocks: from `first`, and before `end`. */
struct range {
    int64_t first, end;
};

struct range block_of(int64_t length, int its_rank, int ranks);
/* A number that depends on nothing else. */
uint64_t mixed(uint64_t seed, int64_t index);

#endif
