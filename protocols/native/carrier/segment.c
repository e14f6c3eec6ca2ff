/* Makes, maps and backs a link's shared memory. */
#include "protocols/native/carrier/segment.h"

#include "sidl/runtime/io/memory_file.h"

#include <errno.h>
#include <sys/mman.h>

enum { BACKING_STEP = 64 << 10 };

static bool fail(struct native_failure *failure, int error)
{
    return failure_from_system(failure, SIDL_LOSS_RESOURCE,
                               error == ENOSPC || error == EFAULT ? ENOMEM : error,
                               "cannot get shared memory (PRMI_TRANSPORT=tcp needs none)");
}

int segment_create(struct native_failure *failure)
{
    const int descriptor = sidl_memory_file_create(sizeof(struct rings), offsetof(struct rings, bulk));
    if (descriptor < 0)
        fail(failure, errno);
    return descriptor;
}

struct rings *segment_map(int descriptor, struct native_failure *failure)
{
    if (sidl_memory_file_size(descriptor) != sizeof(struct rings)) {
        failure_set(failure, SIDL_LOSS_PROTOCOL, "the server sent no usable shared memory");
        return NULL;
    }
    struct rings *rings = sidl_memory_file_map(descriptor, sizeof *rings);
    if (!rings)
        fail(failure, errno);
    return rings;
}

void segment_unmap(struct rings *rings)
{
    munmap(rings, sizeof *rings);
}

bool segment_back(unsigned char *bulk, size_t *backed, size_t size, struct native_failure *failure)
{
    return sidl_memory_file_back(bulk, backed, (size + BACKING_STEP - 1) / BACKING_STEP * BACKING_STEP) ||
           fail(failure, errno);
}
