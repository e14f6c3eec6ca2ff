/* One program is both sides: `firm worker STATUS WORD...` is a job, and `firm SCENE` starts some. */
#ifndef TESTS_BOS_JOBS_FIRM_H
#define TESTS_BOS_JOBS_FIRM_H

#include <prmi.h>
#include <stdlib.h>
#include <string.h>

#include "firm_Boss.h"
#include "firm_Worker.h"
#include "tests/support/require.h"

extern char *program;
extern int rank;
extern int reported; /* the sum of what this rank's bosses have been told */
extern sidl_BaseInterface ex;

#define MUST(call) ((void)(call), require_thrown(NULL, NULL, __FILE__, __LINE__))
/* The call raises that class, with a note that has those words. */
#define MUST_RAISE(type, words, call) ((void)(call), require_thrown(type, words, __FILE__, __LINE__))
void require_thrown(const char *type, const char *words, const char *file, int line);

void await_file(const char *file);
/* Plays a scene of starter.c. */
void play(const char *scene);

#endif
