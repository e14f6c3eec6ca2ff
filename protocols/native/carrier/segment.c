/* Makes and maps shared memory so that a shortage is an error, and not SIGBUS or SIGXFSZ. */
#include "protocols/native/carrier/segment.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/mman.h>
#include <sys/random.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

enum { SEALS = F_SEAL_SHRINK | F_SEAL_GROW | F_SEAL_SEAL, SMALLEST_PAGE = 4096 };

static bool fail(struct native_failure *failure, int error)
{
    return failure_from_system(failure, SIDL_LOSS_RESOURCE,
                               error == ENOSPC || error == EFAULT ? ENOMEM : error,
                               "cannot get shared memory (PRMI_TRANSPORT=tcp needs none)");
}

static bool allocate(int descriptor)
{
    int status;
    do
        status = fallocate(descriptor, 0, 0, offsetof(struct rings, bulk));
    while (status != 0 && errno == EINTR);
    return status == 0;
}

int segment_create(struct native_failure *failure)
{
    struct rlimit limit;
    if (getrlimit(RLIMIT_FSIZE, &limit) == 0 && limit.rlim_cur < sizeof(struct rings)) {
        fail(failure, EFBIG);
        return -1;
    }
    const int descriptor = memfd_create("prmi", MFD_CLOEXEC | MFD_ALLOW_SEALING);
    if (descriptor >= 0 && fchmod(descriptor, S_IRUSR | S_IWUSR) == 0 &&
        ftruncate(descriptor, sizeof(struct rings)) == 0 && allocate(descriptor) &&
        fcntl(descriptor, F_ADD_SEALS, SEALS) == 0)
        return descriptor;
    fail(failure, errno);
    if (descriptor >= 0)
        close(descriptor);
    return -1;
}

struct rings *segment_map(int descriptor, struct native_failure *failure)
{
    struct stat status;
    const int seals = fcntl(descriptor, F_GET_SEALS);
    if (seals < 0 || (seals & SEALS) != SEALS || fstat(descriptor, &status) != 0 ||
        status.st_size != sizeof(struct rings)) {
        failure_set(failure, SIDL_LOSS_PROTOCOL, "the server sent no usable shared memory");
        return NULL;
    }
    void *rings = mmap(NULL, sizeof(struct rings), PROT_READ | PROT_WRITE, MAP_SHARED, descriptor, 0);
    if (rings != MAP_FAILED) {
        /* A child that was forked in the middle of a write must not finish it. */
        madvise(rings, sizeof(struct rings), MADV_DONTFORK);
        return rings;
    }
    fail(failure, errno);
    return NULL;
}

void segment_unmap(struct rings *rings)
{
    munmap(rings, sizeof *rings);
}

bool segment_back(void *start, size_t size, struct native_failure *failure)
{
    if (madvise(start, size, MADV_POPULATE_WRITE) == 0)
        return true;
    /* For Linux before 5.14, and for larger pages: where the kernel does the first write, a shortage is an
     * error as well. */
    for (size_t offset = 0; offset < size; offset += SMALLEST_PAGE)
        while (getrandom((char *)start + offset, 1, 0) < 0)
            if (errno != EINTR)
                return fail(failure, errno);
    return true;
}
