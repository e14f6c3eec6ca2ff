/* Strings on the C heap. Every function accepts NULL, and a char * result is the caller's to free. */
#ifndef included_sidl_String_h
#define included_sidl_String_h

#include <stdlib.h>

#include "sidlType.h"

#ifdef __cplusplus
extern "C" {
#endif
#pragma GCC visibility push(default)

/* Room for `length` characters and the terminator. */
char *sidl_String_alloc(size_t length);
void sidl_String_free(char *text);

/* NULL counts as empty. */
size_t sidl_String_strlen(const char *text);
void sidl_String_strcpy(char *to, const char *from);
char *sidl_String_concat2(const char *a, const char *b);
char *sidl_String_concat3(const char *a, const char *b, const char *c);
char *sidl_String_concat4(const char *a, const char *b, const char *c, const char *d);

/* NULL for NULL, and for a length of 0. */
char *sidl_String_strdup(const char *text);
char *sidl_String_strndup(const char *text, size_t length);
/* The tail; NULL unless `from` is below the length. */
char *sidl_String_substring(const char *text, size_t from);

/* Two NULLs are equal; any other NULL gives false. */
int sidl_String_equals(const char *a, const char *b);
int sidl_String_startsWith(const char *text, const char *head);
int sidl_String_endsWith(const char *text, const char *tail);

/* Replaces every occurrence, in place. */
void sidl_String_replace(char *text, char from, char to);

/* As above, but these raise sidl.MemAllocException when memory runs out. */
char *sidl_String_alloc_ex(size_t length, struct sidl_BaseInterface__object **ex);
char *sidl_String_strdup_ex(const char *text, struct sidl_BaseInterface__object **ex);
char *sidl_String_strndup_ex(const char *text, size_t length, struct sidl_BaseInterface__object **ex);
char *sidl_String_concat2_ex(const char *a, const char *b, struct sidl_BaseInterface__object **ex);
char *sidl_String_concat3_ex(const char *a, const char *b, const char *c,
                             struct sidl_BaseInterface__object **ex);
char *sidl_String_concat4_ex(const char *a, const char *b, const char *c, const char *d,
                             struct sidl_BaseInterface__object **ex);

#pragma GCC visibility pop
#ifdef __cplusplus
}
#endif
#endif
