/* What the scenes of the weights' tests share. Each scene is collective, and takes the words after its name.
 */
#ifndef TESTS_PRMI_WEIGHTS_SCENES_H
#define TESTS_PRMI_WEIGHTS_SCENES_H

#include "prmi.h"
#include "prmi/weights/weights.h"
#include "tests/support/require.h"

#define LAYOUT "sidl.prmi.LayoutException"
#define IO "sidl.io.IOException"

extern int rank, ranks;

/* Shows the exception and ends the job, if there is one. */
void require_success(sidl_BaseInterface ex);
/* Ends the job unless the exception is of that type, with `words` in its note. */
void require_raised(sidl_BaseInterface ex, const char *type, const char *words);
/* Releases the exception. */
void clear(sidl_BaseInterface *ex);
/* Takes shapes as words such as "36x18"; "" has no lengths. */
void set_shapes(sidl_prmi_Weights weights, const char *source, const char *target, sidl_BaseInterface *ex);
bool has_shapes(sidl_prmi_Weights weights, const char *source, const char *target);

void scene_links(char *words[]);
void scene_bad_links(char *words[]);
void scene_shapes(char *words[]);

void scene_product(char *words[]);
void scene_list(char *words[]);
void scene_refused(char *words[]);
void scene_file_shapes(char *words[]);
void scene_cut(char *words[]);
void scene_spoiled(char *words[]);

#endif
