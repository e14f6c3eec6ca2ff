/* What the skeletons and descriptors of collective methods tell the libraries, in one process. */
#include <pthread.h>
#include <string.h>

#include "farm.h"
#include "farm_Barn_Impl.h"
#include "farm_Field_Impl.h"
#include "farm_Terrace_Impl.h"
#include "sidl/runtime/object/activation.h"
#include "sidl/runtime/object/object.h"
#include "sidl_Exception.h"
#include "tests/support/runner.h"

#define EX sidl_BaseInterface *_ex

static sidl_BaseInterface ex;
static struct sidl_activation seen, seen_outside;
static int releases;

static void count_release(void *notes)
{
    ++*(int *)notes;
}

static void *look_from_another_thread(SIDL_UNUSED void *unused)
{
    return sidl_activation_current();
}

static void look(void)
{
    struct sidl_activation *activation = sidl_activation_current();
    seen = activation ? *activation : (struct sidl_activation){0};
    seen_outside = seen.outer ? *seen.outer : (struct sidl_activation){0};
    if (!activation)
        return;
    activation->notes = &releases;
    activation->release_notes = count_release;
    pthread_t thread;
    void *theirs = activation;
    CU_ASSERT(!pthread_create(&thread, NULL, look_from_another_thread, NULL) &&
              !pthread_join(thread, &theirs) && !theirs);
}

void impl_farm_Field_sow(SIDL_UNUSED farm_Field self, SIDL_UNUSED struct sidl_int__array *seeds,
                         SIDL_UNUSED EX)
{
    look();
}

void impl_farm_Terrace_sow(farm_Terrace self, struct sidl_int__array *seeds, EX)
{
    const struct sidl_activation *own = sidl_activation_current();
    farm_Terrace__super_sow(self, seeds, _ex);
    CU_ASSERT(sidl_activation_current() == own);
}

struct sidl_int__array *impl_farm_Field_reap(SIDL_UNUSED farm_Field self, EX)
{
    look();
    SIDL_THROW(*_ex, sidl_SIDLException, "hail");
EXIT:
    return NULL;
}

void impl_farm_Field_rest(SIDL_UNUSED farm_Field self, SIDL_UNUSED EX)
{
    look();
}

double impl_farm_Field_weigh(SIDL_UNUSED farm_Field self, double *x, int32_t *status, SIDL_UNUSED EX)
{
    *status = 0;
    return *x;
}

double impl_farm_Field_weigh_tl(farm_Field self, double *x, int32_t *status, double *x_tl, double *_retval_tl,
                                EX)
{
    *_retval_tl = *x_tl;
    return impl_farm_Field_weigh(self, x, status, _ex);
}

int32_t impl_farm_Barn_count(SIDL_UNUSED farm_Barn self, char **name, SIDL_UNUSED EX)
{
    *name = NULL;
    return 0;
}

TEST(a_method_with_parallel_arrays_runs_under_its_own_declaration)
{
    farm_Field field = farm_Field__create(&ex);
    farm_Crop_sow((farm_Crop)field, NULL, &ex);
    CU_ASSERT(seen.method == sidl_type_method(&farm_Field__type, "sow") && seen.self == field);
    CU_ASSERT(!seen.outer && !seen.notes && !seen.release_notes);
    CU_ASSERT(releases == 1 && !sidl_activation_current());
    farm_Field_rest(field, &ex);
    CU_ASSERT(!seen.method);
    farm_Field_deleteRef(field, &ex);
}

TEST(activations_nest_and_end_with_an_exception_too)
{
    farm_Terrace terrace = farm_Terrace__create(&ex);
    farm_Terrace_sow(terrace, NULL, &ex);
    CU_ASSERT(seen.method == sidl_type_method(&farm_Field__type, "sow") &&
              seen_outside.method == sidl_type_method(&farm_Terrace__type, "sow"));
    CU_ASSERT(!farm_Terrace_reap(terrace, &ex) && ex);
    SIDL_CLEAR(ex);
    CU_ASSERT(seen.method == sidl_type_method(&farm_Field__type, "reap") && seen.self == terrace);
    CU_ASSERT(releases == 2 && !sidl_activation_current());
    farm_Terrace_deleteRef(terrace, &ex);
}

/* The pattern has an F for each argument, and then the result, that has reduce[first]. */
static bool has_firsts(const struct sidl_type *type, const char *name, const char *pattern)
{
    const struct sidl_method *method = sidl_type_method(type, name);
    bool fits = strlen(pattern) == method->count + 1U;
    for (size_t i = 0; fits && pattern[i]; i++)
        fits =
            !method->params[i].reduce && !(method->params[i].flags & SIDL_PARAM_FIRST) == (pattern[i] != 'F');
    return fits;
}

TEST(reduce_first_is_a_flag_of_the_implemented_declaration_and_no_part_of_the_signature)
{
    CU_ASSERT(has_firsts(&farm_Crop__type, "weigh", "---") &&
              has_firsts(&farm_Terrace__type, "weigh", "-FF"));
    CU_ASSERT(has_firsts(&farm_Crop__type, "weigh_tl", "-----") &&
              has_firsts(&farm_Field__type, "weigh_tl", "-F-FF"));
    CU_ASSERT(has_firsts(&farm_Plain__type, "count", "--") && has_firsts(&farm_Barn__type, "count", "-F"));
    CU_ASSERT_STRING_EQUAL(sidl_type_method(&farm_Crop__type, "weigh")->signature,
                           sidl_type_method(&farm_Field__type, "weigh")->signature);
}
