/* The classes of wire.sidl. */
#include <sidl_String.h>
#include <string.h>
#include <unistd.h>

#include "sidl_Exception.h"
#include "sidl_PreViolation.h"
#include "sidl_rmi_NetworkException.h"
#include "wire_Oops.h"
#include "wire_Probe_Impl.h"
#include "wire_Token_Impl.h"

#define SELF SIDL_UNUSED wire_Probe self
#define EX sidl_BaseInterface *_ex
#define IMPL(method) impl_wire_Probe_##method

struct wire_Token__data {
    int32_t x;
    char *label;
};

void impl_wire_Token__ctor(wire_Token self, EX)
{
    *_ex = NULL;
    wire_Token__set_data(self, calloc(1, sizeof(struct wire_Token__data)));
}

void impl_wire_Token__dtor(wire_Token self, EX)
{
    *_ex = NULL;
    free(wire_Token__get_data(self)->label);
    free(wire_Token__get_data(self));
}

void impl_wire_Token_set(wire_Token self, int32_t x, const char *label, EX)
{
    free(wire_Token__get_data(self)->label);
    *wire_Token__get_data(self) = (struct wire_Token__data){x, sidl_String_strdup_ex(label, _ex)};
}

int32_t impl_wire_Token_getX(wire_Token self, EX)
{
    *_ex = NULL;
    return wire_Token__get_data(self)->x;
}

char *impl_wire_Token_name(wire_Token self, EX)
{
    return sidl_String_strdup_ex(wire_Token__get_data(self)->label, _ex);
}

void impl_wire_Token_packObj(wire_Token self, sidl_io_Serializer ser, EX)
{
    sidl_io_Serializer_packInt(ser, "x", wire_Token__get_data(self)->x, _ex);
    if (!*_ex)
        sidl_io_Serializer_packString(ser, "label", wire_Token__get_data(self)->label, _ex);
}

void impl_wire_Token_unpackObj(wire_Token self, sidl_io_Deserializer des, EX)
{
    sidl_io_Deserializer_unpackInt(des, "x", &wire_Token__get_data(self)->x, _ex);
    if (!*_ex)
        sidl_io_Deserializer_unpackString(des, "label", &wire_Token__get_data(self)->label, _ex);
}

#define DEFINE_DO(method, type, in_type, copy)                                                               \
    type IMPL(method)(SELF, in_type a, type * b, type * c, EX)                                               \
    {                                                                                                        \
        *_ex = NULL;                                                                                         \
        *b = *c;                                                                                             \
        *c = copy(a);                                                                                        \
        return copy(a);                                                                                      \
    }
#define DEFINE_ECHO(method, type)                                                                            \
    struct type##__array *IMPL(method)(SELF, struct type##__array * a, EX)                                   \
    {                                                                                                        \
        *_ex = NULL;                                                                                         \
        return type##__array_smartCopy(a);                                                                   \
    }
#define DEFINE_IDLE(method, ...)                                                                             \
    void IMPL(method)(__VA_ARGS__, EX)                                                                       \
    {                                                                                                        \
        *_ex = NULL;                                                                                         \
    }
#define U SIDL_UNUSED

DEFINE_DO(doBool, sidl_bool, sidl_bool, )
DEFINE_DO(doChar, char, char, )
DEFINE_DO(doInt, int32_t, int32_t, )
DEFINE_DO(later, int32_t, int32_t, )
DEFINE_DO(doLong, int64_t, int64_t, )
DEFINE_DO(doFloat, float, float, )
DEFINE_DO(doDouble, double, double, )
DEFINE_DO(doFcomplex, struct sidl_fcomplex, struct sidl_fcomplex, )
DEFINE_DO(doDcomplex, struct sidl_dcomplex, struct sidl_dcomplex, )
DEFINE_DO(doOpaque, void *, void *, )
DEFINE_DO(doString, char *, const char *, sidl_String_strdup)
DEFINE_DO(doEnum, enum wire_Mood__enum, enum wire_Mood__enum, )
DEFINE_DO(doPair, struct wire_Pair__data, const struct wire_Pair__data *, *)
DEFINE_ECHO(echoBools, sidl_bool)
DEFINE_ECHO(echoChars, sidl_char)
DEFINE_ECHO(echoInts, sidl_int)
DEFINE_ECHO(echoLongs, sidl_long)
DEFINE_ECHO(echoFloats, sidl_float)
DEFINE_ECHO(echoDoubles, sidl_double)
DEFINE_ECHO(echoFcomplexes, sidl_fcomplex)
DEFINE_ECHO(echoDcomplexes, sidl_dcomplex)
DEFINE_ECHO(echoOpaques, sidl_opaque)
DEFINE_ECHO(echoStrings, sidl_string)
DEFINE_ECHO(echoMoods, wire_Mood)
DEFINE_ECHO(echoInts2, sidl_int)
DEFINE_ECHO(echoInts3, sidl_int)
DEFINE_ECHO(echoBools2, sidl_bool)
DEFINE_ECHO(echoStrings2, sidl_string)
DEFINE_ECHO(echoCol, sidl_int)
DEFINE_ECHO(echoRow, sidl_int)
DEFINE_ECHO(echoCol1, sidl_int)
DEFINE_ECHO(echoAny, sidl)
DEFINE_ECHO(echoTokens, wire_Token)
DEFINE_IDLE(nop, SELF)
DEFINE_IDLE(keepAny, SELF, U struct sidl__array **a)
DEFINE_IDLE(exprRaw, SELF, U int32_t n, U int32_t *a, U int32_t *b)
DEFINE_IDLE(takePacked, SELF, U const struct wire_Packed__data *p)
DEFINE_IDLE(keepPacked, SELF, U struct wire_Packed__data *p)
DEFINE_IDLE(takeHolder, SELF, U const struct wire_Holder__data *h)
DEFINE_IDLE(mixed, SELF, U sidl_bool a, U int64_t b, U char c, U int32_t d, U const char *e,
            U struct sidl_fcomplex f, U char g, U struct sidl_dcomplex h, U float i, U double j)

char *IMPL(name)(SELF, EX)
{
    return sidl_String_strdup_ex("probe", _ex);
}

int32_t IMPL(shuffle)(SELF, U char a, int32_t *b, U double c, int32_t *d, int64_t *e, U sidl_bool f, EX)
{
    *_ex = NULL;
    *b = 2;
    ++*d;
    *e = 5;
    return 1;
}

int32_t IMPL(addTwo)(SELF, int32_t a, int32_t b, EX)
{
    *_ex = NULL;
    return a + b;
}

int32_t IMPL(add)(SELF, int32_t a, EX)
{
    return IMPL(addTwo)(self, a, 0, _ex);
}

struct wire_Record__data IMPL(echoRecord)(SELF, const struct wire_Record__data *a, EX)
{
    struct wire_Record__data copy;
    wire_Record__init(&copy);
    wire_Record__copy(a, &copy, _ex);
    return copy;
}

void IMPL(makeInts)(SELF, struct sidl_int__array **a, EX)
{
    *_ex = NULL;
    *a = sidl_int__array_create1dInit(3, (int32_t[]){7, 8, 9});
}

void IMPL(changeInts)(SELF, int32_t how, struct sidl_int__array **a, EX)
{
    *_ex = NULL;
    for (int32_t i = sidl_int__array_lower(*a, 0); i <= sidl_int__array_upper(*a, 0); i++)
        sidlArrayElem1(*a, i)++;
    if (how == 0)
        return;
    sidl_int__array_deleteRef(*a);
    *a = NULL;
    if (how == 1)
        IMPL(makeInts)(self, a, _ex);
}

double IMPL(sumRaw)(SELF, double *a, int32_t n, EX)
{
    *_ex = NULL;
    double sum = 0;
    while (n-- > 0)
        sum += *a++;
    return sum;
}

void IMPL(bumpRaw)(SELF, int32_t *a, int32_t n, EX)
{
    *_ex = NULL;
    while (n-- > 0)
        a[n]++;
}

void IMPL(bumpRaw2)(SELF, int32_t m, int32_t *a, int32_t n, EX)
{
    IMPL(bumpRaw)(self, a, m * n, _ex);
}

wire_Token IMPL(makeToken)(SELF, int32_t x, EX)
{
    wire_Token token = wire_Token__create(_ex);
    wire_Token_set(token, x, "made", _ex);
    return token;
}

wire_Token IMPL(makeCopy)(SELF, int32_t x, EX)
{
    return IMPL(makeToken)(self, x, _ex);
}

int32_t IMPL(readToken)(SELF, wire_Token t, EX)
{
    *_ex = NULL;
    return t ? wire_Token_getX(t, _ex) : -1;
}

int32_t IMPL(readCopy)(SELF, wire_Token t, EX)
{
    return IMPL(readToken)(self, t, _ex);
}

char *IMPL(readName)(SELF, wire_Named n, EX)
{
    return wire_Named_name(n, _ex);
}

wire_Token IMPL(echoToken)(SELF, wire_Token t, EX)
{
    return wire_Token__cast(t, _ex);
}

void IMPL(swapToken)(SELF, int32_t how, wire_Token *t, EX)
{
    *_ex = NULL;
    if (how == 0)
        return;
    wire_Token_deleteRef(*t, _ex);
    *t = IMPL(makeToken)(self, 99, _ex);
}

void IMPL(bumpCopy)(SELF, wire_Token *t, EX)
{
    *_ex = NULL;
    wire_Token__get_data(*t)->x++;
}

int32_t IMPL(countCopies)(SELF, struct wire_Token__array *a, EX)
{
    *_ex = NULL;
    return wire_Token__array_length(a, 0);
}

int32_t IMPL(fail)(SELF, int32_t kind, U int32_t *b, EX)
{
    void *thrown = kind == 0   ? (void *)wire_Oops__create(_ex)
                   : kind == 1 ? (void *)sidl_rmi_NetworkException__create(_ex)
                               : sidl_PreViolation__create(_ex);
    sidl_BaseException_setNote(thrown, kind == 0 ? "oops" : kind == 1 ? "net" : "pre", _ex);
    sidl_BaseException_addLine(thrown, "line one", _ex);
    sidl_BaseException_addLine(thrown, "line 2", _ex);
    if (kind == 1)
        sidl_rmi_NetworkException_setErrno(thrown, 5, _ex);
    *_ex = thrown;
    return 0;
}

void IMPL(post)(SELF, int32_t ms, EX)
{
    *_ex = NULL;
    usleep((useconds_t)ms * 1000);
}

void IMPL(postFail)(SELF, EX)
{
    IMPL(fail)(self, 2, NULL, _ex);
}
