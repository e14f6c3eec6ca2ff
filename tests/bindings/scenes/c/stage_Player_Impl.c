/* The methods of stage.Player. */
#include "stage_Player_Impl.h"

/* DO-NOT-DELETE splicer.begin(stage.Player._includes) */
#include "common.h"
/* DO-NOT-DELETE splicer.end(stage.Player._includes) */

char *impl_stage_Player_name(stage_Player self, sidl_BaseInterface *_ex)
{
    *_ex = 0;
    (void)self;
    /* DO-NOT-DELETE splicer.begin(stage.Player.name) */
    return sidl_String_strdup("player");
    /* DO-NOT-DELETE splicer.end(stage.Player.name) */
}

char *impl_stage_Player_describe(stage_Player self, sidl_BaseInterface *_ex)
{
    *_ex = 0;
    /* DO-NOT-DELETE splicer.begin(stage.Player.describe) */
    char *name = stage_Player_name(self, OK);
    char *text = sidl_String_concat3(name, ":", (char[]){(char)('0' + stage_Player_lines(self, OK)), 0});
    free(name);
    return text;
    /* DO-NOT-DELETE splicer.end(stage.Player.describe) */
}
