/* Values as both protocols carry them. The first byte picks the dialect, and the second a method of
 * wire.Probe, whose request is then read; or else the rest is an exception and a description. No reference is
 * followed. */
#include "sidl/runtime/marshal/codec.h"
#include "sidl/runtime/marshal/description.h"
#include "sidl/runtime/marshal/marshal.h"
#include "sidl/runtime/object/object.h"
#include "tests/fuzz/fuzz.h"
#include "wire_Probe.h"

static void *import_nothing(SIDL_UNUSED void *context, SIDL_UNUSED const char *text,
                            SIDL_UNUSED const struct sidl_type *type, SIDL_UNUSED enum sidl_count count,
                            SIDL_UNUSED sidl_BaseInterface *ex)
{
    return NULL;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    if (size < 2)
        return 0;
    if (data[1] >= wire_Probe__type.method_count) {
        sidl_release(sidl_exception_decode(data + 2, size - 2));
        sidl_description_free(sidl_description_decode(data + 2, size - 2));
        return 0;
    }
    /* A copy that is named by its URL would be fetched. */
    if (memmem(data, size, "://", 3))
        return 0;
    const struct sidl_rules rules = {.import_reference = import_nothing};
    sidl_BaseInterface ex = NULL;
    struct sidl_frame frame;
    sidl_io_Deserializer decoder = sidl_decoder_create(&ex);
    sidl_decoder_aim(decoder, data + 2, size - 2, data[0] % 2 ? SIDL_DIALECT_SIMPLE : SIDL_DIALECT_NATIVE);
    sidl_frame_open(&frame, &wire_Probe__type.methods[data[1]], &ex);
    sidl_unpack_request(&frame, decoder, &rules, &ex);
    sidl_frame_close(&frame);
    sidl_release(ex);
    sidl_release(decoder);
    return 0;
}
