/* A name file. What is accepted can be written and read again. */
#include "bos/names/entry.h"
#include "tests/fuzz/fuzz.h"
#include "tests/support/require.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct bos_name entry = {0}, again = {0};
    struct sidl_buffer text = {0};
    if (!bos_name_parse(data, size, &entry))
        REQUIRE(bos_name_format(&entry, &text) && !bos_name_parse(text.data, text.size, &again) &&
                again.ranks == entry.ranks);
    bos_name_free(&entry);
    bos_name_free(&again);
    sidl_buffer_free(&text);
    return 0;
}
