/* The standard output and error of `prmi run`. A reader that does not read holds the run up, but not its end.
 */
#ifndef TOOLS_RUN_OUTPUT_H
#define TOOLS_RUN_OUTPUT_H

#include "sidl/runtime/base/buffer.h"

struct output {
    int alarms[2];   /* descriptors that become readable when the run is told to end, or -1 */
    bool is_hurried; /* it has been told */
    int errors[3];   /* for each descriptor, why its lines are dropped, or 0 */

    int to;
    struct sidl_buffer waiting;
};

/* Adds a prefix, a text and a newline for the descriptor 1 or 2. */
void output_line(struct output *output, int to, const char *prefix, const char *text, size_t size);
/* Writes what has been added, and frees it. */
void output_flush(struct output *output);

#endif
