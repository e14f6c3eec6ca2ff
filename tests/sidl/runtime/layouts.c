/* ragged, routed and like in descriptors, and in the descriptions that peers read. */
#include <string.h>

#include "farm.h"
#include "sidl/runtime/marshal/description.h"
#include "sidl_dynamic.h"
#include "tests/support/runner.h"

enum {
    WHOLE = SIDL_DEAL_WHOLE,
    BLOCK = SIDL_DEAL_BLOCK,
    RAGGED = SIDL_DEAL_RAGGED,
    ROUTED = SIDL_DEAL_ROUTED
};

#define LIKE(index) (SIDL_DEAL_LIKE - (index))
#define ARRAY(mode_, ...)                                                                                    \
    ((struct sidl_param){"a", SIDL_KIND_ARRAY, SIDL_KIND_INT,                                                \
                         sizeof(int64_t[]){__VA_ARGS__} / sizeof(int64_t), .mode = SIDL_MODE_##mode_,        \
                         .flags = SIDL_PARAM_PARALLEL, .layout = (int64_t[]){__VA_ARGS__}})
#define NO_RESULT ((struct sidl_param){"_retval", .mode = SIDL_MODE_OUT})

/* Whether a peer accepts a method with these parameters, of which the last is the result. */
#define IS_ACCEPTED(...)                                                                                     \
    is_accepted((struct sidl_param[]){__VA_ARGS__},                                                          \
                sizeof(struct sidl_param[]){__VA_ARGS__} / sizeof(struct sidl_param))

static const struct sidl_type *as_peers_read(const struct sidl_type *type)
{
    struct sidl_buffer bytes = {0};
    sidl_description_encode(type, &bytes);
    const struct sidl_type *read = sidl_description_decode(bytes.data, bytes.size);
    sidl_buffer_free(&bytes);
    return read;
}

static bool is_accepted(const struct sidl_param params[], size_t count)
{
    const struct sidl_method method = {"f", "", params, NULL, (uint16_t)(count - 1), SIDL_METHOD_COLLECTIVE};
    const struct sidl_type *read = as_peers_read(
        &(struct sidl_type){.name = "p.C", .version = "1", .methods = &method, .method_count = 1});
    const bool accepted = read != NULL;
    sidl_description_free(read);
    return accepted;
}

TEST(a_twins_layouts_cross_in_the_description)
{
    const int64_t expected[][2] = {
        {LIKE(1), WHOLE}, {ROUTED}, {LIKE(1), WHOLE}, {LIKE(0), WHOLE}, {LIKE(0), WHOLE}};
    const struct sidl_type *read = as_peers_read(&farm_Silo__type);
    CU_ASSERT_PTR_NOT_NULL_FATAL(read);
    const struct sidl_method *twin = sidl_type_method(read, "fill_tl");
    CU_ASSERT_EQUAL_FATAL(twin->count, 4);
    for (size_t i = 0; i <= twin->count; i++)
        CU_ASSERT(memcmp(twin->params[i].layout, expected[i], twin->params[i].dimen * sizeof(int64_t)) == 0);
    sidl_description_free(read);
}

TEST(a_signature_has_like_by_position_and_not_the_callees_own_layouts)
{
    CU_ASSERT_STRING_EQUAL(
        sidl_type_method(&farm_Silo__type, "turn")->signature,
        "collective void turn(in parallel array<int,1>, out parallel[_, like #1] array<int,2>)");
}

TEST(layouts_are_compared_even_where_a_signature_leaves_them_out)
{
    struct sidl_method ours = *sidl_type_method(&farm_Silo__type, "turn");
    struct sidl_param params[] = {ARRAY(IN, BLOCK), ARRAY(OUT, WHOLE, LIKE(0)), NO_RESULT};
    sidl_BaseInterface ex = NULL;
    ours.params = params;
    CU_ASSERT_PTR_NOT_NULL(sidl_description_check(&farm_Silo__type, &ours, &ex));
    params[1] = ARRAY(OUT, LIKE(0), WHOLE);
    CU_ASSERT_PTR_NULL(sidl_description_check(&farm_Silo__type, &ours, &ex));
    sidl_release(ex);
}

TEST(a_description_with_a_like_that_leads_nowhere_is_refused)
{
    struct sidl_param other = ARRAY(IN, BLOCK);
    CU_ASSERT(IS_ACCEPTED(ARRAY(IN, LIKE(1)), other, ARRAY(OUT, WHOLE, LIKE(0))));
    CU_ASSERT(!IS_ACCEPTED(ARRAY(OUT, LIKE(1)), ARRAY(OUT, RAGGED)));
    CU_ASSERT(!IS_ACCEPTED(ARRAY(IN, LIKE(2)), NO_RESULT));
    CU_ASSERT(!IS_ACCEPTED(ARRAY(IN, INT64_MIN), NO_RESULT));
    CU_ASSERT(!IS_ACCEPTED(ARRAY(IN, LIKE(0)), NO_RESULT));
    CU_ASSERT(!IS_ACCEPTED(ARRAY(IN, LIKE(1), WHOLE), ARRAY(IN, WHOLE, LIKE(0)), NO_RESULT));
    CU_ASSERT(!IS_ACCEPTED(ARRAY(INOUT, LIKE(1)), ARRAY(OUT, BLOCK), NO_RESULT));
    CU_ASSERT(!IS_ACCEPTED(ARRAY(IN, BLOCK, BLOCK), ARRAY(OUT, WHOLE, WHOLE, LIKE(0))));
    CU_ASSERT(!IS_ACCEPTED(other, ARRAY(IN, LIKE(0)), ARRAY(OUT, LIKE(0), LIKE(1))));
    other.flags = 0;
    CU_ASSERT(!IS_ACCEPTED(other, ARRAY(OUT, LIKE(0))));
}

TEST(a_description_with_misplaced_records_is_refused)
{
    struct sidl_param owner = ARRAY(IN, ROUTED);
    CU_ASSERT(IS_ACCEPTED(owner, ARRAY(INOUT, RAGGED, WHOLE), ARRAY(OUT, BLOCK, LIKE(1))));
    CU_ASSERT(!IS_ACCEPTED(ARRAY(INOUT, ROUTED), NO_RESULT));
    CU_ASSERT(!IS_ACCEPTED(ARRAY(IN, ROUTED, WHOLE), NO_RESULT));
    CU_ASSERT(!IS_ACCEPTED(ARRAY(OUT, RAGGED, RAGGED)));
    CU_ASSERT(!IS_ACCEPTED(ARRAY(OUT, RAGGED, BLOCK)));
    CU_ASSERT(!IS_ACCEPTED(owner, ARRAY(IN, LIKE(0)), ARRAY(OUT, 2, LIKE(1))));
    owner.element = SIDL_KIND_LONG;
    CU_ASSERT(!IS_ACCEPTED(owner, NO_RESULT));
    owner = ARRAY(IN, RAGGED);
    owner.flags = 0;
    CU_ASSERT(!IS_ACCEPTED(owner, NO_RESULT));
}

TEST(a_described_tangent_follows_its_primal_and_nothing_is_like_it)
{
    struct sidl_param tangent = ARRAY(IN, RAGGED);
    tangent.flags |= SIDL_PARAM_TANGENT;
    CU_ASSERT(IS_ACCEPTED(ARRAY(IN, RAGGED), tangent, ARRAY(OUT, LIKE(0))));
    CU_ASSERT(!IS_ACCEPTED(ARRAY(IN, RAGGED), tangent, ARRAY(OUT, LIKE(1))));
    CU_ASSERT(!IS_ACCEPTED(ARRAY(IN, BLOCK), tangent, NO_RESULT));
}

TEST(a_chain_may_be_as_long_as_sidlc_allows)
{
    enum { MOST = 1000 };
    static struct sidl_param params[MOST + 2];
    static int64_t deals[MOST + 1];
    for (int count = MOST; count <= MOST + 1; count++) {
        for (int i = 0; i < count; i++) {
            deals[i] = i + 1 < count ? LIKE(i + 1) : RAGGED;
            params[i] = ARRAY(IN, WHOLE);
            params[i].layout = &deals[i];
        }
        params[count] = NO_RESULT;
        CU_ASSERT_EQUAL(is_accepted(params, (size_t)count + 1), count == MOST);
    }
}
