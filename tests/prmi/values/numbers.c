/* The numbers of a plain method lie just where the marshaller puts them. */
#include "prmi/wire/numbers.h"

#include "sidl/runtime/marshal/codec.h"
#include "sidl/runtime/marshal/marshal.h"
#include "tests/support/random.h"
#include "tests/support/runner.h"

enum { ROUNDS = 2000 };

static struct random chance;

struct sample {
    struct sidl_param params[PRMI_MOST_NUMBERS + 1];
    struct sidl_method method;
};

static void draw(struct sample *sample, uint16_t count)
{
    static const uint8_t kinds[] = {SIDL_KIND_CHAR,   SIDL_KIND_INT,      SIDL_KIND_LONG,    SIDL_KIND_FLOAT,
                                    SIDL_KIND_DOUBLE, SIDL_KIND_FCOMPLEX, SIDL_KIND_DCOMPLEX};
    sample->method = (struct sidl_method){"sample", .params = sample->params, .count = count};
    for (size_t i = 0; i <= count; i++)
        sample->params[i] = (struct sidl_param){
            "x", kinds[random_below(&chance, sizeof kinds)],
            .mode = i < count ? (uint8_t)(SIDL_MODE_IN + random_below(&chance, 3)) : SIDL_MODE_OUT};
    if (random_below(&chance, 2))
        sample->params[count].kind = SIDL_KIND_VOID;
}

/* Empties `expected`. */
static void compare(const struct prmi_numbers *numbers, const struct sidl_frame *frame,
                    struct sidl_buffer *expected)
{
    unsigned char bytes[PRMI_MOST_NUMBER_BYTES + 1];
    memset(bytes, UINT8_MAX, sizeof bytes);
    prmi_numbers_put(numbers, frame->args, bytes);
    CU_ASSERT_FATAL(numbers->size == expected->size && bytes[numbers->size] == UINT8_MAX);
    CU_ASSERT(expected->size == 0 || memcmp(bytes, expected->data, expected->size) == 0);
    struct sidl_frame back;
    sidl_frame_open(&back, frame->method, &(sidl_BaseInterface){NULL});
    prmi_numbers_get(numbers, bytes, back.args);
    for (size_t i = 0; i < numbers->count; i++) {
        const size_t index = numbers->each[i].index;
        CU_ASSERT(memcmp(back.args[index], frame->args[index],
                         sidl_value_size(&frame->method->params[index], false)) == 0);
    }
    sidl_frame_close(&back);
    sidl_buffer_free(expected);
}

TEST(numbers_have_the_bytes_of_the_encoder)
{
    const struct sidl_rules rules = {.is_collective = true};
    sidl_BaseInterface ex = NULL;
    chance = random_start();
    sidl_io_Serializer encoder = sidl_encoder_create(&ex);
    for (int round = 0; round < ROUNDS; round++) {
        struct sample sample;
        struct sidl_frame frame;
        struct prmi_numbers request, reply;
        struct sidl_buffer expected = {0};
        draw(&sample, (uint16_t)random_below(&chance, PRMI_MOST_NUMBERS));
        CU_ASSERT_FATAL(prmi_numbers_of(&sample.method, &request, &reply));
        sidl_frame_open(&frame, &sample.method, &ex);
        for (size_t i = 0; i <= sample.method.count; i++)
            for (size_t byte = 0; byte < sidl_value_size(&sample.params[i], false); byte++)
                ((unsigned char *)frame.args[i])[byte] = (unsigned char)(1 + random_below(&chance, 100));
        sidl_encoder_aim(encoder, &expected, SIDL_DIALECT_NATIVE);
        sidl_pack_request(&sample.method, frame.args, encoder, &rules, &ex);
        compare(&request, &frame, &expected);
        sidl_encoder_aim(encoder, &expected, SIDL_DIALECT_NATIVE);
        sidl_pack_reply(&frame, encoder, &rules, &ex);
        compare(&reply, &frame, &expected);
        sidl_frame_close(&frame);
    }
    CU_ASSERT_PTR_NULL(ex);
    sidl_io_Serializer_deleteRef(encoder, &ex);
}

TEST(other_values_and_too_many_are_for_the_marshaller)
{
    static const uint8_t others[] = {SIDL_KIND_BOOL, SIDL_KIND_OPAQUE, SIDL_KIND_STRING, SIDL_KIND_OBJECT,
                                     SIDL_KIND_ENUM, SIDL_KIND_STRUCT, SIDL_KIND_ARRAY,  SIDL_KIND_RARRAY};
    struct sample sample;
    struct prmi_numbers request, reply;
    draw(&sample, PRMI_MOST_NUMBERS);
    CU_ASSERT_FALSE(prmi_numbers_of(&sample.method, &request, &reply));
    for (size_t i = 0; i < sizeof others; i++) {
        draw(&sample, 3);
        sample.params[i % 4].kind = others[i];
        CU_ASSERT_FALSE(prmi_numbers_of(&sample.method, &request, &reply));
    }
}
