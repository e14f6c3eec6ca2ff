/* Makes and maps sealed memory files, so that a shortage is an error, and not SIGBUS or SIGXFSZ. */
#include "sidl/runtime/io/memory_file.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/mman.h>
#include <sys/random.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

enum { SEALS = F_SEAL_SHRINK | F_SEAL_GROW | F_SEAL_SEAL, SMALLEST_PAGE = 4096 };

static bool back(int descriptor, size_t size)
{
    while (size > 0 && fallocate(descriptor, 0, 0, (off_t)size) != 0)
        if (errno != EINTR)
            return false;
    return true;
}

int sidl_memory_file_create(size_t size, size_t backed)
{
    struct rlimit limit;
    if (getrlimit(RLIMIT_FSIZE, &limit) == 0 && limit.rlim_cur < size) {
        errno = EFBIG;
        return -1;
    }
    const int descriptor = memfd_create("prmi", MFD_CLOEXEC | MFD_ALLOW_SEALING);
    if (descriptor < 0 ||
        (fchmod(descriptor, S_IRUSR | S_IWUSR) == 0 && ftruncate(descriptor, (off_t)size) == 0 &&
         back(descriptor, backed) && fcntl(descriptor, F_ADD_SEALS, SEALS) == 0))
        return descriptor;
    const int error = errno;
    close(descriptor);
    errno = error;
    return -1;
}

size_t sidl_memory_file_size(int descriptor)
{
    struct stat status;
    const int seals = fcntl(descriptor, F_GET_SEALS);
    return seals >= 0 && (seals & SEALS) == SEALS && fstat(descriptor, &status) == 0 ? (size_t)status.st_size
                                                                                     : 0;
}

void *sidl_memory_file_map(int descriptor, size_t size)
{
    void *start = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED, descriptor, 0);
    if (start == MAP_FAILED)
        return NULL;
    /* A child that was forked in the middle of a write must not finish it. */
    madvise(start, size, MADV_DONTFORK);
    return start;
}

bool sidl_memory_file_back(unsigned char *start, size_t *backed, size_t size)
{
    if (size <= *backed)
        return true;
    const size_t end = (size + SMALLEST_PAGE - 1) / SMALLEST_PAGE * SMALLEST_PAGE;
    if (madvise(start + *backed, end - *backed, MADV_POPULATE_WRITE) == 0)
        *backed = end;
    /* For Linux before 5.14, and for larger pages: where the kernel does the first write, a shortage is an
     * error as well. */
    for (; *backed < end; *backed += SMALLEST_PAGE)
        while (getrandom(start + *backed, 1, 0) < 0)
            if (errno != EINTR)
                return false;
    return true;
}
