/* Whole files: reading one, and replacing one so that no failure leaves half of it. */
#ifndef SIDLC_FILES_H
#define SIDLC_FILES_H

#include "sidl/compiler/text.h"

#include <stdbool.h>

/* These return 0, or an errno value. */

/* Appends the file to `text`. EFBIG if it has more than `limit` bytes. */
int file_read(const char *path, size_t limit, struct text *text);

/* Makes the folders that the path needs, and gives the file that content unless it has it already. A symbolic
 * link is followed and permissions are kept. A precious file is on the disk before it takes the old one's
 * place. */
int file_replace(const char *path, const char *bytes, size_t length, bool is_precious);

#endif
