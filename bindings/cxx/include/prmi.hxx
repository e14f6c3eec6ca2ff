/* <prmi.h> for C++. Each function is its namesake there, less the prefix, and throws where that one raises.
 * It is collective over the calling cohort unless it is marked local. */
#ifndef included_prmi_hxx
#define included_prmi_hxx

/* MPI's own C++ classes were removed from its standard, and would need another library. */
#ifndef MPICH_SKIP_MPICXX
#define MPICH_SKIP_MPICXX 1
#endif
#ifndef OMPI_SKIP_MPICXX
#define OMPI_SKIP_MPICXX 1
#endif

#include "prmi.h"
#include "prmi_group.hxx"
#include "prmi_view.hxx"
#include "sidl_cxx.hxx"

/* The types that these functions take, and the exceptions that calls can meet. */
#include "sidl_CastException.hxx"
#include "sidl_LangSpecificException.hxx"
#include "sidl_MemAllocException.hxx"
#include "sidl_NotImplementedException.hxx"
#include "sidl_PostViolation.hxx"
#include "sidl_prmi.hxx"
#include "sidl_rmi_BindException.hxx"
#include "sidl_rmi_ConnectException.hxx"
#include "sidl_rmi_NoRouteToHostException.hxx"
#include "sidl_rmi_ObjectDoesNotExistException.hxx"
#include "sidl_rmi_ProtocolException.hxx"
#include "sidl_rmi_TimeOutException.hxx"

namespace prmi
{

/* Starting and ending. All of it is optional. */

inline void init(MPI_Comm cohort)
{
    sidl::glue::checked(prmi_init, cohort);
}
inline void init_f(MPI_Fint cohort)
{
    sidl::glue::checked(prmi_init_f, cohort);
}
inline void init_context(const sidl::prmi::ParallelContext &context)
{
    sidl::glue::checked(prmi_init_context, context._get_ior());
}
/* Handles may outlive it. */
inline void finalize()
{
    sidl::glue::checked(prmi_finalize);
}
/* Local once started. */
inline MPI_Comm comm() noexcept
{
    return prmi_comm();
}
inline MPI_Fint comm_f() noexcept
{
    return prmi_comm_f();
}

/* Serving */

inline void publish(const sidl::StubBase &object, const std::string &name)
{
    sidl::glue::checked(prmi_publish, object._require("prmi::publish"), name.c_str());
}
inline void unpublish(const std::string &name)
{
    sidl::glue::checked(prmi_unpublish, name.c_str());
}
inline void serve()
{
    sidl::glue::checked(prmi_serve);
}
inline void serve_clients(int n)
{
    sidl::glue::checked(prmi_serve_clients, n);
}
inline void serve_calls(const sidl::StubBase &object, int n)
{
    sidl::glue::checked(prmi_serve_calls, object._require("prmi::serve_calls"), n);
}
inline void serve_method(const sidl::StubBase &object, const std::string &method, int n)
{
    sidl::glue::checked(prmi_serve_method, object._require("prmi::serve_method"), method.c_str(), n);
}
inline int poll()
{
    return sidl::glue::checked(prmi_poll);
}
inline void serve_in_background()
{
    sidl::glue::checked(prmi_serve_in_background);
}
/* These three are local. */
inline bool take_stop() noexcept
{
    return prmi_take_stop();
}
inline void stop() noexcept
{
    prmi_stop();
}
inline void interrupt() noexcept
{
    prmi_interrupt();
}

/* Proxies */

inline void flush(const sidl::StubBase &proxy)
{
    sidl::glue::checked(prmi_flush, proxy._require("prmi::flush"));
}
/* These two are local. */
inline void set_timeout(const sidl::StubBase &proxy, double seconds)
{
    prmi_set_timeout(proxy._require("prmi::set_timeout"), seconds);
}
inline int peer_size(const sidl::StubBase &proxy)
{
    return prmi_peer_size(proxy._require("prmi::peer_size"));
}

/* Layouts */

/* A nil part brings the default back. */
inline void set_part(const sidl::StubBase &proxy_or_object, const std::string &arg,
                     const sidl::prmi::ParallelArrayPart &part)
{
    sidl::glue::checked(prmi_set_part, proxy_or_object._require("prmi::set_part"), arg.c_str(),
                        part._get_ior());
}
/* Local. An out argument can be given a view itself; this is the way for a result. */
inline void receive_into(const sidl::StubBase &proxy, const std::string &arg, const sidl::basearray &array)
{
    sidl::glue::checked(prmi_receive_into, proxy._require("prmi::receive_into"), arg.c_str(),
                        array._get_baseior());
}
template <class T>
void receive_into(const sidl::StubBase &, const std::string &, const sidl::array<const T> &) = delete;
/* Local, inside a method. */
inline sidl::prmi::ParallelArrayPart get_part(const std::string &arg)
{
    return sidl::prmi::ParallelArrayPart(sidl::glue::checked(prmi_get_part, arg.c_str()));
}
/* Local, inside a method. T is the argument's element type. */
template <class T>
sidl::array<T> new_array(const std::string &arg, const sidl::indices &lower, const sidl::indices &upper)
{
    sidl::array<T> made(
        sidl::basearray(sidl::glue::checked(prmi_new_array, arg.c_str(), lower.data(), upper.data())));
    if (made._is_nil())
        sidl::glue::refuse("prmi::new_array: '%s' has elements of another type.", arg.c_str());
    if (lower.size() != made.dimen() || upper.size() != made.dimen())
        sidl::glue::refuse(
            "prmi::new_array: '%s' has %d dimensions, but was given %d lower bounds and %d upper ones.",
            arg.c_str(), made.dimen(), lower.size(), upper.size());
    return made;
}

/* Exceptions of several ranks. Both are local. */

inline int cause_count(const sidl::BaseException &thrown)
{
    return prmi_cause_count(static_cast<sidl_BaseInterface>(thrown._require("prmi::cause_count")));
}
/* Nil if there is no i-th. sidl::babel_cast gives its own type. */
inline sidl::BaseException cause(const sidl::BaseException &thrown, int i, int *rank = nullptr)
{
    void *borrowed = prmi_cause(static_cast<sidl_BaseInterface>(thrown._require("prmi::cause")), i, rank);
    return sidl::BaseException(static_cast<sidl::BaseException::ior_t *>(sidl_retain(borrowed)));
}

} // namespace prmi

#endif
