/* A request to a SimpleOrb, without its length. The object 1000 is a wire.Token. */
#include <arpa/inet.h>
#include <stdlib.h>

#include "protocols/simple/request.h"
#include "sidl/runtime/object/object.h"
#include "sidl_rmi_InstanceRegistry.h"
#include "tests/fuzz/fuzz.h"
#include "wire_Token.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    if (size == 0)
        return 0;
    /* These would connect to a URL, keep an object, or release one that is not theirs. */
    static const char *const avoided[] = {"://", "CREATE", "SERIAL", "Ref", "_c", "getClassInfo"};
    for (size_t i = 0; i < sizeof avoided / sizeof *avoided; i++)
        if (memmem(data, size, avoided[i], strlen(avoided[i])))
            return 0;
    sidl_BaseInterface ex = NULL;
    wire_Token token = wire_Token__create(&ex);
    free(sidl_rmi_InstanceRegistry_registerInstanceByString((sidl_BaseClass)token, "1000", &ex));
    struct sidlx_request request = {0};
    sidl_put_u32(&request.frame, htonl((uint32_t)size));
    sidl_put(&request.frame, data, size);
    if (sidlx_request_open(&request, &(struct sidl_buffer){0}, &ex))
        sidlx_request_answer(&request, &ex);
    sidlx_request_close(&request, false);
    sidl_release(ex);
    sidl_release(token);
    return 0;
}
