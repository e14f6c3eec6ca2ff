/* Moves TLS's records between OpenSSL and the socket, many in each system call. */
#include "protocols/native/carrier/tls.h"

#include "protocols/native/carrier/tls_session.h"
#include "protocols/native/link/sockets.h"

#include <errno.h>
#include <linux/sock_diag.h>
#include <openssl/ssl.h>
#include <stdlib.h>

enum {
    RECORD_BYTES = SSL3_RT_MAX_PLAIN_LENGTH,
    BATCH_BYTES = 512 << 10,
    /* RFC 8446, section 5.5, allows AES-GCM 2^24.5. */
    RECORDS_PER_KEY = 1 << 16
};

enum phase { PHASE_SHAKING_HANDS, PHASE_OPEN, PHASE_CLOSED, PHASE_BROKEN };

struct tls {
    struct link *link;
    struct tls_session session;
    enum phase phase;
    bool must_greet;
    bool has_heard_close;
    const char *reason; /* why it is broken */
    size_t staged;      /* as tls_staged says */
    size_t records;     /* sent with the present key */
};

/* Memory for output, which the links take in turn. */
static struct sidl_buffer spare;

struct tls *tls_new(struct link *link, const struct carrier_setup *setup, struct native_failure *failure)
{
    struct tls *tls = malloc(sizeof *tls);
    if (!tls) {
        failure_from_system(failure, SIDL_LOSS_RESOURCE, ENOMEM, "cannot open a link");
        return NULL;
    }
    *tls = (struct tls){.link = link, .must_greet = !setup->is_server};
    if (tls_session_start(&tls->session, setup, failure))
        return tls;
    free(tls);
    return NULL;
}

void tls_free(struct tls *tls)
{
    tls_session_end(&tls->session, tls->link->is_inherited);
    free(tls);
}

static void recycle(struct sidl_buffer *buffer)
{
    if (buffer->capacity <= spare.capacity) {
        sidl_buffer_free(buffer);
        return;
    }
    sidl_buffer_free(&spare);
    spare = (struct sidl_buffer){buffer->data, .capacity = buffer->capacity};
}

/* Gives 0 if all has left, and else an error. What the socket does not take moves to memory of its size. */
static int send_output(struct tls *tls, int flags)
{
    struct sidl_buffer *output = &tls->session.output;
    if (output->size == 0)
        return 0;
    struct sidl_buffer all = *output;
    const ssize_t result = send(tls->link->socket.descriptor, all.data, all.size, flags);
    const int error = result < 0 ? errno : EAGAIN;
    const size_t sent = result < 0 ? 0 : (size_t)result;
    *output = (struct sidl_buffer){0};
    sidl_put(output, all.data + sent, all.size - sent);
    tls->staged = smaller(tls->staged, output->size);
    recycle(&all);
    if (output->failed) {
        tls->phase = PHASE_BROKEN;
        return ENOMEM;
    }
    return output->size > 0 ? error : 0;
}

/* OpenSSL's alert tells the peer why, if the socket takes it. */
static void break_off(struct tls *tls, const char *reason)
{
    tls->phase = PHASE_BROKEN;
    tls->reason = reason;
    if (!tls->session.output.failed)
        send_output(tls, MSG_NOSIGNAL);
}

static bool is_usable(struct tls *tls)
{
    if (tls->phase != PHASE_BROKEN && tls_library_has_ended())
        break_off(tls, tls_take_reason());
    return tls->phase != PHASE_BROKEN;
}

static void shake_hands(struct tls *tls)
{
    tls->must_greet = false;
    tls->session.is_starved = false;
    if (SSL_do_handshake(tls->session.ssl) <= 0) {
        if (!tls->session.is_starved)
            break_off(tls, tls_take_reason());
    } else if (SSL_session_reused(tls->session.ssl)) {
        tls->phase = PHASE_OPEN;
    } else {
        break_off(tls, "a certificate came in place of the key");
    }
}

static void encrypt_run(struct tls *tls, const void *bytes, size_t size)
{
    SSL *ssl = tls->session.ssl;
    const bool is_key_due = tls->records >= RECORDS_PER_KEY;
    tls->records = (is_key_due ? 0 : tls->records) + (size + RECORD_BYTES - 1) / RECORD_BYTES;
    size_t written;
    if ((is_key_due && !SSL_key_update(ssl, SSL_KEY_UPDATE_NOT_REQUESTED)) ||
        !SSL_write_ex(ssl, bytes, size, &written))
        break_off(tls, tls_take_reason());
}

/* About what the socket has room for, so that a link whose peer is slow keeps only a record or two. */
static size_t choose_batch(const struct tls *tls, size_t size)
{
    uint32_t memory[SK_MEMINFO_VARS];
    if (size <= RECORD_BYTES || getsockopt(tls->link->socket.descriptor, SOL_SOCKET, SO_MEMINFO, memory,
                                           &(socklen_t){sizeof memory}) != 0)
        return smaller(size, BATCH_BYTES);
    const size_t room =
        memory[SK_MEMINFO_SNDBUF] - smaller(memory[SK_MEMINFO_SNDBUF], memory[SK_MEMINFO_WMEM_QUEUED]);
    return smaller(smaller(size, BATCH_BYTES), room - room % RECORD_BYTES + RECORD_BYTES);
}

/* Encrypts so many of the runs' bytes, from `offset` on, into the output, which is empty. */
static void encrypt_batch(struct tls *tls, const struct iovec *run, size_t offset, size_t size)
{
    tls->session.output = spare;
    spare = (struct sidl_buffer){0};
    tls->staged = size;
    for (; size > 0 && tls->phase == PHASE_OPEN; run++) {
        const size_t start = smaller(offset, run->iov_len);
        const size_t part = smaller(run->iov_len - start, size);
        if (part > 0)
            encrypt_run(tls, (const char *)run->iov_base + start, part);
        offset -= start;
        size -= part;
    }
}

static ssize_t fail_with(int error)
{
    errno = error;
    return -1;
}

ssize_t tls_send(struct tls *tls, const struct msghdr *message, int flags)
{
    if (is_usable(tls) && tls->must_greet)
        shake_hands(tls);
    size_t size = 0;
    for (size_t i = 0; i < message->msg_iovlen; i++)
        size += message->msg_iov[i].iov_len;
    size_t taken = 0;
    while (tls->phase != PHASE_BROKEN) {
        const bool continues = taken > 0 && taken < size;
        const int error = send_output(tls, continues ? flags | MSG_MORE : flags);
        if (error && (taken == 0 || !socket_must_wait(error)))
            return fail_with(error);
        if (error || taken == size || tls->phase != PHASE_OPEN)
            return (ssize_t)taken;
        const size_t batch = choose_batch(tls, size - taken);
        encrypt_batch(tls, message->msg_iov, taken, batch);
        taken += batch;
    }
    return fail_with(EPROTO);
}

bool tls_is_open(const struct tls *tls)
{
    return tls->phase == PHASE_OPEN;
}

bool tls_has_output(const struct tls *tls)
{
    return tls->must_greet || tls->session.output.size > 0;
}

size_t tls_staged(const struct tls *tls)
{
    return tls->staged;
}

void tls_close(struct tls *tls)
{
    if (!is_usable(tls) || tls->phase != PHASE_OPEN)
        return;
    tls->phase = PHASE_CLOSED;
    if (SSL_shutdown(tls->session.ssl) < 0)
        break_off(tls, tls_take_reason());
}

static bool has_records(const struct tls *tls)
{
    return tls->session.input.left > 0 || SSL_pending(tls->session.ssl) > 0;
}

static bool has_ended(const struct tls *tls)
{
    return tls->phase == PHASE_BROKEN || tls->has_heard_close;
}

/* A fatal alert marks the session as shut down too, but leaves it in a state of error. */
static void note_end(struct tls *tls)
{
    const SSL *ssl = tls->session.ssl;
    if (SSL_get_shutdown(ssl) & SSL_RECEIVED_SHUTDOWN && !SSL_in_init(ssl))
        tls->has_heard_close = true;
    else
        break_off(tls, tls_take_reason());
}

/* SSL_get_error is no use here: it takes the program's own old errors on this thread for ours. */
static size_t decrypt_run(struct tls *tls, const struct iovec *run)
{
    size_t filled = 0;
    while (filled < run->iov_len && !has_ended(tls) && has_records(tls)) {
        size_t size;
        tls->session.is_starved = false;
        if (SSL_read_ex(tls->session.ssl, (char *)run->iov_base + filled, run->iov_len - filled, &size))
            filled += size;
        else if (tls->session.is_starved)
            break;
        else
            note_end(tls);
    }
    return filled;
}

ssize_t tls_receive(struct tls *tls, const struct msghdr *message)
{
    /* Each link uses up what it has put here, so all can share it. */
    static unsigned char records[BATCH_BYTES];
    if (is_usable(tls) && !tls_has_input(tls)) {
        const ssize_t size = recv(tls->link->socket.descriptor, records, sizeof records, 0);
        if (size <= 0)
            return size;
        tls->session.input = sidl_reader_of(records, (size_t)size);
    }
    if (tls->phase == PHASE_SHAKING_HANDS)
        shake_hands(tls);
    size_t filled = 0;
    for (size_t i = 0; i < message->msg_iovlen && tls->phase != PHASE_SHAKING_HANDS; i++)
        filled += decrypt_run(tls, &message->msg_iov[i]);
    if (filled > 0 || tls->has_heard_close)
        return (ssize_t)filled;
    return fail_with(tls->phase == PHASE_BROKEN ? EPROTO : EAGAIN);
}

bool tls_has_input(const struct tls *tls)
{
    return has_ended(tls) || has_records(tls);
}

void tls_lose_peer(const struct tls *tls, int error)
{
    struct link *link = tls->link;
    struct native_failure failure;
    if (tls->session.output.failed) {
        link_fail_for_memory(link);
    } else if (tls_library_has_ended()) {
        failure_set(&failure, SIDL_LOSS_CLOSED,
                    "the connection with %s has ended, since the program has cleaned OpenSSL up. Call "
                    "prmi_finalize before OPENSSL_cleanup",
                    link->peer);
        link_fail(link, &failure);
    } else if (tls->phase == PHASE_BROKEN) {
        failure_set(&failure, SIDL_LOSS_PROTOCOL,
                    "the encrypted connection with %s broke (%s). Something on the way may have changed it",
                    link->peer, tls->reason);
        link_fail(link, &failure);
    } else if (!tls->has_heard_close && (error == 0 || error == ECONNRESET || error == EPIPE)) {
        failure_set(&failure, SIDL_LOSS_CLOSED, "%s ended abruptly, or the connection with it was cut",
                    link->peer);
        link_fail(link, &failure);
    } else {
        link_lose_peer(link, error);
    }
}
