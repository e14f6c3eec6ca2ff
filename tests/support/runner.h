/* The CUnit runner. A test program is any number of files of
 *
 *     TEST(an_empty_list_has_no_items)
 *     {
 *         CU_ASSERT_EQUAL(...);
 *     }
 *
 * and has no main(). Each test runs in a child process, in an empty folder, with its own PRMI_NAMES and
 * PRMI_KEY_FILE. It fails if it crashes, runs too long, asserts nothing or leaves a descriptor open.
 * `PROGRAM PATTERN...` runs the tests whose names match; TEST_NO_FORK=1 keeps them in one process, for a
 * debugger.
 */
#ifndef TESTS_SUPPORT_RUNNER_H
#define TESTS_SUPPORT_RUNNER_H

#include <CUnit/CUnit.h>

#define TEST(name) TEST_WITH_TIMEOUT(name, 60)

#define TEST_WITH_TIMEOUT(name, seconds)                                                                     \
    static void test_##name(void);                                                                           \
    __attribute__((constructor)) static void register_##name(void)                                           \
    {                                                                                                        \
        static struct test test = {__FILE__, __LINE__, #name, test_##name, seconds, NULL};                   \
        test_register(&test);                                                                                \
    }                                                                                                        \
    static void test_##name(void)

/* The descriptors that are open now may stay open: call it once a process-wide thing has opened its own. */
void test_keep_descriptors(void);

/* Ends the running test as skipped. */
_Noreturn void test_skip(const char *reason);

/* The absolute names of the top source and build folders. */
extern const char test_source_folder[];
extern const char test_build_folder[];

/* What TEST and main() are made of. */
struct test {
    const char *file;
    unsigned line;
    const char *name;
    void (*body)(void);
    unsigned seconds;
    struct test *next;
};

void test_register(struct test *test);

/* Runs the tests that match one of the patterns, or all if there is none. Returns the program's exit status.
 */
int test_run_matching(int pattern_count, char *const patterns[]);

#endif
