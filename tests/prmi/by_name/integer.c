/* The classes of team.sidl. */
#include <sidl_String.h>
#include <unistd.h>

#include "sidl_Exception.h"
#include "team_Integer_Impl.h"
#include "team_Seven_Impl.h"

#define EX sidl_BaseInterface *_ex

struct team_Integer__data {
    int32_t value;
};

void impl_team_Integer__ctor(team_Integer self, EX)
{
    *_ex = NULL;
    team_Integer__set_data(self, calloc(1, sizeof(struct team_Integer__data)));
}

void impl_team_Integer__dtor(team_Integer self, EX)
{
    *_ex = NULL;
    free(team_Integer__get_data(self));
}

int32_t impl_team_Integer_get(team_Integer self, EX)
{
    *_ex = NULL;
    return team_Integer__get_data(self)->value;
}

void impl_team_Integer_set(team_Integer self, int32_t value, EX)
{
    *_ex = NULL;
    team_Integer__get_data(self)->value = value;
}

int32_t impl_team_Integer_add(team_Integer self, int32_t a, int32_t b, EX)
{
    return impl_team_Integer_get(self, _ex) + a + b;
}

double impl_team_Integer_halve(team_Integer self, EX)
{
    const int32_t value = impl_team_Integer_get(self, _ex);
    if (value == 999)
        _exit(0);
    if (value < 0)
        SIDL_THROW(*_ex, sidl_SIDLException, "negative");
EXIT:
    return value / 2.0;
}

char *impl_team_Integer_mix(team_Integer self, const char *s, struct team_Pair__data *p,
                            struct sidl_double__array **a, int32_t *r, int32_t n, team_Holder h, EX)
{
    p->id += impl_team_Integer_get(self, _ex);
    *a = sidl_double__array_create1dInit(2, (double[]){r[n - 1], team_Holder_get(h, _ex)});
    return sidl_String_concat2(s, p->text);
}

int32_t impl_team_Integer_ranks(SIDL_UNUSED team_Integer self, EX)
{
    *_ex = NULL;
    return 1;
}

int32_t impl_team_Seven_get(SIDL_UNUSED team_Seven self, EX)
{
    *_ex = NULL;
    return 7;
}
