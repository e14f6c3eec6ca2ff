/* Checks exceptions, and lets ranks and jobs compare notes outside the library. */
#include "tests/prmi/collective/checks.h"

_Thread_local sidl_BaseInterface ex;

void release(void *object)
{
    sidl_BaseInterface thrown = NULL;
    if (object)
        sidl_BaseInterface_deleteRef(object, &thrown);
    if (thrown)
        sidl_report_exception(thrown);
    REQUIRE(!thrown);
}

void scene_expect(const char *type, const char *text, const char *file, int line)
{
    sidl_BaseInterface ignored;
    char *note = ex ? sidl_BaseException_getNote((sidl_BaseException)ex, &ignored) : NULL;
    const bool is_right = type ? SIDL_CATCH(ex, type) && note && strstr(note, text) : !ex;
    if (!is_right && ex)
        sidl_report_exception(ex);
    require_at(is_right, type ? text : "no exception", file, line);
    free(note);
    SIDL_CLEAR(ex);
}

long setting(const char *name, long usual)
{
    return getenv(name) ? strtol(getenv(name), NULL, 10) : usual;
}

void require_equal_everywhere(int64_t value)
{
    int64_t extremes[] = {value, ~value};
    MPI_Allreduce(MPI_IN_PLACE, extremes, 2, MPI_INT64_T, MPI_MAX, prmi_comm());
    REQUIRE(extremes[0] == value && extremes[1] == ~value);
}

void announce(const char *name)
{
    FILE *file = fopen(name, "we");
    REQUIRE(file && fclose(file) == 0);
}

bool is_announced(const char *name)
{
    return access(name, F_OK) == 0;
}

void await_announcement(const char *name)
{
    while (!is_announced(name))
        usleep(1000);
}
