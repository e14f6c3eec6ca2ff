/* What sidl_load keeps in memory, and what it does without any. */
#include <malloc.h>
#include <stdlib.h>

#include "tests/sidl/compiler/load/cases.h"

/* The allocation that counts this down to 0 fails. */
static long countdown;

#ifndef IS_SANITIZED
/* NOLINTBEGIN(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp,readability-inconsistent-declaration-parameter-name)
 */
void *__libc_calloc(size_t count, size_t size);
void *__libc_realloc(void *memory, size_t size);

static bool fails(void)
{
    return countdown && --countdown == 0;
}

void *calloc(size_t count, size_t size)
{
    return fails() ? NULL : __libc_calloc(count, size);
}

void *realloc(void *memory, size_t size)
{
    return fails() ? NULL : __libc_realloc(memory, size);
}
/* NOLINTEND(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp,readability-inconsistent-declaration-parameter-name)
 */
#endif

static size_t bytes_in_use(void)
{
    const struct mallinfo2 heap = mallinfo2();
    return heap.uordblks + heap.hblkhd;
}

void memory_stays_flat(struct sidl_sources files)
{
    const size_t at_start = bytes_in_use();
    const struct sidl_declarations *first = load(files);
    const size_t after_one = bytes_in_use();
    REQUIRE(after_one - at_start < 256 << 10);
    for (int i = 0; i < 50; i++) {
        REQUIRE(load(files) == first);
        sidl_BaseInterface ex;
        REQUIRE(!sidl_load(&(struct sidl_sources){.text = "package p { class C extends D {} }"}, &ex));
        sidl_release(ex);
    }
    REQUIRE(bytes_in_use() < after_one + (32 << 10)); /* malloc's caches count as used */
}

void memory_runs_out(struct sidl_sources files)
{
    long failures = 0;
    for (long nth = 1; countdown == 0; nth++) {
        sidl_BaseInterface ex;
        countdown = nth;
        const struct sidl_declarations *declarations = sidl_load(&files, &ex);
        REQUIRE(declarations ? !ex : sidl_type_is(sidl_object_type(ex), "sidl.MemAllocException"));
        failures += !declarations;
        sidl_release(ex);
    }
    countdown = 0;
    REQUIRE(failures > 20);
    equals_stubs(files);
}
