/* What the names of names.sidl are in C++. It only has to compile. */
#include <prmi.hxx>

#include "gamma.hxx"
#include "std.hxx"

using namespace gamma_;

template <class Member, class Class> constexpr bool is(Member Class::*)
{
    return true;
}

static_assert(static_cast<int>(Status::EOF_) == 0 && static_cast<int>(Status::delete_) == 3);
static_assert(Status::NULL_ != Status::EINVAL_ && Status::INFINITY_ != Status::MPI_SUM_);
static_assert(is<int32_t>(&Fields::errno_) && is<int32_t>(&Fields::Fields) &&
              is<Status>(&Fields::namespace_));
static_assert(is<int32_t() const>(&Keywords::what) && is<int32_t() const>(&Failure::what_));
static_assert(std::is_base_of_v<std::exception, Fault> && !std::is_base_of_v<std::exception, Left>);

void use(const std_::vector &vector, const operator_::gamma &inner, const operator_::std_ &other,
         const Heir &heir)
{
    Fields fields;
    std::string text = vector.size("", 0) + other.sidl({"a", "b"});
    inner.twin(fields);
    Keywords::new_(0, text, fields);
    heir.delete_send(1, 2, 3).get(fields.errno_);
    heir.offsetof_();
    heir.Keywords_();
    heir.both();
    heir.both(1);
    heir.isType("a");
    heir.isType("a", "b");
    heir.deleteRefLater(1);
    const Middle middle = heir;
    middle.both();
}

/* An overload that could be confused with another has only its long name. */
void use(const Overloads &overloads, int32_t key, std::string text)
{
    static_assert(std::is_same_v<decltype(overloads.get(key)), int32_t>);
    overloads.getOut(key);
    overloads.get("text");
    overloads.put(std::vector{1.5});
    overloads.take(std::vector{1});
    overloads.takeAny(std::vector{1.5});
    overloads.put(std::vector{1, 2});
    Overloads::put();
    overloads.sumLongs({1, 2});
    static_assert(std::is_same_v<decltype(overloads.set(1, "literal")), std::string>);
    static_assert(std::is_same_v<decltype(overloads.set_send(1, "literal").get()), std::string>);
    static_assert(std::is_same_v<decltype(overloads.set(1, true)), bool>);
    overloads.ask(1, key);
    overloads.ask(1, text);
    overloads.askText_send(1).get(text);
}

const char *use(const Puzzle &puzzle, const Answered &answered)
{
    answered.Right();
    return puzzle.what();
}
