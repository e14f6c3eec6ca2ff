/* Cuts what a launcher prints into its ranks' lines and prmi-rank's reports. */
#ifndef TOOLS_RUN_LINES_H
#define TOOLS_RUN_LINES_H

#include "sidl/runtime/base/buffer.h"

enum line_kind {
    LINE_OF_RANK,
    LINE_OF_LAUNCHER, /* known only where the ranks' output is tagged */
    LINE_OF_REPORT
};

struct lines {
    bool is_tagged; /* with LAUNCHER_TAG */
    /* Gets each line, without its newline. A report has a terminator. */
    void (*take)(struct lines *lines, enum line_kind kind, const char *text, size_t size);

    struct sidl_buffer unread;
    struct unfinished *unfinished; /* the lines that ranks have begun */
};

void lines_feed(struct lines *lines, const char *bytes, size_t size);
/* Gives the lines that have no end, and frees all. */
void lines_finish(struct lines *lines);

#endif
