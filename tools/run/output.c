/* Writes lines, without ever blocking in a write. */
#include "tools/run/output.h"

#include <errno.h>
#include <limits.h>
#include <poll.h>
#include <unistd.h>

/* How long a run that has been told to end waits for a reader, in milliseconds. */
enum { PATIENCE = 1000 };

static bool await_room(struct output *output)
{
    for (;;) {
        struct pollfd watched[] = {
            {output->to, POLLOUT, 0}, {output->alarms[0], POLLIN, 0}, {output->alarms[1], POLLIN, 0}};
        const int count = output->is_hurried ? poll(watched, 1, PATIENCE) : poll(watched, 3, -1);
        if (count == 0 || watched[0].revents)
            return count != 0;
        output->is_hurried |= count > 0;
    }
}

/* A pipe that has room takes PIPE_BUF bytes at once, and mixes them with no other writer's. */
static size_t size_of_next_write(const unsigned char *text, size_t left)
{
    if (left <= PIPE_BUF)
        return left;
    const unsigned char *newline = memrchr(text, '\n', PIPE_BUF);
    return newline ? (size_t)(newline + 1 - text) : PIPE_BUF;
}

void output_flush(struct output *output)
{
    int *error = &output->errors[output->to];
    for (size_t done = 0; done < output->waiting.size && !*error;) {
        if (!await_room(output)) {
            *error = ETIMEDOUT;
            break;
        }
        const unsigned char *text = output->waiting.data + done;
        const ssize_t written =
            write(output->to, text, size_of_next_write(text, output->waiting.size - done));
        if (written >= 0)
            done += (size_t)written;
        else if (errno != EINTR && errno != EAGAIN)
            *error = errno;
    }
    sidl_buffer_free(&output->waiting);
}

void output_line(struct output *output, int to, const char *prefix, const char *text, size_t size)
{
    if (to != output->to)
        output_flush(output);
    output->to = to;
    sidl_put(&output->waiting, prefix, strlen(prefix));
    sidl_put(&output->waiting, text, size);
    sidl_put_u8(&output->waiting, '\n');
}
