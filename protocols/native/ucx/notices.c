/* Writes and reads notices, on a socket that may take or give them in parts. */
#include "protocols/native/ucx/notices.h"

#include "protocols/native/link/sockets.h"

#include <errno.h>
#include <sys/epoll.h>

enum { LONGEST_ADDRESS = 1 << 20 };

void ucx_notices_queue(struct ucx_notices *notices, const struct ucx_endpoint *endpoint,
                       enum ucx_notice_kind kind)
{
    const struct ucx_notice notice = {kind, endpoint->token, endpoint->arrived, ucx_worker.number,
                                      (uint32_t)ucx_worker.address_size};
    sidl_put(&notices->out, &notice, sizeof notice);
    sidl_put(&notices->out, ucx_worker.address, ucx_worker.address_size);
}

/* A socket that refuses has ended, which reading will show. */
void ucx_notices_flush(struct ucx_notices *notices, struct link *link)
{
    struct sidl_buffer *out = &notices->out;
    if (out->failed)
        link_fail_for_memory(link);
    if (out->size == 0 || link->has_ended)
        return;
    const ssize_t sent = send(link->socket.descriptor, out->data, out->size, MSG_NOSIGNAL);
    if (sent > 0) {
        out->size -= (size_t)sent;
        memmove(out->data, out->data + sent, out->size);
    } else if (!socket_must_wait(errno)) {
        out->size = 0;
    }
    sidl_watch_start(&link->socket, out->size > 0 ? EPOLLIN | EPOLLOUT : EPOLLIN);
}

static size_t bytes_missing(const struct sidl_buffer *in)
{
    const struct ucx_notice *notice = (const void *)in->data;
    return sizeof *notice + (in->size < sizeof *notice ? 0 : notice->address_size) - in->size;
}

const struct ucx_notice *ucx_notices_read(struct ucx_notices *notices, const struct link *link, int *error)
{
    struct sidl_buffer *in = &notices->in;
    if (bytes_missing(in) == 0)
        in->size = 0;
    for (size_t missing; (missing = bytes_missing(in)) > 0;) {
        *error = missing > LONGEST_ADDRESS ? EPROTO : ENOMEM;
        if (missing > LONGEST_ADDRESS || !sidl_buffer_reserve(in, missing))
            return NULL;
        const ssize_t size = recv(link->socket.descriptor, in->data + in->size, missing, 0);
        if (size <= 0) {
            *error = size == 0 ? 0 : errno;
            return NULL;
        }
        in->size += (size_t)size;
    }
    return (const void *)in->data;
}

bool ucx_notice_is_stale(const struct ucx_notice *notice, const struct link *link)
{
    struct ucx_notice next;
    return socket_is_hung_up(link->socket.descriptor) ||
           (recv(link->socket.descriptor, &next, sizeof next, MSG_PEEK) == sizeof next &&
            next.worker != notice->worker);
}

void ucx_notices_free(struct ucx_notices *notices)
{
    sidl_buffer_free(&notices->out);
    sidl_buffer_free(&notices->in);
}
