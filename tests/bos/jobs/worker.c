/* The classes of firm.sidl, and the job that publishes a worker. */
#include <limits.h>
#include <sidl_String.h>

#include "firm_Boss_Impl.h"
#include "firm_Worker_Impl.h"
#include "tests/bos/jobs/firm.h"

char *program;
int rank, reported;
sidl_BaseInterface ex;
static char words[1024];

void require_thrown(const char *type, const char *wanted, const char *file, int line)
{
    sidl_BaseInterface ignored;
    char *note = ex ? sidl_BaseException_getNote((sidl_BaseException)ex, &ignored) : NULL;
    const bool is_right = type ? note && SIDL_CATCH(ex, type) && strstr(note, wanted) : !ex;
    if (!is_right)
        sidl_report_exception(ex);
    require_at(is_right, type ? wanted : "no exception", file, line);
    free(note);
    SIDL_CLEAR(ex);
}

void await_file(const char *file)
{
    while (access(file, F_OK) != 0)
        usleep(10000);
}

void impl_firm_Boss_report(SIDL_UNUSED firm_Boss self, int32_t ranks, sidl_BaseInterface *_ex)
{
    *_ex = NULL;
    MPI_Barrier(prmi_comm());
    reported += ranks;
}

int32_t impl_firm_Worker_count(SIDL_UNUSED firm_Worker self, sidl_BaseInterface *_ex)
{
    *_ex = NULL;
    return 1;
}

char *impl_firm_Worker_words(SIDL_UNUSED firm_Worker self, sidl_BaseInterface *_ex)
{
    *_ex = NULL;
    return sidl_String_strdup(words);
}

char *impl_firm_Worker_host(SIDL_UNUSED firm_Worker self, sidl_BaseInterface *_ex)
{
    char host[HOST_NAME_MAX + 1] = "";
    *_ex = NULL;
    gethostname(host, sizeof host - 1);
    return sidl_String_strdup(host);
}

void impl_firm_Worker_resign(SIDL_UNUSED firm_Worker self, firm_Boss boss, const char *file,
                             sidl_BaseInterface *_ex)
{
    int size;
    MPI_Comm_size(prmi_comm(), &size);
    await_file(file);
    firm_Boss_report(boss, size, _ex);
    prmi_stop();
}

/* It serves one client, and takes a moment over its last words. */
static int work(char **arguments)
{
    for (char **word = arguments + 1; *word; word++)
        snprintf(words + strlen(words), sizeof words - strlen(words), "[%s]", *word);
    firm_Worker worker = firm_Worker__create(&ex);
    MUST(prmi_publish(worker, "worker", &ex));
    MUST(prmi_serve_clients(1, &ex));
    MUST(firm_Worker_deleteRef(worker, &ex));
    usleep(100000);
    printf("last words of %s\n", words);
    fflush(stdout);
    MUST(prmi_finalize(&ex));
    return (int)strtol(arguments[0], NULL, 10);
}

int main(int argc, char **argv)
{
    REQUIRE(argc > 1);
    program = argv[0];
    MPI_Comm_rank(prmi_comm(), &rank);
    if (strcmp(argv[1], "worker") == 0)
        return work(argv + 2);
    play(argv[1]);
    return 0;
}
