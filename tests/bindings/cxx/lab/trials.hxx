/* What the trials share. */
#ifndef TESTS_BINDINGS_CXX_LAB_TRIALS_HXX
#define TESTS_BINDINGS_CXX_LAB_TRIALS_HXX

#include <prmi.hxx>

#include "lab.hxx"
#include "lab_Bench_Impl.hxx"

/* Ends the program unless the condition holds. */
#define CHECK(...) check(static_cast<bool>(__VA_ARGS__), #__VA_ARGS__, __FILE__, __LINE__)
/* The same unless the statement throws that type, with those words in its what(). */
#define THROWS(Type, words, ...) CHECK(throws<Type>(words, [&] { __VA_ARGS__; }))

inline void check(bool holds, const char *condition, const char *file, int line)
{
    if (holds)
        return;
    std::fprintf(stderr, "%s:%d: this does not hold: %s\n", file, line, condition);
    std::_Exit(9);
}

template <class Type, class Statement> bool throws(const char *words, Statement statement)
{
    try {
        statement();
    } catch (const Type &thrown) {
        if (std::strstr(thrown.what(), words))
            return true;
        std::fprintf(stderr, "it threw %s\n", thrown.what());
    }
    return false;
}

inline int rank()
{
    int mine;
    MPI_Comm_rank(prmi::comm(), &mine);
    return mine;
}

/* local.cxx: all that one process can try. */
void try_locally();
/* remote.cxx: one trial of a client with two ranks. Gives its exit status. */
int try_remotely(const std::string &trial);

#endif
