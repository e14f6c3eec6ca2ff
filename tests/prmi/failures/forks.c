#include "tests/prmi/failures/forks.h"

#include <prmi.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>

#include "chaos_Context_Impl.h"
#include "tests/support/require.h"

#define SELF SIDL_UNUSED chaos_Context self

int rank;
static struct cohort *own;

void must(void *thrown)
{
    if (thrown)
        sidl_report_exception(thrown);
    REQUIRE(!thrown);
}

void impl_chaos_Context_initialize(SELF, sidl_BaseInterface *_ex)
{
    *_ex = NULL;
}

void impl_chaos_Context_finalize(SELF, sidl_BaseInterface *_ex)
{
    *_ex = NULL;
}

void impl_chaos_Context_barrier(SELF, sidl_BaseInterface *_ex)
{
    *_ex = NULL;
    const int goal = (own->arrivals++ / own->size + 1) * own->size;
    while (own->arrivals < goal && !own->has_lost_a_rank)
        usleep(20);
    if (own->has_lost_a_rank)
        SIDL_THROW(*_ex, sidl_prmi_PeerLostException, "the context has lost a rank");
EXIT:;
}

int32_t impl_chaos_Context_getRank(SELF, sidl_BaseInterface *_ex)
{
    *_ex = NULL;
    return rank;
}

int32_t impl_chaos_Context_getSize(SELF, sidl_BaseInterface *_ex)
{
    *_ex = NULL;
    return own->size;
}

sidl_bool impl_chaos_Context_isThreadSafe(SELF, sidl_BaseInterface *_ex)
{
    *_ex = NULL;
    return FALSE;
}

struct sidl_char__array *impl_chaos_Context_allGather(SELF, struct sidl_char__array *mine,
                                                      sidl_BaseInterface *_ex)
{
    const int32_t length = sidl_char__array_length(mine, 0);
    REQUIRE(length <= FORKS_BYTES);
    for (int32_t i = 0; i < length; i++)
        own->bytes[rank][i] = sidlArrayElem1(mine, sidlLower(mine, 0) + i);
    impl_chaos_Context_barrier(self, _ex);
    if (*_ex)
        return NULL;
    struct sidl_char__array *all = sidl_char__array_create1d(length * own->size);
    for (int32_t i = 0; i < length * own->size; i++)
        sidlArrayElem1(all, i) = own->bytes[i / length][i % length];
    impl_chaos_Context_barrier(self, _ex);
    if (!*_ex)
        return all;
    sidl_char__array_deleteRef(all);
    return NULL;
}

void *forks_share(size_t size)
{
    void *memory = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    REQUIRE(memory != MAP_FAILED);
    return memory;
}

static _Noreturn void be_rank(void (*body)(void))
{
    sidl_BaseInterface ex;
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    /* So that any descriptor without this flag is the library's. */
    close_range(STDERR_FILENO + 1, ~0U, CLOSE_RANGE_CLOEXEC);
    chaos_Context context = chaos_Context__create(&ex);
    prmi_init_context((sidl_prmi_ParallelContext)context, &ex);
    must(ex);
    chaos_Context_deleteRef(context, &ex);
    body();
    prmi_finalize(&ex);
    must(ex);
    exit(0);
}

void forks_start(struct cohort *cohort, int size, void (*body)(void))
{
    *cohort = (struct cohort){.size = size};
    own = cohort;
    fflush(NULL);
    for (rank = 0; rank < size; rank++) {
        const pid_t child = fork();
        REQUIRE(child >= 0);
        if (child == 0)
            be_rank(body);
        cohort->pids[rank] = child;
    }
}

void forks_kill(struct cohort *cohort, pid_t victim)
{
    cohort->has_lost_a_rank = true;
    kill(victim, SIGKILL);
}

int forks_finish(const struct cohort *cohort)
{
    int failed = 0;
    for (int i = 0, status; i < cohort->size; i++)
        failed += waitpid(cohort->pids[i], &status, 0) < 0 ||
                  (status != 0 && !(WIFSIGNALED(status) && WTERMSIG(status) == SIGKILL));
    return failed;
}
