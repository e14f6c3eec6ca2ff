/* An Impl file. What is accepted must lie within it. */
#include "sidl/compiler/splice/blocks.h"
#include "tests/fuzz/fuzz.h"
#include "tests/support/require.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct arena arena = {0};
    struct diagnostics diagnostics = {.arena = &arena};
    struct blocks blocks = {0};
    size_t kept = 0;
    const bool is_sound =
        blocks_read(&blocks, source_from_c(&arena, "fuzz.c", (const char *)data, size), &diagnostics);
    FOR_EACH (block, blocks.list)
        kept += block->length;
    REQUIRE(kept <= size + 1 && is_sound == (diagnostics.errors == 0));
    arena_free(&arena);
    return 0;
}
