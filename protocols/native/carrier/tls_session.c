/* Sets OpenSSL up: one cipher, a pre-shared key with an ephemeral exchange, and no certificates or tickets.
 * The program may use OpenSSL too, so the sessions have a library context of their own. */
#include "protocols/native/carrier/tls_session.h"

#include <openssl/err.h>
#include <openssl/ssl.h>

static const char CIPHER[] = "TLS_AES_128_GCM_SHA256";
static const char GROUP[] = "X25519";
static const unsigned char IDENTITY[] = {'p', 'r', 'm', 'i'};

static struct {
    OSSL_LIB_CTX *library;
    SSL_CTX *context;
    BIO_METHOD *memory;
    bool has_ended;
    struct sidl_buffer inherited; /* a forked child's SSL pointers, so that they are no leak */
} shared;

/* OpenSSL's exit handler would run before the one that sends this library's last calls. This does nothing if
 * the program has started OpenSSL already, but then that handler comes later than all of ours. */
__attribute__((constructor)) static void keep_openssl_at_exit(void)
{
    OPENSSL_init_crypto(OPENSSL_INIT_NO_ATEXIT, NULL);
}

/* Even so, the helper thread may still be at work then. From version 4 on there is no such handler. */
#if OPENSSL_VERSION_MAJOR < 4
static void leave_openssl(void)
{
    const bool is_locked = sidl_loop_lock_at_exit();
    shared.has_ended = true;
    if (is_locked)
        sidl_loop_unlock();
}
#endif

bool tls_library_has_ended(void)
{
    return shared.has_ended;
}

const char *tls_take_reason(void)
{
    if (shared.has_ended)
        return "the program has cleaned OpenSSL up";
    const char *reason = ERR_reason_error_string(ERR_peek_last_error());
    ERR_clear_error();
    return reason ? reason : "OpenSSL gives no reason";
}

static int read_input(BIO *bio, char *to, size_t size, size_t *taken)
{
    struct tls_session *session = BIO_get_data(bio);
    BIO_clear_retry_flags(bio);
    *taken = smaller(size, session->input.left);
    session->is_starved = *taken == 0;
    if (session->is_starved)
        BIO_set_retry_read(bio);
    else
        sidl_get(&session->input, to, *taken);
    return !session->is_starved;
}

static int write_output(BIO *bio, const char *bytes, size_t size, size_t *written)
{
    struct tls_session *session = BIO_get_data(bio);
    sidl_put(&session->output, bytes, size);
    *written = session->output.failed ? 0 : size;
    return !session->output.failed;
}

static long control(BIO *bio, int command, long number, void *pointer)
{
    (void)bio;
    (void)number;
    (void)pointer;
    return command == BIO_CTRL_FLUSH;
}

/* OpenSSL takes a pre-shared key in the form of an earlier session. */
static int make_key(SSL *ssl, SSL_SESSION **key)
{
    const struct tls_session *session = BIO_get_data(SSL_get_rbio(ssl));
    *key = SSL_SESSION_new();
    if (*key && SSL_SESSION_set1_master_key(*key, session->secret, sizeof session->secret) &&
        SSL_SESSION_set_cipher(*key, sk_SSL_CIPHER_value(SSL_get_ciphers(ssl), 0)) &&
        SSL_SESSION_set_protocol_version(*key, TLS1_3_VERSION))
        return 1;
    SSL_SESSION_free(*key);
    *key = NULL;
    return 0;
}

static int offer_key(SSL *ssl, const EVP_MD *digest, const unsigned char **identity, size_t *size,
                     SSL_SESSION **key)
{
    (void)digest;
    *identity = IDENTITY;
    *size = sizeof IDENTITY;
    return make_key(ssl, key);
}

static int find_key(SSL *ssl, const unsigned char *identity, size_t size, SSL_SESSION **key)
{
    (void)identity;
    (void)size;
    return make_key(ssl, key);
}

/* It starts from the system's openssl.cnf, so nothing that matters is left at its default. */
static bool configure(SSL_CTX *context)
{
    SSL_CTX_clear_options(context, SSL_CTX_get_options(context));
    SSL_CTX_set_options(context, SSL_OP_NO_TICKET | SSL_OP_NO_COMPRESSION);
    SSL_CTX_set_session_cache_mode(context, SSL_SESS_CACHE_OFF);
    /* A link that rests then holds no buffer for records. */
    SSL_CTX_set_mode(context, SSL_MODE_RELEASE_BUFFERS);
    SSL_CTX_set_psk_use_session_callback(context, offer_key);
    SSL_CTX_set_psk_find_session_callback(context, find_key);
    return SSL_CTX_set_min_proto_version(context, TLS1_3_VERSION) &&
           SSL_CTX_set_max_proto_version(context, TLS1_3_VERSION) &&
           SSL_CTX_set_ciphersuites(context, CIPHER) && SSL_CTX_set1_groups_list(context, GROUP) &&
           SSL_CTX_set_num_tickets(context, 0) && SSL_CTX_set_max_early_data(context, 0) &&
           SSL_CTX_set_block_padding(context, 0);
}

/* Only the first encrypted link pays for this. */
static bool start_library(void)
{
    if (!shared.library && !(shared.library = OSSL_LIB_CTX_new()))
        return false;
    if (!shared.memory && !(shared.memory = BIO_meth_new(BIO_TYPE_SOURCE_SINK, "prmi")))
        return false;
    BIO_meth_set_read_ex(shared.memory, read_input);
    BIO_meth_set_write_ex(shared.memory, write_output);
    BIO_meth_set_ctrl(shared.memory, control);
#if OPENSSL_VERSION_MAJOR < 4
    if (!OPENSSL_atexit(leave_openssl))
        return false;
#endif
    SSL_CTX *context = SSL_CTX_new_ex(shared.library, NULL, TLS_method());
    if (context && configure(context))
        shared.context = context;
    else
        SSL_CTX_free(context);
    return shared.context;
}

bool tls_session_start(struct tls_session *session, const struct carrier_setup *setup,
                       struct native_failure *failure)
{
    const bool is_usable = !shared.has_ended && (shared.context || start_library());
    SSL *ssl = is_usable ? SSL_new(shared.context) : NULL;
    BIO *bio = ssl ? BIO_new(shared.memory) : NULL;
    if (!bio) {
        failure_set(failure, SIDL_LOSS_RESOURCE, "cannot start TLS: %s", tls_take_reason());
        SSL_free(ssl);
        return false;
    }
    BIO_set_data(bio, session);
    SSL_set_bio(ssl, bio, bio);
    if (setup->is_server)
        SSL_set_accept_state(ssl);
    else
        SSL_set_connect_state(ssl);
    session->ssl = ssl;
    memcpy(session->secret, setup->secret, sizeof session->secret);
    return true;
}

void tls_session_end(struct tls_session *session, bool is_inherited)
{
    /* SSL_free takes a lock that another of the parent's threads may have held at the fork. */
    if (is_inherited)
        sidl_put(&shared.inherited, &session->ssl, sizeof(SSL *));
    else if (!shared.has_ended)
        SSL_free(session->ssl);
    sidl_buffer_free(&session->output);
    explicit_bzero(session->secret, sizeof session->secret);
}
