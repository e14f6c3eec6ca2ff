/* The classes of zoo.sidl. */
#include <sidl_String.h>
#include <stdio.h>
#include <string.h>

#include "sidl_Exception.h"
#include "tests/sidl/runtime/diary.h"
#include "zoo_Animal_Impl.h"
#include "zoo_Dog_Impl.h"
#include "zoo_Escape.h"
#include "zoo_Fragile_Impl.h"
#include "zoo_Tee_Impl.h"

#define EX sidl_BaseInterface *_ex

static char diary[256];
static int32_t animals;

static void note(const char *word, char *more)
{
    snprintf(diary + strlen(diary), sizeof diary - strlen(diary), "%s%s%s", *diary ? " " : "", word,
             more ? more : "");
    free(more);
}

bool text_is(char *text, const char *expected)
{
    const bool is_same = sidl_String_equals(text, expected);
    if (!is_same)
        printf("got '%s'\n", text ? text : "NULL");
    free(text);
    return is_same;
}

bool diary_is(const char *expected)
{
    const bool is_same = text_is(strdup(diary), expected);
    *diary = '\0';
    return is_same;
}

void impl_zoo_Animal__load(EX)
{
    note("load", NULL);
    SIDL_THROW(*_ex, zoo_Escape, "this is dropped");
EXIT:;
}

void impl_zoo_Animal__ctor(zoo_Animal self, EX)
{
    animals++;
    note("+", zoo_Animal_name(self, _ex));
}

void impl_zoo_Animal__dtor(zoo_Animal self, EX)
{
    animals--;
    note("-", zoo_Animal_name(self, _ex));
}

char *impl_zoo_Animal_name(SIDL_UNUSED zoo_Animal self, EX)
{
    return sidl_String_strdup_ex("animal", _ex);
}

char *impl_zoo_Animal_describe(zoo_Animal self, EX)
{
    return zoo_Animal_legs(self, _ex) == 4 ? zoo_Animal_name(self, _ex) : NULL;
}

int32_t impl_zoo_Animal_count(EX)
{
    *_ex = NULL;
    return animals;
}

void impl_zoo_Dog__ctor(zoo_Dog self, EX)
{
    note("+", zoo_Dog_name(self, _ex));
}

void impl_zoo_Dog__ctor2(zoo_Dog self, void *private_data, EX)
{
    *_ex = NULL;
    note(zoo_Dog__get_data(self) == private_data ? "wrapped" : "unset", NULL);
}

void impl_zoo_Dog__dtor(zoo_Dog self, EX)
{
    note("-", zoo_Dog_name(self, _ex));
}

char *impl_zoo_Dog_name(SIDL_UNUSED zoo_Dog self, EX)
{
    return sidl_String_strdup_ex("dog", _ex);
}

int32_t impl_zoo_Dog_legs(SIDL_UNUSED zoo_Dog self, EX)
{
    *_ex = NULL;
    return 4;
}

int32_t impl_zoo_Dog_secret(zoo_Dog self, EX)
{
    return impl_zoo_Dog_legs(self, _ex);
}

int32_t impl_zoo_Dog_fetch(SIDL_UNUSED zoo_Dog self, int32_t a, double *t, char **s, EX)
{
    *_ex = NULL;
    if (a < 0)
        SIDL_THROW(*_ex, zoo_Escape, "gone");
    *t *= 2;
    *s = strdup("stick");
EXIT:
    return a + 1;
}

struct sidl_int__array *impl_zoo_Dog_rows(SIDL_UNUSED zoo_Dog self, struct sidl_int__array *a, EX)
{
    *_ex = NULL;
    note(!a ? "null" : sidl_int__array_isColumnOrder(a) ? "columns" : "rows", NULL);
    return sidl_int__array_smartCopy(a);
}

void impl_zoo_Fragile__ctor(SIDL_UNUSED zoo_Fragile self, EX)
{
    *_ex = NULL;
    SIDL_THROW(*_ex, zoo_Escape, "broken");
EXIT:;
}

int32_t impl_zoo_Fragile_legs(SIDL_UNUSED zoo_Fragile self, EX)
{
    *_ex = NULL;
    return 0;
}

char *impl_zoo_Tee_name(SIDL_UNUSED zoo_Tee self, EX)
{
    return sidl_String_strdup_ex("tee", _ex);
}

int32_t impl_zoo_Tee_putNum(SIDL_UNUSED zoo_Tee self, int32_t v, EX)
{
    *_ex = NULL;
    return v;
}

int32_t impl_zoo_Tee_putText(SIDL_UNUSED zoo_Tee self, const char *s, EX)
{
    *_ex = NULL;
    return (int32_t)strlen(s);
}
