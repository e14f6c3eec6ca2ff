/* Objects, exceptions, structs and strings in one process. */
#include <pthread.h>
#include <sidlOps.h>
#include <sidl_String.h>
#include <string.h>

#include "sidl.h"
#include "sidl_Exception.h"
#include "sidl_rmi.h"
#include "tests/sidl/runtime/diary.h"
#include "tests/support/runner.h"
#include "zoo.h"
#include "zoo_Dog_Impl.h"

static sidl_BaseInterface ex;

TEST(constructors_run_from_the_base_and_destructors_towards_it)
{
    ex = (sidl_BaseInterface)&ex;
    zoo_Dog dog = zoo_Dog__create(&ex);
    CU_ASSERT(!ex && diary_is("load +animal +dog") && zoo_Dog_count(&ex) == 1);
    zoo_Dog_addRef(dog, &ex);
    zoo_Dog_deleteRef(dog, &ex);
    CU_ASSERT(diary_is("") && !zoo_Dog__get_data(dog) && !zoo_Dog__get_data(NULL));
    zoo_Dog_deleteRef(dog, &ex);
    CU_ASSERT(diary_is("-dog -animal") && zoo_Animal_count(&ex) == 0);
}

TEST(a_static_call_loads_the_class_once)
{
    CU_ASSERT(zoo_Animal_count(&ex) == 0 && !ex && zoo_Animal_count(&ex) == 0 && diary_is("load"));
}

TEST(wrapping_runs_the_second_constructor)
{
    zoo_Dog dog = zoo_Dog__wrapObj(&ex, &ex), plain = zoo_Dog__wrapObj(NULL, &ex);
    CU_ASSERT(diary_is("load +animal wrapped +animal +dog"));
    zoo_Dog_deleteRef(dog, &ex);
    zoo_Dog_deleteRef(plain, &ex);
}

TEST(a_constructor_that_throws_gives_no_object)
{
    CU_ASSERT(!zoo_Fragile__create(&ex) && SIDL_CATCH(ex, "zoo.Escape"));
    SIDL_CLEAR(ex);
    CU_ASSERT(zoo_Animal_count(&ex) == 0);
}

TEST(every_handle_is_one_address_and_a_cast_is_a_new_reference)
{
    zoo_Dog dog = zoo_Dog__create(&ex);
    zoo_Named named = zoo_Named__cast(dog, &ex);
    CU_ASSERT((void *)named == dog && text_is(zoo_Named_name(named, &ex), "dog") &&
              text_is(zoo_Dog_describe(dog, &ex), "dog"));
    CU_ASSERT(!zoo_Tee__cast(dog, &ex) && !ex && !zoo_Dog__cast(NULL, &ex) &&
              !zoo_Dog__cast2(dog, "zoo.Sink", &ex));
    CU_ASSERT(zoo_Dog_isSame(dog, (sidl_BaseInterface)named, &ex) && !zoo_Dog_isSame(dog, NULL, &ex));
    CU_ASSERT(zoo_Named_isType(named, "zoo.Animal", &ex) && zoo_Named_isType(named, "sidl.BaseClass", &ex) &&
              !zoo_Named_isType(named, "zoo.Tee", &ex));
    CU_ASSERT(zoo_Dog__isLocal(dog, &ex) && !zoo_Dog__isRemote(dog, &ex));
    sidl_ClassInfo info = zoo_Named_getClassInfo(named, &ex);
    CU_ASSERT(text_is(sidl_ClassInfo_getName(info, &ex), "zoo.Dog") &&
              text_is(sidl_ClassInfo_getVersion(info, &ex), "2.1"));
    CU_ASSERT(text_is(sidl_ClassInfo_getIORVersion(info, &ex), "2.0"));
    sidl_ClassInfo_deleteRef(info, &ex);
    zoo_Dog_deleteRef(dog, &ex);
    CU_ASSERT(zoo_Animal_count(&ex) == 1);
    zoo_Named_deleteRef(named, &ex);
    CU_ASSERT(zoo_Animal_count(&ex) == 0);
}

TEST(from_clauses_send_each_interface_to_its_method)
{
    zoo_Tee tee = zoo_Tee__create(&ex);
    CU_ASSERT(zoo_Sink_put((zoo_Sink)tee, 7, &ex) == 7 && zoo_Both_put((zoo_Both)tee, 8, &ex) == 8 &&
              zoo_Log_put((zoo_Log)tee, "abc", &ex) == 3);
    zoo_Tee_deleteRef(tee, &ex);
}

static void *count_up_and_down(void *dog)
{
    sidl_BaseInterface thrown;
    for (int i = 0; i < 100000; i++) {
        zoo_Dog_addRef(dog, &thrown);
        zoo_Dog_deleteRef(dog, &thrown);
    }
    return NULL;
}

TEST(the_count_is_thread_safe)
{
    zoo_Dog dog = zoo_Dog__create(&ex);
    pthread_t thread;
    pthread_create(&thread, NULL, count_up_and_down, dog);
    count_up_and_down(dog);
    pthread_join(thread, NULL);
    CU_ASSERT(zoo_Animal_count(&ex) == 1);
    zoo_Dog_deleteRef(dog, &ex);
    CU_ASSERT(zoo_Animal_count(&ex) == 0);
}

TEST(tickets_and_books_work_on_a_local_object)
{
    zoo_Dog dog = zoo_Dog__create(&ex);
    sidl_rmi_Ticket good = zoo_Dog_fetch_send(dog, 1, 2.5, &ex), bad = zoo_Dog_fetch_send(dog, -1, 0, &ex),
                    ready = NULL;
    CU_ASSERT_FATAL(!ex && sidl_rmi_Ticket_test(good, &ex));
    sidl_rmi_TicketBook book = sidl_rmi_Ticket_createEmptyTicketBook(good, &ex);
    sidl_rmi_TicketBook_insertWithID(book, good, 42, &ex);
    CU_ASSERT(!sidl_rmi_TicketBook_isEmpty(book, &ex) &&
              sidl_rmi_TicketBook_removeReady(book, &ready, &ex) == 42 && ready == good);
    sidl_rmi_Ticket_deleteRef(ready, &ex);
    CU_ASSERT(sidl_rmi_TicketBook_removeReady(book, &ready, &ex) == -1);
    double t = 0;
    char *s;
    CU_ASSERT(zoo_Dog_fetch_recv(dog, good, &t, &s, &ex) == 2 && t == 5 && text_is(s, "stick"));
    zoo_Dog_fetch_recv(dog, bad, &t, &s, &ex);
    CU_ASSERT(SIDL_CATCH(ex, "zoo.Escape"));
    SIDL_CLEAR(ex)
    sidl_rmi_Ticket_deleteRef(good, &ex);
    sidl_rmi_Ticket_deleteRef(bad, &ex);
    sidl_rmi_TicketBook_deleteRef(book, &ex);
    zoo_Dog_deleteRef(dog, &ex);
}

TEST(a_declared_order_is_ensured_both_ways)
{
    zoo_Dog dog = zoo_Dog__create(&ex);
    struct sidl_int__array *a = sidl_int__array_create2dRow(2, 3), *flat = sidl_int__array_create1d(1);
    for (int32_t i = 0; i < 6; i++)
        sidl_int__array_first(a)[i] = i;
    struct sidl_int__array *b = zoo_Dog_rows(dog, a, &ex);
    CU_ASSERT(!zoo_Dog_rows(dog, flat, &ex) && diary_is("load +animal +dog columns null"));
    CU_ASSERT(sidl_int__array_isRowOrder(b) && sidl_int__array_get2(b, 1, 0) == 3);
    sidl_int__array_deleteRef(a);
    sidl_int__array_deleteRef(b);
    sidl_int__array_deleteRef(flat);
    zoo_Dog_deleteRef(dog, &ex);
}

#undef __FUNC__
#define __FUNC__ "thrower"
static int throw_twice(sidl_BaseInterface *thrown)
{
    SIDL_CHECK(*thrown)
    SIDL_THROW(*thrown, zoo_Escape, "first")
EXIT:
    return __LINE__ - 2;
}

TEST(the_macros_keep_the_first_exception_and_add_trace_lines)
{
    sidl_BaseInterface ignored;
    const int line = throw_twice(&ex);
    throw_twice(&ex);
    char expected[1024];
    snprintf(expected, sizeof expected, "in thrower at %s:%d\nin thrower at %s:%d\n", __FILE__, line,
             __FILE__, line - 1);
    CU_ASSERT(SIDL_CATCH(ex, "sidl.BaseException") && !SIDL_CATCH(ex, "sidl.RuntimeException") &&
              !SIDL_CATCH(NULL, "zoo.Escape"));
    CU_ASSERT(text_is(sidl_BaseException_getNote((void *)ex, &ignored), "first") &&
              text_is(sidl_BaseException_getTrace((void *)ex, &ignored), expected));
    SIDL_CLEAR(ex)
    zoo_Escape silent = zoo_Escape__create(&ex);
    CU_ASSERT(!ex && !zoo_Escape_getNote(silent, &ex));
    zoo_Escape_deleteRef(silent, &ex);
    sidl_MemAllocException one = sidl_MemAllocException_getSingletonException(&ex),
                           two = sidl_MemAllocException_getSingletonException(&ex);
    CU_ASSERT(one && one == two);
    sidl_MemAllocException_deleteRef(one, &ex);
    sidl_MemAllocException_deleteRef(two, &ex);
}

TEST(enumerators_take_the_smallest_unused_values)
{
    CU_ASSERT(zoo_Diet_plants == 10 && zoo_Diet_meat == 1 && zoo_Diet_fish == 0 && zoo_Diet_all == 2);
}

TEST(struct_helpers_copy_and_release_what_is_inside)
{
    struct zoo_Box__data box, copy;
    memset(&box, 0xff, sizeof box);
    zoo_Box__init(&box);
    CU_ASSERT_FATAL(!box.tag.text && !box.tag.marks && !box.tag.owner && sizeof box.fixed == 12 &&
                    sizeof box.tag.diet == 8);
    box.n = 0;
    box.open = NULL;
    box.fixed[2] = 9;
    box.tag = (struct zoo_Tag__data){1, strdup("tag"), zoo_Diet_meat, sidl_int__array_create1d(1),
                                     (zoo_Animal)zoo_Dog__create(&ex)};
    zoo_Box__init(&copy);
    zoo_Box__copy(&box, &copy, &ex);
    CU_ASSERT(copy.tag.text != box.tag.text && copy.tag.marks == box.tag.marks && copy.fixed[2] == 9);
    zoo_Box__destroy(&box, &ex);
    CU_ASSERT(zoo_Animal_count(&ex) == 1 && strcmp(copy.tag.text, "tag") == 0);
    zoo_Box__destroy(&copy, &ex);
    CU_ASSERT(zoo_Animal_count(&ex) == 0);
}

TEST(string_helpers_accept_null)
{
    char text[8] = "banana";
    CU_ASSERT(sidl_String_strlen(NULL) == 0 && !sidl_String_strdup(NULL) && !sidl_String_strndup("a", 0) &&
              text_is(sidl_String_strndup("abc", 2), "ab"));
    CU_ASSERT(sidl_String_equals(NULL, NULL) && !sidl_String_equals("", NULL) &&
              sidl_String_startsWith(text, "ba") && sidl_String_endsWith(text, "na"));
    CU_ASSERT(!sidl_String_startsWith(NULL, "") && !sidl_String_endsWith("a", "ba") &&
              !sidl_String_substring(text, 6) && text_is(sidl_String_substring(text, 4), "na"));
    CU_ASSERT(text_is(sidl_String_concat4("a", NULL, "b", "c"), "abc") &&
              text_is(sidl_String_concat3_ex(NULL, "x", "y", &ex), "xy"));
    sidl_String_replace(text, 'a', 'o');
    CU_ASSERT_STRING_EQUAL(text, "bonono");
    sidl_String_strcpy(text, NULL);
    CU_ASSERT_STRING_EQUAL(text, "");
    CU_ASSERT(!sidl_String_alloc_ex(SIZE_MAX, &ex) && SIDL_CATCH(ex, "sidl.MemAllocException"));
    sidl_deleteRef_atexit(&ex);
    CU_ASSERT_PTR_NULL(ex);
}

TEST(contracts_say_that_they_are_not_enforced)
{
    zoo_Dog dog = zoo_Dog__create(&ex);
    zoo_Dog__set_contracts(dog, FALSE, NULL, FALSE, &ex);
    CU_ASSERT(!ex && !sidl_EnfPolicy_areEnforcing(&ex));
    for (int way = 0; way < 3; way++) {
        if (way == 0)
            zoo_Dog__set_contracts(dog, TRUE, NULL, FALSE, &ex);
        else if (way == 1)
            zoo_Dog__dump_stats(dog, "file", "", &ex);
        else
            sidl_EnfPolicy_setEnforceAll(sidl_ContractClass_ALLCLASSES, FALSE, &ex);
        CU_ASSERT(SIDL_CATCH(ex, "sidl.NotImplementedException"));
        SIDL_CLEAR(ex);
    }
    zoo_Dog_deleteRef(dog, &ex);
}

TEST(registries_keep_ids_and_protocols)
{
    sidl_BaseClass one = sidl_BaseClass__create(&ex), two = sidl_BaseClass__create(&ex);
    CU_ASSERT(text_is(sidl_rmi_InstanceRegistry_registerInstanceByString(one, "id", &ex), "id"));
    char *other = sidl_rmi_InstanceRegistry_registerInstanceByString(two, "id", &ex);
    CU_ASSERT(sidl_String_startsWith(other, "id") && strlen(other) > 2 &&
              text_is(sidl_rmi_InstanceRegistry_getInstanceByClass(two, &ex), other));
    CU_ASSERT(sidl_rmi_InstanceRegistry_getInstanceByString("id", &ex) == one);
    sidl_BaseClass_deleteRef(one, &ex);
    CU_ASSERT(text_is(sidl_rmi_InstanceRegistry_removeInstanceByClass(two, &ex), other) &&
              !sidl_rmi_InstanceRegistry_getInstanceByString(other, &ex));
    sidl_BaseClass_deleteRef(one, &ex);
    sidl_BaseClass_deleteRef(two, &ex);
    CU_ASSERT(!sidl_rmi_InstanceRegistry_getInstanceByString("id", &ex));
    free(other);
    CU_ASSERT(sidl_rmi_ProtocolFactory_addProtocol("x", "a.B", &ex) &&
              text_is(sidl_rmi_ProtocolFactory_getProtocol("x", &ex), "a.B"));
    CU_ASSERT(sidl_rmi_ProtocolFactory_deleteProtocol("x", &ex) &&
              !sidl_rmi_ProtocolFactory_getProtocol("x", &ex));
    CU_ASSERT(!zoo_Dog__connect("x://host:1/id", &ex) && SIDL_CATCH(ex, "sidl.rmi.NetworkException"));
    SIDL_CLEAR(ex);
}
