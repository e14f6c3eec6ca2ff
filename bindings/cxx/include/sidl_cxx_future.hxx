/* What m_send gives. The header of each type with a nonblocking method includes this. */
#ifndef included_sidl_cxx_future_hxx
#define included_sidl_cxx_future_hxx

#include "sidl_cxx.hxx"
#include "sidl_rmi_Ticket.hxx"

namespace sidl::glue
{

/* All of a future that does not depend on the method's types. */
class pending_call
{
  public:
    pending_call() noexcept = default;
    /* Sends the in and inout arguments. */
    pending_call(const StubBase *self, const sidl_method &method, values arguments)
        : _target(*self), _method(&method)
    {
        void *object = self->_require(method.name);
        call_frame frame(method, arguments, SIDL_MODE_IN);
        _ticket._adopt(prmi_send(object, &method, frame.args(), &frame.thrown));
        check(frame.thrown);
        for (size_t i = 0; i < method.count; i++)
            if (method.params[i].flags & SIDL_PARAM_EXTENT)
                _extents.push_back(*static_cast<int32_t *>(frame.args()[i]));
    }
    pending_call(pending_call &&) noexcept = default;
    /* The old ticket must go before the old target, whose last release collects what has failed. */
    pending_call &operator=(pending_call &&other) noexcept
    {
        _ticket = std::move(other._ticket);
        _target = std::move(other._target);
        _method = other._method;
        _extents = std::move(other._extents);
        return *this;
    }

    /* Whether there is a call, and `get` has not taken it. */
    bool valid() const noexcept
    {
        return _ticket._not_nil();
    }
    /* Whether the call is over. */
    bool test() const
    {
        return ticket().test();
    }
    void wait() const
    {
        ticket().block();
    }
    /* For a sidl::rmi::TicketBook. */
    const rmi::Ticket &ticket() const
    {
        if (!valid())
            refuse("This future has no call: none was sent, or get has taken its results.");
        return _ticket;
    }

  protected:
    void receive(values arguments, const value &result)
    {
        rmi::Ticket::ior_t *sent = ticket()._get_ior();
        call_frame frame(*_method, arguments, SIDL_MODE_OUT);
        check(frame.thrown);
        const pending_call taken = std::move(*this);
        const int32_t *extent = taken._extents.data();
        for (size_t i = 0; i < taken._method->count; i++)
            if (taken._method->params[i].flags & SIDL_PARAM_EXTENT)
                *static_cast<int32_t *>(frame.args()[i]) = *extent++;
        prmi_receive(taken._target._get_object(), taken._method, sent, frame.args(), frame.places(),
                     &frame.thrown);
        frame.finish(result);
    }

  private:
    StubBase _target;
    rmi::Ticket _ticket;
    const sidl_method *_method = nullptr;
    std::vector<int32_t> _extents;
};

} // namespace sidl::glue

namespace sidl
{

/* A nonblocking call that is under way. The signature is that of `get`. It keeps its object, and can be
 * moved. To destroy it without `get` drops the ticket. */
template <class Result, class... Outs> class future<Result(Outs...)> : public glue::pending_call
{
  public:
    using pending_call::pending_call;

    /* Waits, and gives the result or throws, once. It takes the method's out and inout arguments. */
    Result get(Outs... outs)
    {
        if constexpr (std::is_void_v<Result>) {
            receive({outs...}, glue::value());
        } else {
            Result result{};
            receive({outs...}, result);
            return result;
        }
    }
};

} // namespace sidl

#endif
