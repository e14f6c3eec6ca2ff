/* One callee rank's part in the directory: it answers the notes about its tiles.
 *
 * An answer about elements is any number of meetings. One about links has those of the receiver's targets,
 * with local positions in place of the targets' addresses. One about routes has, for the callee rank itself,
 * each caller's rank and count of records, as two numbers of 8 bytes. */
#ifndef REDISTRIB_DIRECTORY_ANSWER_H
#define REDISTRIB_DIRECTORY_ANSWER_H

#include "redistrib/directory/note.h"

/* Empties `notes`. Unless memory ran out, each gets an answer, also after a refusal. */
bool redist_answer(const struct redist_terms *terms, int32_t round, int32_t rank, struct redist_mail *notes,
                   struct redist_mail *answers, struct redist_error *error);

#endif
