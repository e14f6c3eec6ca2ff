/* sidlx.rmi.IPv4Socket and ClientSocket: what a subclass of SimpleServer, and its clients, talk through. */
#include <arpa/inet.h>
#include <errno.h>
#include <fcntl.h>
#include <math.h>
#include <poll.h>
#include <stdio.h>
#include <stdlib.h>

#include "protocols/simple/connection.h"
#include "sidl/runtime/base/settings.h"
#include "sidl/runtime/object/text.h"
#include "sidl_dynamic.h"
#include "sidlx_rmi_ClientSocket_Impl.h"
#include "sidlx_rmi_IPv4Socket_Impl.h"

struct sidlx_rmi_IPv4Socket__data {
    struct sidlx_connection connection;
};

static struct sidlx_connection *connection_of(sidlx_rmi_IPv4Socket self, sidl_BaseInterface *ex)
{
    *ex = NULL;
    return &sidlx_rmi_IPv4Socket__get_data(self)->connection;
}

void impl_sidlx_rmi_IPv4Socket__ctor(sidlx_rmi_IPv4Socket self, sidl_BaseInterface *ex)
{
    struct sidlx_rmi_IPv4Socket__data *data = sidl_allocate(sizeof *data, "a socket", ex);
    if (data)
        data->connection = sidlx_connection_of(-1, "the socket's peer");
    sidlx_rmi_IPv4Socket__set_data(self, data);
}

void impl_sidlx_rmi_IPv4Socket__dtor(sidlx_rmi_IPv4Socket self, sidl_BaseInterface *ex)
{
    *ex = NULL;
    struct sidlx_rmi_IPv4Socket__data *data = sidlx_rmi_IPv4Socket__get_data(self);
    sidlx_connection_close(&data->connection);
    free(data);
}

int32_t impl_sidlx_rmi_IPv4Socket_close(sidlx_rmi_IPv4Socket self, sidl_BaseInterface *ex)
{
    sidlx_connection_close(connection_of(self, ex));
    return 0;
}

void impl_sidlx_rmi_IPv4Socket_setFileDescriptor(sidlx_rmi_IPv4Socket self, int32_t descriptor,
                                                 sidl_BaseInterface *ex)
{
    struct sidlx_connection *connection = connection_of(self, ex);
    if (connection->descriptor != descriptor)
        sidlx_connection_close(connection);
    *connection = sidlx_connection_of(descriptor, connection->peer);
}

int32_t impl_sidlx_rmi_IPv4Socket_getFileDescriptor(sidlx_rmi_IPv4Socket self, sidl_BaseInterface *ex)
{
    return connection_of(self, ex)->descriptor;
}

sidl_bool impl_sidlx_rmi_IPv4Socket_test(sidlx_rmi_IPv4Socket self, int32_t seconds, int32_t microseconds,
                                         sidl_BaseInterface *ex)
{
    const struct sidlx_connection *connection = connection_of(self, ex);
    if (connection->descriptor < 0) {
        sidlx_raise_system(ex, EBADF, "wait for", connection->peer);
        return FALSE;
    }
    const bool endless = seconds < 0 || microseconds < 0;
    return sidlx_wait_for(connection->descriptor, POLLIN, endless ? INFINITY : seconds + microseconds / 1e6);
}

/* Reads `size` bytes, or up to the end of the stream, or with `one_line` through the first newline. */
static int32_t read_bytes(struct sidlx_connection *connection, char *bytes, int32_t size, bool one_line,
                          sidl_BaseInterface *ex)
{
    int32_t done = 0;
    while (done < size && !(one_line && done > 0 && bytes[done - 1] == '\n')) {
        const size_t count =
            sidlx_connection_read(connection, bytes + done, one_line ? 1 : (size_t)(size - done), true, ex);
        if (count == 0)
            break;
        done += (int32_t)count;
    }
    return done;
}

/* Sees to it that the array is dense and has at least `size` elements or, if `exact`, just so many. */
static char *make_room(struct sidl_char__array **array, int32_t size, bool exact, sidl_BaseInterface *ex)
{
    if (size < 0 || (size_t)size > sidl_settings()->max_string_bytes) {
        sidl_raise(ex, SIDLX_UNRECOVERABLE, "cannot read %d bytes: the limit is %zu (PRMI_MAX_STRING_BYTES)",
                   size, sidl_settings()->max_string_bytes);
        return NULL;
    }
    const int32_t length = sidl_char__array_length(*array, 0);
    if (sidl_char__array_dimen(*array) != 1 || !sidl_char__array_isColumnOrder(*array) || length < size ||
        (exact && length > size)) {
        sidl_char__array_deleteRef(*array);
        *array = sidl_char__array_create1d(size);
    }
    if (!*array)
        sidl_raise_memory(ex, "the bytes of a socket");
    return sidl_char__array_first(*array);
}

int32_t impl_sidlx_rmi_IPv4Socket_readn(sidlx_rmi_IPv4Socket self, int32_t size,
                                        struct sidl_char__array **data, sidl_BaseInterface *ex)
{
    struct sidlx_connection *connection = connection_of(self, ex);
    char *bytes = make_room(data, size, false, ex);
    return bytes ? read_bytes(connection, bytes, size, false, ex) : 0;
}

int32_t impl_sidlx_rmi_IPv4Socket_readline(sidlx_rmi_IPv4Socket self, int32_t size,
                                           struct sidl_char__array **data, sidl_BaseInterface *ex)
{
    struct sidlx_connection *connection = connection_of(self, ex);
    char *bytes = make_room(data, size, false, ex);
    return bytes ? read_bytes(connection, bytes, size, true, ex) : 0;
}

static bool read_exactly(struct sidlx_connection *connection, void *bytes, int32_t size,
                         sidl_BaseInterface *ex)
{
    if (read_bytes(connection, bytes, size, false, ex) < size)
        sidl_raise(ex, "sidlx.rmi.UnexpectedCloseException", "%s closed the connection before %d bytes came",
                   connection->peer, size);
    return !*ex;
}

int32_t impl_sidlx_rmi_IPv4Socket_readint(sidlx_rmi_IPv4Socket self, int32_t *value, sidl_BaseInterface *ex)
{
    uint32_t bytes = 0;
    if (!read_exactly(connection_of(self, ex), &bytes, sizeof bytes, ex))
        return 0;
    *value = (int32_t)ntohl(bytes);
    return sizeof bytes;
}

static int32_t read_string(sidlx_rmi_IPv4Socket self, int32_t most, bool exact,
                           struct sidl_char__array **data, sidl_BaseInterface *ex)
{
    int32_t size = 0;
    if (!impl_sidlx_rmi_IPv4Socket_readint(self, &size, ex))
        return 0;
    if (size > most) {
        sidl_raise(ex, SIDLX_UNRECOVERABLE, "a string of %d bytes came where at most %d were wanted", size,
                   most);
        return 0;
    }
    char *bytes = make_room(data, size, exact, ex);
    return bytes && read_exactly(connection_of(self, ex), bytes, size, ex) ? size : 0;
}

int32_t impl_sidlx_rmi_IPv4Socket_readstring(sidlx_rmi_IPv4Socket self, int32_t size,
                                             struct sidl_char__array **data, sidl_BaseInterface *ex)
{
    return read_string(self, size, false, data, ex);
}

int32_t impl_sidlx_rmi_IPv4Socket_readstring_alloc(sidlx_rmi_IPv4Socket self, struct sidl_char__array **data,
                                                   sidl_BaseInterface *ex)
{
    return read_string(self, INT32_MAX, true, data, ex);
}

int32_t impl_sidlx_rmi_IPv4Socket_writeint(sidlx_rmi_IPv4Socket self, int32_t value, sidl_BaseInterface *ex)
{
    const uint32_t bytes = htonl((uint32_t)value);
    return sidlx_connection_write(connection_of(self, ex), &bytes, sizeof bytes, ex) ? (int32_t)sizeof bytes
                                                                                     : 0;
}

static int32_t write_array(sidlx_rmi_IPv4Socket self, int32_t size, bool counted,
                           struct sidl_char__array *data, sidl_BaseInterface *ex)
{
    struct sidlx_connection *connection = connection_of(self, ex);
    struct sidl_char__array *dense = sidl_ordered_array(data, 1, sidl_column_major_order, ex);
    const int32_t length = sidl_char__array_length(dense, 0);
    size = size < 0 || size > length ? length : size;
    if (counted && !*ex)
        impl_sidlx_rmi_IPv4Socket_writeint(self, size, ex);
    sidlx_connection_write(connection, sidl_char__array_first(dense), (size_t)size, ex);
    sidl_char__array_deleteRef(dense);
    return *ex ? 0 : size;
}

int32_t impl_sidlx_rmi_IPv4Socket_writen(sidlx_rmi_IPv4Socket self, int32_t size,
                                         struct sidl_char__array *data, sidl_BaseInterface *ex)
{
    return write_array(self, size, false, data, ex);
}

int32_t impl_sidlx_rmi_IPv4Socket_writestring(sidlx_rmi_IPv4Socket self, int32_t size,
                                              struct sidl_char__array *data, sidl_BaseInterface *ex)
{
    return write_array(self, size, true, data, ex);
}

static int32_t get_end(sidlx_rmi_IPv4Socket self, bool own, int32_t *address, int32_t *port,
                       sidl_BaseInterface *ex)
{
    const int descriptor = connection_of(self, ex)->descriptor;
    struct sockaddr_in end = {0};
    socklen_t size = sizeof end;
    const int status = own ? getsockname(descriptor, (struct sockaddr *)&end, &size)
                           : getpeername(descriptor, (struct sockaddr *)&end, &size);
    if (status != 0)
        sidlx_raise_system(ex, errno, "get the address of", "a socket");
    *address = (int32_t)ntohl(end.sin_addr.s_addr);
    *port = ntohs(end.sin_port);
    return status;
}

int32_t impl_sidlx_rmi_IPv4Socket_getsockname(sidlx_rmi_IPv4Socket self, int32_t *address, int32_t *port,
                                              sidl_BaseInterface *ex)
{
    return get_end(self, true, address, port, ex);
}

int32_t impl_sidlx_rmi_IPv4Socket_getpeername(sidlx_rmi_IPv4Socket self, int32_t *address, int32_t *port,
                                              sidl_BaseInterface *ex)
{
    return get_end(self, false, address, port, ex);
}

int32_t impl_sidlx_rmi_ClientSocket_init(sidlx_rmi_ClientSocket self, int32_t address, int32_t port,
                                         sidl_BaseInterface *ex)
{
    *ex = NULL;
    char host[INET_ADDRSTRLEN];
    char peer[2 * INET_ADDRSTRLEN];
    inet_ntop(AF_INET, &(struct in_addr){htonl((uint32_t)address)}, host, sizeof host);
    snprintf(peer, sizeof peer, "%s:%d", host, port);
    struct sidlx_connection connection = sidlx_connection_of(-1, peer);
    if (port < 1 || port > UINT16_MAX)
        sidlx_raise_system(ex, EINVAL, "connect to", peer);
    if (*ex || !sidlx_connection_connect(&connection, (uint32_t)address, (uint16_t)port, ex))
        return -1;
    /* A program that takes the descriptor expects it to block. */
    fcntl(connection.descriptor, F_SETFL, 0);
    impl_sidlx_rmi_IPv4Socket_setFileDescriptor((sidlx_rmi_IPv4Socket)self, connection.descriptor, ex);
    return 0;
}
