/* Finds where the encoder would put each number of a plain method. */
#include "prmi/wire/numbers.h"

#include "sidl_dynamic.h"

/* 0 for a kind that is no number, or that travels otherwise than it lies in memory. */
static size_t alignment_of(enum sidl_kind kind)
{
    switch (kind) {
    case SIDL_KIND_CHAR:
        return 1;
    case SIDL_KIND_INT:
        return _Alignof(int32_t);
    case SIDL_KIND_LONG:
        return _Alignof(int64_t);
    case SIDL_KIND_FLOAT:
    case SIDL_KIND_FCOMPLEX:
        return _Alignof(float);
    case SIDL_KIND_DOUBLE:
    case SIDL_KIND_DCOMPLEX:
        return _Alignof(double);
    default:
        return 0;
    }
}

static void add(struct prmi_numbers *numbers, const struct sidl_method *method, size_t index,
                enum sidl_mode mode)
{
    const struct sidl_param *param = &method->params[index];
    if (!(param->mode & mode) || param->kind == SIDL_KIND_VOID)
        return;
    const size_t padding = -(size_t)numbers->size & (alignment_of(param->kind) - 1);
    const struct prmi_number number = {(uint8_t)index, (uint8_t)(numbers->size + padding),
                                       (uint8_t)sidl_value_size(param, false), (uint8_t)padding};
    numbers->each[numbers->count++] = number;
    numbers->size = (uint8_t)(number.offset + number.size);
}

bool prmi_numbers_of(const struct sidl_method *method, struct prmi_numbers *request,
                     struct prmi_numbers *reply)
{
    *request = *reply = (struct prmi_numbers){0};
    if (method->count >= PRMI_MOST_NUMBERS)
        return false;
    for (size_t i = 0; i <= method->count; i++)
        if (method->params[i].kind != SIDL_KIND_VOID && alignment_of(method->params[i].kind) == 0)
            return false;
    add(reply, method, method->count, SIDL_MODE_OUT);
    for (size_t i = 0; i < method->count; i++) {
        add(request, method, i, SIDL_MODE_IN);
        add(reply, method, i, SIDL_MODE_OUT);
    }
    return true;
}
