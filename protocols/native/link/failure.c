/* Puts failures into words. */
#include "protocols/native/link/failure.h"

#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

bool failure_set(struct native_failure *failure, enum sidl_loss loss, const char *format, ...)
{
    va_list values;
    va_start(values, format);
    vsnprintf(failure->text, sizeof failure->text, format, values);
    va_end(values);
    failure->loss = loss;
    return false;
}

bool failure_set_closed(struct native_failure *failure, const char *peer)
{
    return failure_set(failure, SIDL_LOSS_CLOSED, "%s closed the connection or ended", peer);
}

static const char *exhaustion(int error)
{
    switch (error) {
    case EMFILE:
    case ETOOMANYREFS:
        return "the process is out of file descriptors; raise its limit (ulimit -n)";
    case ENFILE:
        return "the system is out of file descriptors; raise its limit (fs.file-max)";
    case ENOMEM:
    case ENOBUFS:
        return "out of memory; see the process's limit (ulimit -v)";
    case EFBIG:
        return "the file size limit is too low; raise it (ulimit -f)";
    case EAGAIN:
        return "the process is out of threads or memory; raise its limits (ulimit -u, ulimit -v)";
    default:
        return NULL;
    }
}

bool failure_from_system(struct native_failure *failure, enum sidl_loss loss, int error, const char *format,
                         ...)
{
    va_list values;
    va_start(values, format);
    vsnprintf(failure->text, sizeof failure->text, format, values);
    va_end(values);

    char words[128];
    const char *limit = exhaustion(error);
    const size_t length = strlen(failure->text);
    snprintf(failure->text + length, sizeof failure->text - length, ": %s",
             limit ? limit : strerror_r(error, words, sizeof words));
    failure->loss = limit ? SIDL_LOSS_RESOURCE : loss;
    return false;
}
