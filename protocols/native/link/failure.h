/* Why something failed. The functions that fill that in give false, so that a caller can return their result.
 */
#ifndef PROTOCOLS_NATIVE_LINK_FAILURE_H
#define PROTOCOLS_NATIVE_LINK_FAILURE_H

#include "sidl/runtime/io/channel.h"

/* sidl_loss_class(loss) is the exception to raise. */
struct native_failure {
    enum sidl_loss loss;
    char text[512];
};

bool failure_set(struct native_failure *failure, enum sidl_loss loss, const char *format, ...)
    __attribute__((format(printf, 3, 4)));

bool failure_set_closed(struct native_failure *failure, const char *peer);

/* Adds what the system said. An error that means exhaustion names the limit and is SIDL_LOSS_RESOURCE. */
bool failure_from_system(struct native_failure *failure, enum sidl_loss loss, int error, const char *format,
                         ...) __attribute__((format(printf, 4, 5)));

#endif
