/* Runs a target on its seeds, which include all that fuzzing has found. A crash, a hang or a sanitizer fails
 * it. */
#include <errno.h>
#include <glob.h>
#include <stdio.h>

#include "tests/fuzz/fuzz.h"
#include "tests/support/runner.h"

TEST(the_seeds_do_no_harm)
{
    static uint8_t data[1 << 16];
    char pattern[4096];
    glob_t seeds;
    snprintf(pattern, sizeof pattern, "%s/tests/fuzz/seeds/%s/*", test_source_folder,
             program_invocation_short_name);
    CU_ASSERT_FATAL(glob(pattern, 0, NULL, &seeds) == 0);
    for (size_t i = 0; i < seeds.gl_pathc; i++) {
        FILE *file = fopen(seeds.gl_pathv[i], "rbe");
        CU_ASSERT_FATAL(file != NULL);
        LLVMFuzzerTestOneInput(data, fread(data, 1, sizeof data, file));
        fclose(file);
    }
    globfree(&seeds);
    test_keep_descriptors();
}
