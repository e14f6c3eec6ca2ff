/* A server for the prmi command to look into. It publishes "meter", and ends after one client or when it is
 * stopped. */
#include <prmi.h>
#include <stdlib.h>

#include "gauge_Meter_Impl.h"
#include "tests/support/require.h"

#define SELF SIDL_UNUSED gauge_Meter self
#define EX sidl_BaseInterface *_ex

char *impl_gauge_Meter_show(SELF, sidl_bool b, char c, int32_t i, int64_t l, float f, struct sidl_dcomplex z,
                            enum gauge_Unit__enum u, const char *s, EX)
{
    char *text;
    *_ex = NULL;
    return asprintf(&text, "%d %c %d %lld %g %g %g %d %s", b, c, i, (long long)l, f, z.real, z.imaginary, u,
                    s) < 0
               ? NULL
               : text;
}

double impl_gauge_Meter_scale(SELF, double factor, struct sidl_double__array **a, enum gauge_Unit__enum *u,
                              EX)
{
    double sum = 0;
    *_ex = NULL;
    *u = gauge_Unit_foot;
    for (int32_t i = sidlLower(*a, 0); i <= sidlUpper(*a, 0); i++)
        for (int32_t j = sidlLower(*a, 1); j <= sidlUpper(*a, 1); j++)
            sum += (j + 1) * (sidlArrayElem2(*a, i, j) *= factor);
    return sum;
}

struct sidl_bool__array *impl_gauge_Meter_flip(SELF, struct sidl_bool__array *a, EX)
{
    *_ex = NULL;
    for (int32_t i = sidlLower(a, 0); i <= sidlUpper(a, 0); i++)
        sidlArrayElem1(a, i) = !sidlArrayElem1(a, i);
    return sidl_bool__array_smartCopy(a);
}

struct sidl_int__array *impl_gauge_Meter_post(SELF, SIDL_UNUSED struct sidl_int__array *a,
                                              SIDL_UNUSED struct sidl_int__array *to, EX)
{
    *_ex = NULL;
    return NULL;
}

int32_t impl_gauge_Meter_dot(SELF, int32_t *a, int32_t *b, int32_t n, EX)
{
    *_ex = NULL;
    return a[n - 1] * b[2 * n];
}

void impl_gauge_Meter_fail(SELF, EX)
{
    *_ex = NULL;
    SIDL_THROW(*_ex, sidl_SIDLException, "out of order");
EXIT:;
}

void impl_gauge_Meter_nap(SELF, int32_t seconds, EX)
{
    *_ex = NULL;
    sleep((unsigned)seconds);
}

void impl_gauge_Meter_point(SELF, SIDL_UNUSED void *p, EX)
{
    *_ex = NULL;
}

int main(void)
{
    sidl_BaseInterface ex;
    gauge_Meter meter = gauge_Meter__create(&ex);
    prmi_publish(meter, "meter", &ex);
    REQUIRE(!ex);
    prmi_serve_clients(1, &ex);
    REQUIRE(!ex);
    gauge_Meter_deleteRef(meter, &ex);
    prmi_finalize(&ex);
    return ex != NULL;
}
