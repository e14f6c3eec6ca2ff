/* Keeps, for each thread, the stack of running methods that have parallel arrays. */
#include "sidl/runtime/object/activation.h"

static _Thread_local struct sidl_activation *current __attribute__((tls_model("initial-exec")));

void sidl_activation_enter(struct sidl_activation *activation, void *self, const struct sidl_method *method)
{
    activation->method = method;
    activation->self = self;
    activation->notes = NULL;
    activation->release_notes = NULL;
    activation->outer = current;
    current = activation;
}

void sidl_activation_leave(struct sidl_activation *activation)
{
    current = activation->outer;
    if (activation->release_notes)
        activation->release_notes(activation->notes);
}

struct sidl_activation *sidl_activation_current(void)
{
    return current;
}
