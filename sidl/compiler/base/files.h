/* Whole files: reading one, and replacing one so that no failure leaves half of it. */
#ifndef SIDL_COMPILER_BASE_FILES_H
#define SIDL_COMPILER_BASE_FILES_H

#include "sidl/compiler/base/text.h"

#include <stdbool.h>

bool file_is_regular(const char *path);
/* Whether it is a regular file with just that content. */
bool file_holds(const char *path, const char *bytes, size_t length);
/* Whether both exist and are one file. */
bool file_is_same(const char *path, const char *other);

/* These return 0, or an errno value. */

/* Appends the file to `text`. EFBIG if it has more than `limit` bytes. */
int file_read(const char *path, size_t limit, struct text *text);

/* Makes the folders that the path needs, and gives the file that content. A symbolic
 * link is followed and permissions are kept. A precious file is on the disk before it takes the old one's
 * place. */
int file_replace(const char *path, const char *bytes, size_t length, bool is_precious);

/* Copies the file to the first free name of PATH.old, PATH.old.2, ..., unless one before that has the same
 * content. The copy is on the disk when this returns, and `copy`, which starts empty, has its path. */
int file_keep(const char *path, size_t limit, struct text *copy);

#endif
