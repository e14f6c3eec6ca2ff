/* Scenes: tests that the ranks of a caller play against those of a callee.
 *
 * `suite caller PATTERN...` and `suite callee PATTERN...` go through the scenes whose names match. For each
 * the callee publishes a new suite.Subject under the scene's name, and the caller connects to it. Scenes
 * whose names begin with "solo_" need more than that, and a script of their own. */
#ifndef TESTS_PRMI_COLLECTIVE_SCENE_H
#define TESTS_PRMI_COLLECTIVE_SCENE_H

#include "suite.h"
#include "tests/prmi/collective/checks.h"
#include "tests/support/layouts.h"

struct scene {
    const char *name;
    void (*call)(suite_Subject subject);
    void (*serve)(suite_Subject subject); /* NULL serves one client */
    struct scene *next;
};

void scene_register(struct scene *scene);

#define SCENE(name) SCENE_SERVED_BY(name, NULL)
#define SCENE_SERVED_BY(name, serve)                                                                         \
    static void call_##name(suite_Subject subject);                                                          \
    __attribute__((constructor)) static void register_##name(void)                                           \
    {                                                                                                        \
        static struct scene scene = {#name, call_##name, serve, NULL};                                       \
        scene_register(&scene);                                                                              \
    }                                                                                                        \
    static void call_##name(SIDL_UNUSED suite_Subject subject)

/* This rank in its own cohort; and, for a caller, the other's size. */
extern int rank, size, callees;
extern const char *scene_name;

/* This rank's block of a[i] = i, for i from 0 to length - 1, with its global indices as bounds. */
struct sidl_double__array *my_block(int32_t length);
void want_blocks(suite_Subject proxy, const char *argument);
/* Requires that each a[i] is factor * i, and releases the array. */
void require_multiple(struct sidl_double__array *a, double factor);

/* How a method calls back: tick, mark, steps; mark that many times; not at all. */
enum way { SYNCHRONOUSLY, ONEWAY, INDEPENDENTLY, IN_A_BURST, NOT_AT_ALL };

/* What this rank's methods have counted. */
extern struct counts {
    int64_t steps, ticks, elements;
    int subjects;
} counts;

/* arranging.c: the layouts that both sides have drawn, as parts and arrays. */
extern struct layouts layouts;
void set_drawn_part(void *proxy_or_object, const struct side *side);
struct sidl_long__array *create_given(bool is_row_major);
void require_received(struct sidl_long__array *a);

/* relay.c: starts the protocol that SUITE_PROTOCOL names, if any. */
void protocol_start(void);
void protocol_stop(void);

#endif
