// Each rank gives two elements. With LOCAL, the object is in this process.
#include <cstdio>
#include <prmi.hxx>

#include "scales_Pan.hxx"

int main() // NOLINT(bugprone-exception-escape): that ends the job, with the note
{
#ifdef LOCAL
    const auto pan = scales::Pan::_create();
#else
    const auto pan = scales::Pan::_connectNamed("pan");
#endif
    int rank;
    MPI_Comm_rank(prmi::comm(), &rank);
    const double u[] = {10, 20};
    const double moment = pan.moment(prmi::view(u, {2}, {2 * rank + 1}));
    std::printf("%s says %g\n", pan.language().c_str(), moment);
    prmi::finalize();
}
