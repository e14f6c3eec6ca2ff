/* client [URL]: uses an old.Twice, here or on that server. */
#include "old_Twice.h"
#include "sidl_Exception.h"
#include <stdio.h>
#include <stdlib.h>

int main(int argc, char **argv)
{
    sidl_BaseInterface ex;
    double a[] = {1, 2, 3};
    enum old_Side__enum other;
    old_Twice twice;
    if (argc > 1)
        sidl_rmi_ProtocolFactory_addProtocol("simhandle", "sidlx.rmi.SimHandle", &ex);
    twice = argc > 1 ? old_Twice__createRemote(argv[1], &ex) : old_Twice__create(&ex);
    SIDL_REPORT(ex)
    printf("%g ", old_Base_sum((old_Base)twice, a, 3, old_Side_left, &other, &ex));
    SIDL_REPORT(ex)
    printf("%d ", (int)other);
    old_Twice__set_hooks(twice, FALSE, &ex);
    SIDL_REPORT(ex)
    printf("%g ", old_Twice_sum(twice, a, 2, old_Side_left, &other, &ex));
    old_Twice_secret(twice, &ex);
    printf("%s ", SIDL_CATCH(ex, "sidl.PreViolation") ? "refused" : "allowed");
    SIDL_CLEAR(ex)
    if (argc == 1)
        printf("%d", (int)old_Twice_answer(&ex));
    old_Twice_deleteRef(twice, &ex);
    return 0;
EXIT:
    return 1;
}
