/* The string helpers of sidl_String.h. */
#include "sidl_String.h"
#include "sidl_dynamic.h"

#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

static const char *or_empty(const char *text)
{
    return text ? text : "";
}

char *sidl_String_alloc(size_t length)
{
    char *text = length < PTRDIFF_MAX ? malloc(length + 1) : NULL;
    if (text) {
        text[0] = '\0';
        text[length] = '\0';
    }
    return text;
}

void sidl_String_free(char *text)
{
    free(text);
}

size_t sidl_String_strlen(const char *text)
{
    return strlen(or_empty(text));
}

void sidl_String_strcpy(char *to, const char *from)
{
    if (to)
        memmove(to, or_empty(from), sidl_String_strlen(from) + 1);
}

char *sidl_String_concat2(const char *a, const char *b)
{
    return sidl_String_concat4(a, b, NULL, NULL);
}

char *sidl_String_concat3(const char *a, const char *b, const char *c)
{
    return sidl_String_concat4(a, b, c, NULL);
}

char *sidl_String_concat4(const char *a, const char *b, const char *c, const char *d)
{
    char *text = sidl_String_alloc(sidl_String_strlen(a) + sidl_String_strlen(b) + sidl_String_strlen(c) +
                                   sidl_String_strlen(d));
    if (text)
        stpcpy(stpcpy(stpcpy(stpcpy(text, or_empty(a)), or_empty(b)), or_empty(c)), or_empty(d));
    return text;
}

char *sidl_String_strdup(const char *text)
{
    return text ? strdup(text) : NULL;
}

char *sidl_String_strndup(const char *text, size_t length)
{
    return text && length > 0 ? strndup(text, length) : NULL;
}

char *sidl_String_substring(const char *text, size_t from)
{
    return from < sidl_String_strlen(text) ? strdup(text + from) : NULL;
}

int sidl_String_equals(const char *a, const char *b)
{
    return a && b ? strcmp(a, b) == 0 : a == b;
}

int sidl_String_startsWith(const char *text, const char *head)
{
    return text && head ? strncmp(text, head, strlen(head)) == 0 : text == head;
}

int sidl_String_endsWith(const char *text, const char *tail)
{
    if (!text || !tail)
        return text == tail;
    const size_t length = strlen(text);
    const size_t tail_length = strlen(tail);
    return tail_length <= length && strcmp(text + length - tail_length, tail) == 0;
}

void sidl_String_replace(char *text, char from, char to)
{
    for (char *at = text; at && *at; at++) {
        if (*at == from)
            *at = to;
    }
}

/* `expected` says that a NULL result can only mean a lack of memory. */
static char *checked(char *text, bool expected, sidl_BaseInterface *ex)
{
    *ex = NULL;
    if (!text && expected)
        sidl_raise_memory(ex, "a string");
    return text;
}

char *sidl_String_alloc_ex(size_t length, sidl_BaseInterface *ex)
{
    return checked(sidl_String_alloc(length), true, ex);
}

char *sidl_String_strdup_ex(const char *text, sidl_BaseInterface *ex)
{
    return checked(sidl_String_strdup(text), text != NULL, ex);
}

char *sidl_String_strndup_ex(const char *text, size_t length, sidl_BaseInterface *ex)
{
    return checked(sidl_String_strndup(text, length), text && length > 0, ex);
}

char *sidl_String_concat2_ex(const char *a, const char *b, sidl_BaseInterface *ex)
{
    return checked(sidl_String_concat2(a, b), true, ex);
}

char *sidl_String_concat3_ex(const char *a, const char *b, const char *c, sidl_BaseInterface *ex)
{
    return checked(sidl_String_concat3(a, b, c), true, ex);
}

char *sidl_String_concat4_ex(const char *a, const char *b, const char *c, const char *d,
                             sidl_BaseInterface *ex)
{
    return checked(sidl_String_concat4(a, b, c, d), true, ex);
}
