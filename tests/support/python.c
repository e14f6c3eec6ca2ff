/* Python's interpreter, linked with the sanitizer's runtime. A preloaded runtime would pass on to the
 * programs that it starts, and clash with their own. */
#include <Python.h>
#include <stdlib.h>

/* Python does not free what it holds at its end. */
int __lsan_is_turned_off(void) // NOLINT(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp)
{
    return 1;
}

int main(int argc, char **argv)
{
    /* The sanitizer cannot see into Python's own pools. */
    setenv("PYTHONMALLOC", "malloc", 0); // NOLINT(concurrency-mt-unsafe)
    return Py_BytesMain(argc, argv);
}
