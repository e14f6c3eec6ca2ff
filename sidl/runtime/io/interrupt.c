/* Counts interrupts. A library call is interrupted once the count differs from the one that it began with. */
#include "sidl/runtime/io/interrupt.h"

#include <stdatomic.h>

#include "sidl/runtime/io/loop.h"

/* Added to the depth in user code that a library call runs. */
enum { NESTED = 1 << 30 };

static atomic_uint interrupts;
static _Thread_local struct sidl_entry present __attribute__((tls_model("initial-exec")));

void sidl_interrupt(void)
{
    atomic_fetch_add(&interrupts, 1);
    sidl_loop_wake();
}

unsigned sidl_interrupt_mark(void)
{
    return present.depth % NESTED > 0 ? present.mark
                                      : atomic_load_explicit(&interrupts, memory_order_relaxed);
}

bool sidl_is_interrupted(unsigned mark)
{
    return atomic_load_explicit(&interrupts, memory_order_relaxed) != mark;
}

void sidl_library_enter(void)
{
    present.mark = sidl_interrupt_mark();
    present.depth++;
}

void sidl_library_leave(void)
{
    present.depth--;
}

bool sidl_library_is_entered(void)
{
    return present.depth > 0;
}

struct sidl_entry sidl_library_suspend(void)
{
    const struct sidl_entry entry = present;
    present = (struct sidl_entry){.depth = NESTED};
    return entry;
}

void sidl_library_resume(struct sidl_entry entry)
{
    present = entry;
}
