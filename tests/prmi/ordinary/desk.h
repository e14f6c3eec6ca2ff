/* What the files of the tests of ordinary proxies share. */
#ifndef TESTS_PRMI_ORDINARY_DESK_H
#define TESTS_PRMI_ORDINARY_DESK_H

#include <prmi.h>
#include <stdatomic.h>
#include <sys/types.h>

#include "desk_Clerk.h"
#include "desk_Field.h"
#include "tests/support/require.h"

enum { CELLS_PER_RANK = 100 };

extern sidl_BaseInterface ex;
/* Of this process: its clerks, the calls that they have counted, and the rallies that have ended here. */
extern atomic_int clerks_alive, counted, rallies_ended;

#define MUST(call) ((void)(call), require_success(#call, __FILE__, __LINE__))
void require_success(const char *text, const char *file, int line);
/* The call raises that class, with `words` in its note or trace. */
#define RAISES(call, class_name, words) ((void)(call), require_raised(class_name, words, __FILE__, __LINE__))
void require_raised(const char *class_name, const char *words, const char *file, int line);
/* Whether the pending exception has `words` in its note or trace. */
bool tells_of(const char *words);

/* A new proxy for a server's clerk, whose URL is in the file of that name. */
desk_Clerk connect_to(const char *server);
void release(void *object);
/* As a program would whose SIDL gives `post` an int. */
void post_an_int(desk_Clerk clerk, sidl_BaseInterface *_ex);

/* Each gets a new proxy, and releases it. These are in sessions.c. */
void values_of_any_length_arrive(desk_Clerk clerk);
void what_is_too_long_fails_only_its_call(desk_Clerk clerk);
void objects_go_with_their_proxies(desk_Clerk clerk);
void connecting_tells_types_and_urls(desk_Clerk clerk);
void calls_can_be_made_by_hand(desk_Clerk clerk);
void a_lost_independent_call_is_named(desk_Clerk clerk);
void calls_outlast_a_timeout(desk_Clerk clerk);
void results_outlast_their_proxy(desk_Clerk clerk);
void a_result_needs_no_second_answer(desk_Clerk clerk);
void a_reply_may_release_its_own_proxy(desk_Clerk clerk);
void a_child_does_not_wait_for_the_parents_welcome(desk_Clerk clerk);
void a_fresh_result_raises_a_mismatch_at_once(desk_Clerk clerk);
void a_child_leaves_the_parents_calls_alone(desk_Clerk clerk);
void lost_tickets_fail_aloud(desk_Clerk clerk);
void the_last_call_is_answered(desk_Clerk clerk);
/* Gives the server's process id. */
pid_t stop_server(desk_Clerk clerk);

/* False if there is no such scene. */
bool play(const char *scene, const char *server);

#endif
