/* Reads the attributes `ranks` and `grid`. */
#include "prmi/target/ranks.h"

#include <stdlib.h>

#include "prmi/cohort/fault.h"
#include "sidl/runtime/object/object.h"
#include "sidl_dynamic.h"

const char *prmi_type_grid(const struct sidl_type *type)
{
    const struct sidl_type *each;
    for (size_t i = 0; (each = sidl_type_lineage(type, i)); i++)
        if (each->grid)
            return each->grid;
    return NULL;
}

static int64_t power(int64_t base, int64_t exponent)
{
    int64_t result = 1;
    for (; exponent > 0 && base > 1 && result <= INT32_MAX; exponent--)
        result *= base;
    return result;
}

/* sidlc has checked the form: "*", "n", "n^2", "4", "2..64", "2*n" or "2^n". */
static bool allows(const char *ranks, int64_t size)
{
    const bool is_of_n = *ranks == 'n';
    if (*ranks == '*' || (is_of_n && !ranks[1]))
        return true;
    char *rest;
    const int64_t number = strtol(is_of_n ? ranks + strlen("n^") : ranks, &rest, 10);
    if (*rest == '.')
        return size >= number && size <= strtol(rest + strlen(".."), NULL, 10);
    if (*rest == '*')
        return size % number == 0;
    if (!is_of_n && *rest != '^')
        return size == number;
    int64_t n = is_of_n;
    while ((is_of_n ? power(n, number) : power(number, n)) < size)
        n++;
    return (is_of_n ? power(n, number) : power(number, n)) == size;
}

static bool grid_fits(const char *grid, int64_t size)
{
    for (const char *at = grid; at; at = strchr(at, ',') ? strchr(at, ',') + 1 : NULL) {
        const int64_t ranks = *at == '*' ? 1 : strtol(at, NULL, 10);
        if (size % ranks != 0)
            return false;
        size /= ranks;
    }
    return size == 1 || strchr(grid, '*');
}

bool prmi_type_check_ranks(const struct sidl_type *type, int32_t size, sidl_BaseInterface *ex)
{
    const struct sidl_type *each;
    for (size_t i = 0; (each = sidl_type_lineage(type, i)); i++)
        if (each->ranks && !allows(each->ranks, size))
            sidl_raise(ex, PRMI_RANK_EXCEPTION, "a %s cannot live on %d ranks: %s allows ranks=\"%s\".",
                       type->name, size, each->name, each->ranks);
    if (prmi_type_grid(type) && !grid_fits(prmi_type_grid(type), size))
        sidl_raise(ex, PRMI_RANK_EXCEPTION, "a %s cannot live on %d ranks: they do not fill its grid=\"%s\".",
                   type->name, size, prmi_type_grid(type));
    return !*ex;
}
