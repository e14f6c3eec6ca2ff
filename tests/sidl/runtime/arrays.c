/* The array interface. */
#include <sidl_dynamic.h>
#include <string.h>

#include "tests/sidl/runtime/diary.h"
#include "tests/support/random.h"
#include "tests/support/runner.h"
#include "zoo.h"

#define LIST(...) ((int32_t[]){__VA_ARGS__})

TEST(null_and_bad_indices_give_zeros_and_change_nothing)
{
    struct sidl_int__array *a = sidl_int__array_create1dInit(2, LIST(5, 6));
    CU_ASSERT(sidl_int__array_dimen(NULL) == 0 && sidl_int__array_lower(NULL, 0) == 0 &&
              sidl_int__array_upper(a, 1) == -1);
    CU_ASSERT(sidl_int__array_length(a, -1) == 0 && sidl_int__array_stride(NULL, 0) == -1 &&
              !sidl_int__array_first(NULL) && sidl__array_type(NULL) == 0);
    CU_ASSERT(!sidl_int__array_isRowOrder(NULL) && sidl_int__array_isRowOrder(a) &&
              sidl_int__array_isColumnOrder(a) && !sidl_int__array_smartCopy(NULL));
    sidl_int__array_set1(a, 2, 9);
    sidl_int__array_set2(a, 0, 0, 9);
    sidl_int__array_set1(NULL, 0, 9);
    CU_ASSERT(sidl_int__array_get1(a, 0) == 5 && sidl_int__array_get1(a, 2) == 0 &&
              sidl_int__array_get2(a, 0, 0) == 0 && sidl_int__array_get1(NULL, 0) == 0);
    sidl_int__array_set7(a, 1, 9, 9, 9, 9, 9, 9, 7);
    CU_ASSERT(sidl_int__array_get7(a, 1, 3, 3, 3, 3, 3, 3) == 7 && sidl_int__array_get(a, LIST(1)) == 7);
    CU_ASSERT(sidl_int__array_cast(sidl_array_cast(a)) == a && !sidl_long__array_cast(sidl_array_cast(a)) &&
              a->d_metadata.d_refcount == 1);
    sidl_int__array_deleteRef(a);
    sidl_int__array_deleteRef(NULL);
}

TEST(borrowed_arrays_are_copied_to_be_kept)
{
    double memory[6] = {0, 1, 2, 3, 4, 5};
    struct sidl_double__array *a = sidl_double__array_borrow(memory, 2, LIST(1, 1), LIST(2, 3), LIST(1, 2)),
                              *kept = sidl_double__array_smartCopy(a), storage;
    CU_ASSERT(kept != a && sidl_double__array_isColumnOrder(kept) && sidlArrayElem2(kept, 2, 3) == 5 &&
              sidlArrayAddr2(a, 2, 2) == memory + 3);
    CU_ASSERT(sidl_double__array_smartCopy(kept) == kept &&
              sidl_double__array_ensure(kept, 2, sidl_general_order) == kept &&
              kept->d_metadata.d_refcount == 3);
    CU_ASSERT(!sidl_double__array_ensure(kept, 1, sidl_general_order) && RarrayElem2(memory, 1, 2, 2) == 5);
    for (int i = 0; i < 3; i++)
        sidl_double__array_deleteRef(kept);
    sidl_double__array_deleteRef(a);
    int32_t lower[2] = {9, 9}, upper[2] = {2, 1}, stride[2];
    sidl_double__array_init(memory, &storage, 2, lower, upper, stride);
    CU_ASSERT(lower[0] == 0 && stride[1] == 3 && storage.d_metadata.d_upper == upper &&
              sidl_double__array_get2(&storage, 2, 1) == 5);
}

TEST(elements_that_are_strings_objects_or_enums_are_owned_rightly)
{
    sidl_BaseInterface ex;
    struct sidl_string__array *words = sidl_string__array_create1d(2),
                              *more = sidl_string__array_createCol(1, LIST(1), LIST(2));
    sidl_string__array_set1(words, 1, "old");
    sidl_string__array_set1(words, 1, "new");
    sidl_string__array_set1(more, 1, "lost");
    sidl_string__array_copy(words, more);
    CU_ASSERT(!sidl_string__array_get1(words, 0) && text_is(sidl_string__array_get1(more, 1), "new") &&
              !sidl_string__array_get1(more, 2));
    sidl_string__array_deleteRef(words);
    sidl_string__array_deleteRef(more);

    zoo_Dog dog = zoo_Dog__create(&ex);
    struct zoo_Dog__array *dogs = zoo_Dog__array_create2dRow(1, 2);
    zoo_Dog__array_set2(dogs, 0, 1, dog);
    zoo_Dog_deleteRef(dog, &ex);
    CU_ASSERT(zoo_Dog__array_get2(dogs, 0, 1) == dog &&
              sidl__array_type(sidl_array_cast(dogs)) == sidl_interface_array);
    zoo_Dog__array_deleteRef(dogs);
    CU_ASSERT(zoo_Animal_count(&ex) == 1);
    zoo_Dog_deleteRef(dog, &ex);
    CU_ASSERT(zoo_Animal_count(&ex) == 0);

    struct zoo_Diet__array *diets = zoo_Diet__array_create1dInit(1, (int64_t[]){10});
    CU_ASSERT(zoo_Diet__array_get1(diets, 0) == zoo_Diet_plants &&
              sidl__array_type(sidl_array_cast(diets)) == sidl_long_array);
    zoo_Diet__array_deleteRef(diets);
}

static struct sidl_int__array *draw_cube(struct random *random)
{
    int32_t lower[3], upper[3];
    for (int dim = 0; dim < 3; dim++)
        upper[dim] =
            (lower[dim] = (int32_t)random_between(random, -2, 2)) + (int32_t)random_between(random, 0, 5);
    return (random_one_in(random, 2) ? sidl_int__array_createRow : sidl_int__array_createCol)(3, lower,
                                                                                              upper);
}

#define FOR_CUBE(i, j, k)                                                                                    \
    for (int32_t n = 0, i, j, k; (i) = n / 100 - 2, (j) = n / 10 % 10 - 2, (k) = n % 10 - 2, n < 1000; n++)

TEST(copies_and_slices_agree_with_element_by_element)
{
    struct random random = random_start();
    for (int round = 0; round < 300; round++) {
        struct sidl_int__array *a = draw_cube(&random), *b = draw_cube(&random);
        FOR_CUBE (i, j, k) {
            sidl_int__array_set3(a, i, j, k, n + 1);
            sidl_int__array_set3(b, i, j, k, -1);
        }
        sidl_int__array_copy(a, b);
        struct sidl_int__array *rows = sidl_int__array_ensure(a, 3, sidl_row_major_order);
        bool is_right = sidl_int__array_isRowOrder(rows);
        FOR_CUBE (i, j, k) {
            const int32_t from = sidl_int__array_get3(a, i, j, k), to = sidl_int__array_get3(b, i, j, k);
            is_right &= (to == 0 || to == (from ? from : -1)) && sidl_int__array_get3(rows, i, j, k) == from;
        }
        const int32_t start[] = {sidlUpper(a, 0), sidlLower(a, 1), sidlLower(a, 2)},
                      counts[] = {sidlLength(a, 0), 0, (sidlLength(a, 2) + 1) / 2};
        struct sidl_int__array *slice =
            sidl_int__array_slice(a, 2, counts, start, LIST(-1, 1, 2), LIST(1, 1));
        is_right &= !sidl_int__array_slice(a, 3, counts, start, NULL, NULL) &&
                    !sidl_int__array_slice(a, 2, LIST(7, 0, 1), NULL, NULL, NULL);
        sidl_int__array_deleteRef(a);
        for (int32_t i = 0; i < counts[0]; i++)
            for (int32_t k = 0; k < counts[2]; k++)
                is_right &= sidl_int__array_get2(slice, i + 1, k + 1) ==
                            sidl_int__array_get3(rows, start[0] - i, start[1], start[2] + 2 * k);
        CU_ASSERT(is_right);
        sidl_int__array_deleteRef(slice);
        sidl_int__array_deleteRef(rows);
        sidl_int__array_deleteRef(b);
    }
}

static void count_release(void *count)
{
    ++*(int *)count;
}

TEST(a_wrapped_array_keeps_its_owner_until_its_last_view_is_gone)
{
    double memory[6] = {0, 1, 2, 3, 4, 5};
    int releases = 0;
    struct sidl_double__array *a = (void *)sidl_array_wrap(sidl_double_array, memory + 4, 2, LIST(1, 1),
                                                           LIST(3, 2), LIST(-2, 1), &releases, count_release);
    struct sidl_double__array *row = sidl_double__array_slice(a, 1, LIST(0, 2), LIST(3, 1), NULL, LIST(0));
    CU_ASSERT(sidlArrayElem2(a, 2, 2) == 3 && sidlArrayAddr1(row, 1) == memory + 1);
    CU_ASSERT(sidl_double__array_smartCopy(a) == a);
    sidl_double__array_deleteRef(a);
    sidl_double__array_deleteRef(a);
    CU_ASSERT(releases == 0);
    sidl_double__array_deleteRef(row);
    CU_ASSERT(releases == 1);
    CU_ASSERT(
        !sidl_array_wrap(sidl_double_array, memory, 1, LIST(2), LIST(0), LIST(1), &releases, count_release));
    CU_ASSERT(releases == 1);
}

TEST(a_wrapped_array_leaves_its_strings_to_their_owner)
{
    const char *words[] = {"not", "from malloc"};
    int releases = 0;
    sidl__array_deleteRef(sidl_array_wrap(sidl_string_array, (void *)words, 1, LIST(0), LIST(1), LIST(1),
                                          &releases, count_release));
    CU_ASSERT(releases == 1 && strcmp(words[1], "from malloc") == 0);
}

TEST(an_alias_holds_the_same_elements_under_other_bounds)
{
    for (int32_t type = sidl_bool_array; type <= sidl_interface_array; type++) {
        for (int32_t length = 0; length <= 2; length += 2) {
            struct sidl__array *a = sidl_array_create(type, 2, LIST(1, 0), LIST(3, length - 1),
                                                      sidl_row_major_order),
                               *same = sidl_array_alias(a, NULL),
                               *moved = sidl_array_alias(same, LIST(-5, 7));
            void *first = sidl_array_first(a);
            CU_ASSERT(same != a && sidl__array_lower(same, 0) == 1 &&
                      sidl__array_upper(same, 1) == length - 1);
            CU_ASSERT(a->d_refcount == 2 && !sidl_array_alias(a, LIST(INT32_MAX - 1, 0)));
            sidl__array_deleteRef(a);
            sidl__array_deleteRef(same);
            CU_ASSERT(sidl_array_first(moved) == first && sidl__array_type(moved) == type &&
                      sidl__array_isRowOrder(moved));
            CU_ASSERT(sidl__array_upper(moved, 0) == -3 && sidl__array_upper(moved, 1) == 6 + length);
            sidl__array_deleteRef(moved);
        }
    }
    CU_ASSERT(!sidl_array_alias(NULL, NULL));
}

TEST(a_copy_reads_repeated_and_reversed_elements)
{
    int32_t memory[] = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12};
    for (int32_t down = -3; down <= 3; down++) {
        for (int32_t across = -1; across <= 1; across++) {
            struct sidl_int__array *from = sidl_int__array_borrow(memory + 6, 2, LIST(0, 0), LIST(1, 2),
                                                                  LIST(down, across)),
                                   *to = across ? sidl_int__array_create2dRow(2, 3)
                                                : sidl_int__array_create2dCol(2, 3);
            CU_ASSERT(sidl_array_copy(sidl_array_cast(from), sidl_array_cast(to)));
            for (int32_t i = 0; i < 6; i++)
                CU_ASSERT(sidlArrayElem2(to, i / 3, i % 3) == 6 + i / 3 * down + i % 3 * across);
            sidl_int__array_deleteRef(from);
            sidl_int__array_deleteRef(to);
        }
    }
}
