/* Copies of files that hold users' text and are about to be replaced. */
#ifndef SIDL_COMPILER_EMIT_BACKUP_H
#define SIDL_COMPILER_EMIT_BACKUP_H

#include "sidl/compiler/base/diagnostics.h"

/* These return whether the file may now be replaced. If not, they have reported an error. */

/* Keeps a copy beside the file, and says so at `place`, after `reason`. */
bool backup_file(struct diagnostics *diagnostics, const char *path, struct place place, const char *reason);

/* The same, if there is a file with some text but with none of `signs`, which ends in NULL. Blanks and
 * asterisks do not count, so a sign is also found in a comment that was filled anew. */
bool backup_unless_signed(struct diagnostics *diagnostics, const char *path, const char *const signs[]);

#endif
