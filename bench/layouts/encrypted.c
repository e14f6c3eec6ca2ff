/* An encrypted array beside bare OpenSSL, which has the same cipher and the same kind of socket. */
#include <fcntl.h>
#include <openssl/ssl.h>
#include <string.h>

#include "bench/memory.h"
#include "bench/sockets.h"
#include "bench/transfer.h"

enum { KEY_BYTES = 32, READ_BYTES = 256 << 10 };

struct by_openssl {
    const char *name;
    long batch_bytes; /* of one write; 0 for a record in each, as by default */
    bool is_spinning;
    struct transfer *transfer;
    SSL *ssl;
};

static unsigned find_key(SIDL_UNUSED SSL *ssl, SIDL_UNUSED const char *identity, unsigned char *key,
                         SIDL_UNUSED unsigned room)
{
    memset(key, 1, KEY_BYTES);
    return KEY_BYTES;
}

static unsigned offer_key(SSL *ssl, SIDL_UNUSED const char *hint, char *identity, unsigned identity_room,
                          unsigned char *key, unsigned room)
{
    snprintf(identity, identity_room, "bench");
    return find_key(ssl, identity, key, room);
}

static SSL *connect_sides(const struct world *world, const struct by_openssl *way)
{
    SSL_CTX *context = SSL_CTX_new(TLS_method());
    require(context && SSL_CTX_set_min_proto_version(context, TLS1_3_VERSION) &&
                SSL_CTX_set_ciphersuites(context, "TLS_AES_128_GCM_SHA256") &&
                SSL_CTX_set_num_tickets(context, 0),
            "cannot set OpenSSL up");
    SSL_CTX_set_psk_client_callback(context, offer_key);
    SSL_CTX_set_psk_server_callback(context, find_key);
    SSL_CTX_set_read_ahead(context, 1);
    /* With a larger one, OpenSSL spends its time moving what is left to the front. */
    SSL_CTX_set_default_read_buffer_len(context, way->batch_bytes ? READ_BYTES : 0);
    SSL *ssl = SSL_new(context);
    SSL_CTX_free(context);
    const int link = socket_connect_sides(world);
    BIO *bio = BIO_new_socket(link, BIO_CLOSE);
    SSL_set_bio(ssl, bio, bio);
    if (way->batch_bytes) {
        BIO *batch = BIO_new(BIO_f_buffer());
        require(batch && BIO_set_write_buffer_size(batch, way->batch_bytes) > 0 && BIO_up_ref(bio),
                "out of memory");
        SSL_set0_wbio(ssl, BIO_push(batch, bio));
    }
    require((world->is_caller ? SSL_connect(ssl) : SSL_accept(ssl)) > 0, "TLS's handshake has failed");
    require(!way->is_spinning || fcntl(link, F_SETFL, O_NONBLOCK) == 0, "cannot set O_NONBLOCK");
    return ssl;
}

static void refill(const struct world *world, void *way)
{
    transfer_refill(world, ((struct by_openssl *)way)->transfer);
}

static void move(const struct world *world, void *way)
{
    const struct by_openssl *self = way;
    const struct share *share = world->is_caller ? &self->transfer->given : &self->transfer->taken;
    const size_t size = share_size(share) * sizeof(double);
    for (size_t done = 0, moved = 0; done < size; done += moved, moved = 0) {
        char *next = (char *)share->elements + done;
        const int result = world->is_caller ? SSL_write_ex(self->ssl, next, size - done, &moved)
                                            : SSL_read_ex(self->ssl, next, size - done, &moved);
        require(result || !SSL_want_nothing(self->ssl), "TLS has failed");
    }
    while (world->is_caller && BIO_flush(SSL_get_wbio(self->ssl)) <= 0)
        require(BIO_should_retry(SSL_get_wbio(self->ssl)), "the socket has failed");
}

static void check(SIDL_UNUSED const struct world *world, void *way)
{
    const struct transfer *transfer = ((struct by_openssl *)way)->transfer;
    share_check(&transfer->taken, transfer->taken.elements, transfer->stamp);
}

void bench_encrypted(struct world *world, SIDL_UNUSED const char *variant)
{
    struct by_openssl peers[] = {{.name = "sleeping"},
                                 {"spinning", .is_spinning = true},
                                 {"sleeping-256k", .batch_bytes = 256 << 10},
                                 {"spinning-256k", 256 << 10, .is_spinning = true},
                                 {"spinning-512k", 512 << 10, .is_spinning = true},
                                 {"spinning-1m", 1 << 20, .is_spinning = true}};
    enum { COUNT = sizeof peers / sizeof *peers };
    struct transfer transfer = transfer_start_vector(world, LONG_VECTOR);
    /* OpenSSL too is to write into huge pages. */
    free(transfer.taken.elements);
    transfer.taken.elements = allocate_huge(share_size(&transfer.taken) * sizeof(double));
    struct way ways[COUNT + 2] = {{"prmi", transfer_call, transfer_refill, transfer_check_call, &transfer}};
    for (int i = 0; i < COUNT; i++) {
        peers[i].transfer = &transfer;
        peers[i].ssl = connect_sides(world, &peers[i]);
        ways[1 + i] = (struct way){peers[i].name, move, refill, check, &peers[i]};
    }
    world_compare(world, ways, array_rounds(), 1);
    for (int i = 0; i < COUNT; i++)
        SSL_free(peers[i].ssl);
    transfer_end(&transfer);
}
