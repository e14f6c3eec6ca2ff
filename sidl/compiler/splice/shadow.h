/* With --vpath, the Impl file in the output folder is only a shadow of the user's, and is replaced unread.
 * Yet people edit it by mistake. A hidden file beside it has the checksum that it was written with, to tell
 * that. */
#ifndef SIDL_COMPILER_SPLICE_SHADOW_H
#define SIDL_COMPILER_SPLICE_SHADOW_H

#include "sidl/compiler/splice/outside.h"

struct shadow {
    const char *path;
    bool is_suspect;      /* it exists, and is not known to be as it was written */
    struct blocks blocks; /* of a suspect; without a source if it is damaged */
};

/* False, with an error reported, if it was edited after the original and contradicts it. */
bool shadow_open(struct shadow *shadow, const struct blocks *original, struct diagnostics *diagnostics);

/* Keeps a copy of a suspect that has strays, or a block that is not taken. False after an error. */
bool shadow_make_way(const struct shadow *shadow, const struct outside *successor,
                     struct diagnostics *diagnostics);

/* Records that the file is a shadow with this text or, for NULL, that it is none. */
void shadow_record(struct arena *arena, const char *path, const struct text *text);

#endif
