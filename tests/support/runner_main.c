/* The main() of every test program that has none of its own. */
#include "tests/support/runner.h"

int main(int argc, char **argv)
{
    return test_run_matching(argc - 1, argv + 1);
}
