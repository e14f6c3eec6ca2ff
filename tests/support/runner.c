/* Runs each registered test in a child process, and gives its assertions and its fate to CUnit. */
#include "tests/support/runner.h"
#include "tests/support/require.h"

#include <dirent.h>
#include <errno.h>
#include <fnmatch.h>
#include <ftw.h>
#include <limits.h>
#include <setjmp.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <utlist.h>

enum { DESCRIPTOR_LIMIT = 4096, FAILURES_SHOWN = 20, STATUS_SKIPPED = 77 };

/* What a child tells its parent, through shared memory. */
struct report {
    bool finished;
    unsigned passed;
    unsigned failed;
};

const char test_source_folder[] = TOP_SRCDIR;
const char test_build_folder[] = TOP_BUILDDIR;

static struct test *all_tests;
static unsigned skipped_count;
static bool may_stay_open[DESCRIPTOR_LIMIT];

void test_register(struct test *test)
{
    LL_APPEND(all_tests, test);
}

void test_skip(const char *reason)
{
    printf("%s\n", reason);
    _exit(STATUS_SKIPPED);
}

static void record_failure(const struct test *test, const char *text)
{
    CU_assertImplementation(CU_FALSE, test->line, text, test->file, "", CU_FALSE);
}

static void find_open_descriptors(bool is_open[DESCRIPTOR_LIMIT])
{
    memset(is_open, 0, DESCRIPTOR_LIMIT * sizeof *is_open);
    DIR *folder = opendir("/proc/self/fd");
    REQUIRE(folder);
    for (const struct dirent *entry = readdir(folder); entry; entry = readdir(folder)) {
        long descriptor = strtol(entry->d_name, NULL, 10);
        if (entry->d_name[0] != '.' && descriptor != dirfd(folder) && descriptor < DESCRIPTOR_LIMIT) {
            is_open[descriptor] = true;
        }
    }
    closedir(folder);
}

void test_keep_descriptors(void)
{
    find_open_descriptors(may_stay_open);
}

static void check_descriptors(const struct test *test)
{
    bool is_open[DESCRIPTOR_LIMIT];
    find_open_descriptors(is_open);
    for (int descriptor = 0; descriptor < DESCRIPTOR_LIMIT; descriptor++) {
        if (is_open[descriptor] && !may_stay_open[descriptor]) {
            char text[256];
            char target[128] = "";
            snprintf(text, sizeof text, "/proc/self/fd/%d", descriptor);
            bool known = readlink(text, target, sizeof target - 1) > 0;
            snprintf(text, sizeof text, "descriptor %d (%s) was left open", descriptor, known ? target : "?");
            record_failure(test, text);
        }
    }
}

static void print_failures_after(unsigned known)
{
    unsigned position = 0;
    for (CU_pFailureRecord record = CU_get_failure_list(); record; record = record->pNext, position++) {
        if (position >= known && position < known + FAILURES_SHOWN) {
            printf("%s:%u: %s\n", record->strFileName, record->uiLineNumber, record->strCondition);
        }
    }
}

static void run_body(const struct test *test)
{
    /* A fatal assertion jumps here, and not back into CUnit, which would go on to the next test. */
    jmp_buf fatal;
    CU_get_current_test()->pJumpBuf = &fatal;
    test_keep_descriptors();
    if (setjmp(fatal) == 0) {
        test->body();
        check_descriptors(test);
    }
    CU_get_current_test()->pJumpBuf = NULL;
}

static struct report run_here(const struct test *test)
{
    CU_RunSummary before = *CU_get_run_summary();
    run_body(test);
    if (CU_get_number_of_asserts() == before.nAsserts) {
        record_failure(test, "the test asserts nothing");
    }
    print_failures_after(before.nFailureRecords);
    unsigned failed = CU_get_number_of_failures() - before.nAssertsFailed;
    return (struct report){true, CU_get_number_of_asserts() - before.nAsserts - failed, failed};
}

/* Waits for the child, and ends its process group. Returns false if its time ran out. */
static bool wait_for_child(pid_t child, unsigned seconds, const sigset_t *child_signal, int *status)
{
    const char *slowdown = getenv("TEST_SLOWDOWN");
    struct timespec limit = {.tv_sec = seconds * (slowdown ? strtol(slowdown, NULL, 10) : 1)};
    siginfo_t ended = {0};
    bool in_time = true;
    while (in_time && waitid(P_PID, (id_t)child, &ended, WEXITED | WNOHANG | WNOWAIT) == 0 && !ended.si_pid) {
        in_time = sigtimedwait(child_signal, NULL, &limit) >= 0 || errno != EAGAIN;
    }
    kill(-child, SIGKILL);
    REQUIRE(waitpid(child, status, 0) == child);
    return in_time;
}

/* Returns false if the test was skipped. */
static bool judge_child(const struct test *test, const struct report *report, bool in_time, int status)
{
    CU_get_run_summary()->nAsserts += report->passed;
    char text[128];
    if (!in_time) {
        snprintf(text, sizeof text, "the test timed out");
    } else if (WIFSIGNALED(status)) {
        snprintf(text, sizeof text, "the test was ended by a signal: %s", strsignal(WTERMSIG(status)));
    } else if (WEXITSTATUS(status) == STATUS_SKIPPED) {
        return false;
    } else if (report->failed > 0) {
        snprintf(text, sizeof text, "%u assertions failed", report->failed);
    } else if (WEXITSTATUS(status) != 0 || !report->finished) {
        snprintf(text, sizeof text, "the test exited with status %d", WEXITSTATUS(status));
    } else {
        return true;
    }
    printf("%s:%u: %s\n", test->file, test->line, text);
    record_failure(test, text);
    return true;
}

/* Returns false if the test was skipped. */
static bool run_in_child(const struct test *test)
{
    struct report *report =
        mmap(NULL, sizeof *report, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    REQUIRE(report != MAP_FAILED);
    sigset_t child_signal;
    sigset_t usual_signals;
    sigemptyset(&child_signal);
    sigaddset(&child_signal, SIGCHLD);
    sigprocmask(SIG_BLOCK, &child_signal, &usual_signals);

    pid_t child = fork();
    REQUIRE(child >= 0);
    if (child == 0) {
        setpgid(0, 0);
        prctl(PR_SET_PDEATHSIG, SIGKILL);
        sigprocmask(SIG_SETMASK, &usual_signals, NULL);
        *report = run_here(test);
        exit(0); /* Not _exit: the leak checker runs at exit. */
    }
    setpgid(child, child);
    int status = 0;
    bool in_time = wait_for_child(child, test->seconds, &child_signal, &status);
    sigprocmask(SIG_SETMASK, &usual_signals, NULL);
    bool ran = judge_child(test, report, in_time, status);
    munmap(report, sizeof *report);
    return ran;
}

static void set_path_variable(const char *variable, const char *folder, const char *name)
{
    char path[PATH_MAX + 16];
    snprintf(path, sizeof path, "%s/%s", folder, name);
    setenv(variable, path, 1);
}

static void enter_new_folder(char folder[PATH_MAX])
{
    const char *parent = getenv("TMPDIR");
    snprintf(folder, PATH_MAX, "%s/prmi-test.XXXXXX", parent ? parent : "/tmp");
    REQUIRE(mkdtemp(folder) && chdir(folder) == 0);
    set_path_variable("PRMI_NAMES", folder, ".names");
    set_path_variable("PRMI_KEY_FILE", folder, ".key");
    set_path_variable("XDG_CONFIG_HOME", folder, ".config");
}

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *place)
{
    (void)status;
    (void)kind;
    (void)place;
    remove(path);
    return 0;
}

/* The function that CUnit calls for every test. */
static void run_current_test(void)
{
    const struct test *test = all_tests;
    while (strcmp(test->name, CU_get_current_test()->pName) != 0 ||
           strcmp(test->file, CU_get_current_suite()->pName) != 0) {
        test = test->next;
    }
    char folder[PATH_MAX];
    enter_new_folder(folder);
    unsigned failures = CU_get_number_of_failures();
    bool ran = getenv("TEST_NO_FORK") ? run_here(test).finished : run_in_child(test);
    nftw(folder, remove_entry, 16, FTW_DEPTH | FTW_PHYS);

    const char *result = CU_get_number_of_failures() == failures ? "passed" : "failed";
    printf("case %s: %s\n", ran ? result : "skipped", test->name);
    skipped_count += !ran;
}

static bool is_chosen(const struct test *test, int pattern_count, char *const patterns[])
{
    for (int i = 0; i < pattern_count; i++) {
        if (fnmatch(patterns[i], test->name, 0) == 0) {
            return true;
        }
    }
    return pattern_count == 0;
}

int test_run_matching(int pattern_count, char *const patterns[])
{
    setvbuf(stdout, NULL, _IONBF, 0);
    REQUIRE(CU_initialize_registry() == CUE_SUCCESS);
    for (const struct test *test = all_tests; test; test = test->next) {
        if (is_chosen(test, pattern_count, patterns)) {
            CU_pSuite suite = CU_get_suite(test->file);
            REQUIRE(CU_add_test(suite ? suite : CU_add_suite(test->file, NULL, NULL), test->name,
                                run_current_test));
        }
    }
    CU_run_all_tests();
    CU_print_run_results(stdout);
    printf("\n");

    unsigned run_count = CU_get_number_of_tests_run();
    bool failed = CU_get_number_of_failures() > 0 || run_count == 0;
    CU_cleanup_registry();
    if (failed) {
        return EXIT_FAILURE;
    }
    return skipped_count == run_count ? STATUS_SKIPPED : EXIT_SUCCESS;
}
