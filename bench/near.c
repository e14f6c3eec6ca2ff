/* near WORK: a call on a local object, through its class and through an interface, beside a call of the same
 * function through a pointer. */
#include "bench/measure.h"
#include "near_Counter.h"
#include "near_Counter_Impl.h"
#include "near_Counting.h"

enum { ROUNDS = 21, CALLS = 10000000 };

/* Kept from the optimiser's sight, as it would be in a library. */
__attribute__((noinline)) int64_t impl_near_Counter_next(SIDL_UNUSED near_Counter self, int64_t value,
                                                         sidl_BaseInterface *_ex)
{
    *_ex = NULL;
    return value + 1;
}

static __typeof__(&impl_near_Counter_next) volatile pointer = impl_near_Counter_next;

/* Loops this short run at speeds that depend on their place in memory, so all three are aligned alike. */
#define DEFINE_LOOP(name, function, type)                                                                    \
    __attribute__((noinline, aligned(64))) static double name(void *object)                                  \
    {                                                                                                        \
        sidl_BaseInterface ex = NULL;                                                                        \
        int64_t value = 0;                                                                                   \
        const double start = now();                                                                          \
        for (int i = 0; i < CALLS; i++)                                                                      \
            value = function((type)object, value, &ex);                                                      \
        const double seconds = now() - start;                                                                \
        require(value == CALLS && !ex, "the count is wrong");                                                \
        return seconds / CALLS;                                                                              \
    }

DEFINE_LOOP(by_pointer, pointer, near_Counter)
DEFINE_LOOP(by_class, near_Counter_next, near_Counter)
DEFINE_LOOP(by_interface, near_Counting_next, near_Counting)

int main(int argc, char **argv)
{
    sidl_BaseInterface ex;
    require(argc == 2, "usage: near WORK");
    near_Counter counter = near_Counter__create(&ex);
    require(!ex, "cannot create the object");
    for (int round = 0; round < ROUNDS; round++) {
        print_sample(argv[1], "pointer", by_pointer(counter));
        print_sample(argv[1], "class", by_class(counter));
        print_sample(argv[1], "interface", by_interface(counter));
    }
    near_Counter_deleteRef(counter, &ex);
    return 0;
}
