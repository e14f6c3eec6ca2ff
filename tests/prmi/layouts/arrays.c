/* Makes arrays of doubles, and finds their elements by position. */
#include <inttypes.h>
#include <math.h>
#include <sys/param.h>

#include "tests/prmi/layouts/scene.h"

/* Every second element of a larger array, with the first dimension reversed. */
static struct sidl__array *new_strided(int32_t dims, const int32_t lengths[], const int32_t lower[])
{
    int32_t doubled[SIDL_MAX_ARRAY_DIMENSION], starts[SIDL_MAX_ARRAY_DIMENSION],
        steps[SIDL_MAX_ARRAY_DIMENSION];
    for (int32_t dim = 0; dim < dims; dim++) {
        doubled[dim] = 2 * lengths[dim];
        starts[dim] = dim == 0 ? doubled[dim] - 1 : 0;
        steps[dim] = dim == 0 ? -2 : 2;
    }
    struct sidl__array *whole = new_array(dims, doubled, NULL, ROWS);
    void *slice = sidl_double__array_slice((void *)whole, dims, lengths, starts, steps, lower);
    sidl__array_deleteRef(whole);
    REQUIRE(slice != NULL);
    return slice;
}

struct sidl__array *new_array(int32_t dims, const int32_t lengths[], const int32_t lower[],
                              enum storage storage)
{
    static const int32_t zeros[SIDL_MAX_ARRAY_DIMENSION];
    int32_t upper[SIDL_MAX_ARRAY_DIMENSION];
    bool is_empty = false;
    lower = lower ? lower : zeros;
    for (int32_t dim = 0; dim < dims; dim++) {
        upper[dim] = lower[dim] + lengths[dim] - 1;
        is_empty |= lengths[dim] == 0;
    }
    if (storage == STRIDED && !is_empty)
        return new_strided(dims, lengths, lower);
    struct sidl__array *array = storage == ROWS ? (void *)sidl_double__array_createRow(dims, lower, upper)
                                                : (void *)sidl_double__array_createCol(dims, lower, upper);
    REQUIRE(array != NULL);
    poison(array);
    return array;
}

struct sidl__array *new_vector(int64_t length)
{
    return new_array(1, &(int32_t){(int32_t)length}, NULL, COLUMNS);
}

int64_t count_of(const struct sidl__array *array)
{
    int64_t count = array != NULL;
    for (int32_t dim = 0; array && dim < array->d_dimen; dim++)
        count *= sidl__array_length(array, dim);
    return count;
}

double *at(const struct sidl__array *array, int64_t position)
{
    double *element = sidl_array_first(array);
    for (int32_t dim = 0; dim < array->d_dimen; dim++) {
        const int64_t length = array->d_upper[dim] - array->d_lower[dim] + 1;
        element += position % length * array->d_stride[dim];
        position /= length;
    }
    return element;
}

void poison(struct sidl__array *array)
{
    for (int64_t position = count_of(array); position-- > 0;)
        *at(array, position) = POISON;
}

void require_element(const struct sidl__array *array, int64_t position, double expected, double tolerance)
{
    const double actual = *at(array, position);
    const bool is_right =
        isnan(expected) ? isnan(actual) : fabs(actual - expected) <= tolerance * fmax(1, fabs(expected));
    if (!is_right)
        printf("%s: %s rank %d has %.17g at position %" PRId64 ", and should have %.17g\n", scene_name,
               is_caller ? "caller" : "callee", rank, actual, position, expected);
    REQUIRE(is_right);
}

struct sidl_long__array *longs(int32_t count, const int64_t values[])
{
    struct sidl_long__array *array = sidl_long__array_createCol(1, &(int32_t){0}, &(int32_t){count - 1});
    for (int32_t i = 0; i < count; i++)
        sidlArrayElem1(array, i) = values[i];
    return array;
}

struct range block_of(int64_t length, int its_rank, int ranks)
{
    const int64_t block = (length + ranks - 1) / ranks;
    return (struct range){MIN(block * its_rank, length), MIN(block * (its_rank + 1), length)};
}

uint64_t mixed(uint64_t seed, int64_t index)
{
    struct random random = {seed};
    random.state = random_next(&random) + (uint64_t)index;
    return random_next(&random);
}
