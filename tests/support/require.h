/* Checks for test programs that run outside the CUnit runner, such as the ranks of an MPI job. */
#ifndef TESTS_SUPPORT_REQUIRE_H
#define TESTS_SUPPORT_REQUIRE_H

#include <stdbool.h>
#include <stdio.h>
#include <unistd.h>

/* Ends the process, and with it the job, unless the condition holds. */
#define REQUIRE(condition) require_at((condition), #condition, __FILE__, __LINE__)

static inline void require_at(bool holds, const char *text, const char *file, int line)
{
    if (!holds) {
        fflush(stdout);
        fprintf(stderr, "%s:%d: failed: %s\n", file, line, text);
        _exit(1);
    }
}

#endif
