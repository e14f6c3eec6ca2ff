/* What the files of the tests of ordinary proxies share. */
#ifndef TESTS_ORDINARY_DESK_H
#define TESTS_ORDINARY_DESK_H

#include <prmi.h>
#include <stdatomic.h>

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

/* A new proxy for a server's clerk, whose URL is in the file of that name. */
desk_Clerk connect_to(const char *server);
/* False if there is no such scene. */
bool play(const char *scene, const char *server);

#endif
