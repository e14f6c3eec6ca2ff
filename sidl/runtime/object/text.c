/* Strings and memory for the built-in classes. */
#include "sidl/runtime/object/text.h"
#include "sidl_dynamic.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

void *sidl_allocate(size_t size, const char *what, sidl_BaseInterface *ex)
{
    *ex = NULL;
    void *memory = calloc(1, size);
    if (!memory)
        sidl_raise_memory(ex, what);
    return memory;
}

char *sidl_format(sidl_BaseInterface *ex, const char *format, ...)
{
    va_list values;
    va_start(values, format);
    char *text;
    const int length = vasprintf(&text, format, values);
    va_end(values);
    *ex = NULL;
    if (length < 0)
        sidl_raise_memory(ex, "a string");
    return length < 0 ? NULL : text;
}

bool sidl_store_text(char **text, const char *value)
{
    char *copy = value ? strdup(value) : NULL;
    if (value && !copy)
        return false;
    free(*text);
    *text = copy;
    return true;
}

void sidl_replace_text(char **text, const char *value, sidl_BaseInterface *ex)
{
    *ex = NULL;
    if (!sidl_store_text(text, value))
        sidl_raise_memory(ex, "a string");
}
