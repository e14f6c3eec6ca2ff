/* Calls whose bytes are easy to find on the wire, and which both sides check:
 *   vault serial|mpi serve NAME     prints the number of each call that it runs, until it is stopped
 *   vault serial|mpi SCENE TARGET   makes calls on that name or URL */
#include <openssl/err.h>
#include <openssl/ssl.h>
#include <prmi.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>

#include "tests/support/require.h"
#include "vault_Vault_Impl.h"

#define SELF SIDL_UNUSED vault_Vault self

enum { LENGTH = 20000, CALLS = 5, DEPOSITS = 100 };

static const char MOTTO[] = "the cheese is under the mat";
static sidl_BaseInterface ex;
static int rank;

/* Its middle bytes spell VALU in either byte order. */
static int64_t value_of(int64_t n, int32_t i)
{
    int64_t pattern;
    memcpy(&pattern, "\0\0VALU\0", sizeof pattern);
    return pattern + n + i;
}

static void check_call(int64_t n, const char *motto, const struct sidl_long__array *a)
{
    static int64_t last;
    REQUIRE((n == 1 || n == last + 1) && strcmp(motto, MOTTO) == 0);
    last = n;
    for (int32_t i = sidlLower(a, 0); i <= sidlUpper(a, 0); i++)
        REQUIRE(sidlArrayElem1(a, i) == value_of(n, i));
    printf("ran %lld\n", (long long)n);
    fflush(stdout);
}

void impl_vault_Vault_confidentialExchange(SELF, int64_t n, const char *motto, struct sidl_long__array **a,
                                           sidl_BaseInterface *_ex)
{
    *_ex = NULL;
    check_call(n, motto, *a);
    for (int32_t i = sidlLower(*a, 0); i <= sidlUpper(*a, 0); i++)
        sidlArrayElem1(*a, i)++;
}

void impl_vault_Vault_confidentialDeposit(SELF, int64_t n, const char *motto, struct sidl_long__array *a,
                                          sidl_BaseInterface *_ex)
{
    *_ex = NULL;
    check_call(n, motto, a);
}

static void end_if_thrown(void)
{
    if (!ex)
        return;
    sidl_report_exception(ex);
    exit(EXIT_FAILURE);
}

static void serve(const char *name)
{
    vault_Vault vault = vault_Vault__create(&ex);
    prmi_publish(vault, name, &ex);
    end_if_thrown();
    prmi_serve(&ex);
    end_if_thrown();
    vault_Vault_deleteRef(vault, &ex);
}

static void call(vault_Vault vault, int64_t n, bool is_oneway)
{
    const int32_t lower = LENGTH * rank;
    const int32_t upper = lower + LENGTH - 1;
    static struct sidl_long__array *a;
    if (!a)
        a = sidl_long__array_createCol(1, &lower, &upper);
    for (int32_t i = lower; i <= upper; i++)
        sidlArrayElem1(a, i) = value_of(n, i);
    if (is_oneway)
        vault_Vault_confidentialDeposit(vault, n, MOTTO, a, &ex);
    else
        vault_Vault_confidentialExchange(vault, n, MOTTO, &a, &ex);
    for (int32_t i = lower; i <= upper; i++) {
        const int64_t change = sidlArrayElem1(a, i) - value_of(n, i);
        REQUIRE(change == !is_oneway || (ex && change == 0));
    }
    end_if_thrown();
}

/* It starts after the library, and leaves an error for later. */
static void use_openssl(void)
{
    SSL_CTX *context = SSL_CTX_new(TLS_method());
    REQUIRE(context && !SSL_CTX_set_cipher_list(context, "no such cipher"));
    SSL_CTX_free(context);
}

static void fork_and_wait(void)
{
    int status;
    const pid_t child = fork();
    if (child == 0)
        exit(EXIT_SUCCESS);
    REQUIRE(waitpid(child, &status, 0) == child && status == 0);
}

static void play(const char *scene, const char *target)
{
    static vault_Vault vault;
    if (strcmp(scene, "openssl") == 0)
        use_openssl();
    vault = vault_Vault__connectNamed(target, &ex);
    end_if_thrown();
    for (int64_t n = 1; n <= CALLS; n++) {
        if (strcmp(scene, "openssl") == 0)
            use_openssl();
        else if (strcmp(scene, "fork") == 0)
            fork_and_wait();
        else if (strcmp(scene, "cleanup") == 0 && n == CALLS)
            OPENSSL_cleanup();
        call(vault, n, false);
        REQUIRE(strcmp(scene, "openssl") != 0 ||
                ERR_GET_REASON(ERR_peek_last_error()) == SSL_R_NO_CIPHER_MATCH);
    }
    /* The library's exit handler is left to deliver these. */
    for (int64_t n = CALLS + 1; strcmp(scene, "openssl") == 0 && n <= DEPOSITS; n++)
        call(vault, n, true);
}

int main(int argc, char **argv)
{
    REQUIRE(argc == 4);
    if (strcmp(argv[1], "serial") == 0) {
        sidl_prmi_SerialParallelContext context = sidl_prmi_SerialParallelContext__create(&ex);
        prmi_init_context((sidl_prmi_ParallelContext)context, &ex);
        end_if_thrown();
        sidl_prmi_SerialParallelContext_deleteRef(context, &ex);
    } else {
        MPI_Comm_rank(prmi_comm(), &rank);
    }
    if (strcmp(argv[2], "serve") == 0)
        serve(argv[3]);
    else
        play(argv[2], argv[3]);
    return 0;
}
