#include "tests/prmi/failures/depot.h"

#include <errno.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <signal.h>
#include <stddef.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <sys/wait.h>

#include "chaos_Depot_Impl.h"
#include "tests/support/require.h"
#include "tests/support/runner.h"

#define SELF SIDL_UNUSED chaos_Depot self

enum { MOST_KEPT = 64, LONGEST = 4096 };

struct yard *yard;
struct hooks hooks;

static struct deal dealt = {1, 7};
static int ranks;
static struct kept {
    matrix a;
    struct deal deal;
    int64_t stamp;
} kept[MOST_KEPT];
static int kept_count, taken_count;

void yard_open(int32_t rows, int32_t columns)
{
    yard = yard ? yard : forks_share(sizeof *yard);
    *yard = (struct yard){.lengths = {rows, columns}};
    setenv("PRMI_DIRECT_BYTES", "1", 1);
}

static ssize_t count_bytes(_Atomic int64_t *bytes, long copied)
{
    yard->kernel_calls++;
    *bytes += copied > 0 ? copied : 0;
    return copied;
}

/* The library's calls come here. */
ssize_t process_vm_readv(pid_t pid, const struct iovec *own, unsigned long count, const struct iovec *theirs,
                         unsigned long their_count, unsigned long flags)
{
    if (hooks.before_read && !hooks.before_read())
        return errno = EPERM, -1;
    const long copied = syscall(SYS_process_vm_readv, pid, own, count, theirs, their_count, flags);
    return yard ? count_bytes(&yard->read_bytes, copied) : copied;
}

ssize_t process_vm_writev(pid_t pid, const struct iovec *own, unsigned long count, const struct iovec *theirs,
                          unsigned long their_count, unsigned long flags)
{
    if (hooks.before_write && !hooks.before_write(&theirs, their_count))
        return errno = EPERM, -1;
    const long copied = syscall(SYS_process_vm_writev, pid, own, count, theirs, their_count, flags);
    return yard ? count_bytes(&yard->written_bytes, copied) : copied;
}

void forbid_kernel_copies(void)
{
    struct sock_filter filter[] = {BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, nr)),
                                   BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_process_vm_readv, 2, 0),
                                   BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_process_vm_writev, 1, 0),
                                   BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW),
                                   BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ERRNO | EPERM)};
    REQUIRE(prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) == 0 &&
            syscall(SYS_seccomp, SECCOMP_SET_MODE_FILTER, SECCOMP_FILTER_FLAG_TSYNC,
                    &(struct sock_fprog){sizeof filter / sizeof *filter, filter}) == 0);
}

void need_kernel_copies(void)
{
    int status;
    pid_t siblings[2];
    for (int i = 0; i < 2; i++) {
        const struct iovec run = {&status, sizeof status};
        REQUIRE((siblings[i] = fork()) >= 0);
        if (siblings[i] == 0)
            _exit(i == 0 ? pause()
                         : syscall(SYS_process_vm_readv, siblings[0], &run, 1UL, &run, 1UL, 0UL) < 0);
    }
    REQUIRE(waitpid(siblings[1], &status, 0) > 0 && kill(siblings[0], SIGKILL) == 0 &&
            waitpid(siblings[0], NULL, 0) > 0);
    if (status != 0)
        test_skip("this system forbids process_vm_readv");
}

void deal_set(void *proxy_or_object, struct deal deal)
{
    sidl_BaseInterface ex;
    sidl_prmi_ParallelArrayPart part = sidl_prmi_ParallelArrayPart__create(&ex);
    sidl_prmi_ParallelArrayPart_setPartToBlockCyclic(part, deal.dim, deal.block, &ex);
    sidl_prmi_ParallelArrayPart_setPartToWhole(part, 1 - deal.dim, &ex);
    prmi_set_part(proxy_or_object, "a", part, &ex);
    must(ex);
    sidl_prmi_ParallelArrayPart_deleteRef(part, &ex);
}

/* This rank's global indices along a dimension, and how many they are. */
static int32_t list_indices(struct deal deal, int among, int32_t dim, int64_t indices[])
{
    int32_t count = 0;
    for (int32_t index = 0; index < yard->lengths[dim]; index++)
        if (dim != deal.dim || index / deal.block % among == rank)
            indices[count++] = index;
    return count;
}

matrix deal_create(struct deal deal, int among, int order)
{
    int64_t unused[LONGEST];
    const int32_t lengths[] = {list_indices(deal, among, 0, unused), list_indices(deal, among, 1, unused)};
    if (order < 2)
        return (order ? sidl_long__array_create2dRow : sidl_long__array_create2dCol)(lengths[0], lengths[1]);
    matrix taller = sidl_long__array_create2dCol(2 * lengths[0], lengths[1]);
    matrix section =
        sidl_long__array_slice(taller, 2, lengths, (int32_t[]){1, 0}, (int32_t[]){2, 1}, (int32_t[]){0, 0});
    sidl_long__array_deleteRef(taller);
    return section;
}

static bool visit(struct deal deal, int among, matrix a, int64_t stamp, bool writes)
{
    int64_t indices[2][LONGEST];
    bool holds = true;
    for (int32_t dim = 0; dim < 2; dim++)
        REQUIRE(list_indices(deal, among, dim, indices[dim]) == sidlLength(a, dim));
    int64_t *first = sidl_long__array_first(a);
    const int64_t rows = sidlLength(a, 0), columns = sidlLength(a, 1), down = sidlStride(a, 0),
                  across = sidlStride(a, 1);
    for (int64_t j = 0; j < columns; j++) {
        for (int64_t i = 0; i < rows; i++) {
            const int64_t value = stamp + indices[0][i] + LONGEST * indices[1][j];
            if (writes)
                first[i * down + j * across] = value;
            else
                holds &= first[i * down + j * across] == value;
        }
    }
    return holds;
}

void deal_fill(struct deal deal, int among, matrix a, int64_t stamp)
{
    visit(deal, among, a, stamp, true);
}

bool deal_holds(struct deal deal, int among, matrix a, int64_t stamp)
{
    return visit(deal, among, a, stamp, false);
}

static void keep_now_and_then(matrix a, int64_t stamp)
{
    yard->runs += rank == 0;
    if (!yard->keeps_every || ++taken_count % yard->keeps_every != 0)
        return;
    REQUIRE(kept_count < MOST_KEPT);
    sidl_long__array_addRef(a);
    kept[kept_count++] = (struct kept){a, dealt, stamp};
}

void impl_chaos_Depot_take(SELF, int64_t stamp, matrix a, struct sidl_int__array *few,
                           sidl_BaseInterface *_ex)
{
    *_ex = NULL;
    REQUIRE(deal_holds(dealt, ranks, a, stamp));
    for (int32_t i = sidlLower(few, 0); i <= sidlUpper(few, 0); i++)
        REQUIRE(sidlArrayElem1(few, i) == stamp + i);
    if (hooks.on_taking)
        hooks.on_taking(a, stamp);
    keep_now_and_then(a, stamp);
}

void impl_chaos_Depot_turn(SELF, int64_t stamp, matrix *a, sidl_BaseInterface *_ex)
{
    *_ex = NULL;
    REQUIRE(deal_holds(dealt, ranks, *a, stamp));
    deal_fill(dealt, ranks, *a, stamp + 1);
    keep_now_and_then(*a, stamp + 1);
}

void impl_chaos_Depot_give(SELF, int64_t stamp, matrix *a, sidl_BaseInterface *_ex)
{
    *a = (matrix)prmi_new_array("a", (int64_t[]){0, 0},
                                (int64_t[]){yard->lengths[0] - 1, yard->lengths[1] - 1}, _ex);
    must(*_ex);
    deal_fill(dealt, ranks, *a, stamp);
    if (hooks.before_giving)
        hooks.before_giving(*a);
}

void impl_chaos_Depot_deal(SELF, int32_t dim, int32_t block, sidl_BaseInterface *_ex)
{
    *_ex = NULL;
    dealt = (struct deal){dim, block};
    deal_set(self, dealt);
}

void depot_serve(const char *name, int clients)
{
    sidl_BaseInterface ex;
    chaos_Depot depot = chaos_Depot__create(&ex);
    ranks = yard->callees.size;
    deal_set(depot, dealt);
    prmi_publish(depot, name, &ex);
    must(ex);
    prmi_serve_clients(clients, &ex);
    must(ex);
    for (const struct kept *each = kept; each < kept + kept_count; each++) {
        REQUIRE(deal_holds(each->deal, ranks, each->a, each->stamp));
        sidl_long__array_deleteRef(each->a);
    }
    chaos_Depot_deleteRef(depot, &ex);
}

chaos_Depot depot_connect(const char *name)
{
    sidl_BaseInterface ex;
    chaos_Depot depot = chaos_Depot__connectNamed(name, &ex);
    must(ex);
    return depot;
}

void depot_take(chaos_Depot depot, int64_t stamp, matrix a, sidl_rmi_Ticket *ticket, sidl_BaseInterface *ex)
{
    const int32_t lower = 5 * rank, upper = lower + 4;
    struct sidl_int__array *few = sidl_int__array_createCol(1, &lower, &upper);
    for (int32_t i = lower; i <= upper; i++)
        sidlArrayElem1(few, i) = (int32_t)stamp + i;
    if (ticket)
        *ticket = chaos_Depot_take_send(depot, stamp, a, few, ex);
    else
        chaos_Depot_take(depot, stamp, a, few, ex);
    sidl_int__array_deleteRef(few);
}
