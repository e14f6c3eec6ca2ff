/* One test for each way of passing and failing, on which support.sh tries the runner. */
#include "tests/support/runner.h"

#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <unistd.h>

TEST(passes)
{
    CU_ASSERT_PTR_NOT_NULL(getenv("PRMI_KEY_FILE"));
}

TEST(keeps_a_descriptor)
{
    CU_ASSERT(open("/dev/null", O_RDONLY | O_CLOEXEC) >= 0);
    test_keep_descriptors();
}

TEST(skips)
{
    test_skip("not today");
}

TEST(fails)
{
    CU_ASSERT_EQUAL_FATAL(1 + 1, 3);
    raise(SIGKILL);
}

TEST(crashes)
{
    raise(SIGKILL);
}

TEST(exits)
{
    _exit(0);
}

TEST(asserts_nothing)
{
}

TEST(leaks_a_descriptor)
{
    CU_ASSERT(open("/dev/null", O_RDONLY | O_CLOEXEC) >= 0);
}

TEST_WITH_TIMEOUT(hangs, 1)
{
    pause();
}
