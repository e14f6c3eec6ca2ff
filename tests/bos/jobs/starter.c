/* The scenes in which a cohort starts jobs. */
#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <sidl_rmi.h>
#include <sidlx_rmi.h>
#include <signal.h>
#include <sys/wait.h>

#include "tests/bos/jobs/firm.h"

#define USAGE "sidl.PreViolation"
#define MISMATCH "sidl.prmi.MismatchException"
#define FAILURE "sidl.prmi.JobException"
#define WORDS(...) ((const char *[]){__VA_ARGS__, NULL})
/* A job that never ends by itself, and that jobs.sh knows by its file. */
#define IDLER WORDS("sh", "-c", "echo $$ >idler.new && mv idler.new idler && exec sleep 600")

/* Calls start or setHosts. */
static void give(__typeof__(sidl_prmi_Job_start) *method, sidl_prmi_Job job, const char *words[])
{
    int32_t count = 0;
    while (words[count])
        count++;
    struct sidl_string__array *list = sidl_string__array_create1d(count);
    for (int32_t i = 0; i < count; i++)
        sidl_string__array_set1(list, i, words[i]);
    method(job, list, &ex);
    sidl_string__array_deleteRef(list);
}

static sidl_prmi_Job started(int32_t ranks, const char *command[])
{
    sidl_prmi_Job job = sidl_prmi_Job__create(&ex);
    MUST(sidl_prmi_Job_setRanks(job, ranks, &ex));
    MUST(give(sidl_prmi_Job_start, job, command));
    return job;
}

static void release(void *object)
{
    MUST(sidl_BaseInterface_deleteRef(object, &ex));
}

static firm_Worker worker_of(sidl_prmi_Job job)
{
    sidl_BaseInterface object;
    firm_Worker worker;
    MUST(object = sidl_prmi_Job_connect(job, "worker", &ex));
    MUST(worker = firm_Worker__cast(object, &ex));
    release(object);
    return worker;
}

static int32_t status_of(sidl_prmi_Job job)
{
    int32_t status;
    MUST(status = sidl_prmi_Job_wait(job, &ex));
    return status;
}

static void require_text(char *(*method)(firm_Worker, sidl_BaseInterface *), firm_Worker worker,
                         const char *wanted)
{
    char *text;
    MUST(text = method(worker, &ex));
    if (strcmp(text, wanted) != 0)
        fprintf(stderr, "'%s' is not '%s'\n", text, wanted);
    REQUIRE(strcmp(text, wanted) == 0);
    free(text);
}

static void require_ranks(firm_Worker worker, int32_t wanted)
{
    int32_t count;
    MUST(count = firm_Worker_count(worker, &ex));
    REQUIRE(count == wanted);
}

/* It leaves a zombie where it is. */
static bool has_children(void)
{
    siginfo_t child;
    return waitid(P_ALL, 0, &child, WEXITED | WNOHANG | WNOWAIT) == 0;
}

static int count_descriptors(void)
{
    int count = 0;
    DIR *list = opendir("/proc/self/fd");
    REQUIRE(list);
    while (readdir(list))
        count++;
    closedir(list);
    return count;
}

static void touch(const char *file)
{
    close(creat(file, 0600));
}

/* Two jobs and their starter publish one name. */
static void namesakes(void)
{
    firm_Worker own = firm_Worker__create(&ex);
    MUST(prmi_publish(own, "worker", &ex));
    release(own);
    sidl_prmi_Job first = started(2, WORDS(program, "worker", "0", "a b", "", ":", "--", "-n", "$HOME;*'"));
    sidl_prmi_Job second = started(1, WORDS(program, "worker", "7", "second"));
    firm_Worker two = worker_of(second), one = worker_of(first);
    require_text(firm_Worker_words, one, "[a b][][:][--][-n][$HOME;*']");
    require_text(firm_Worker_words, two, "[second]");
    require_ranks(one, 2);
    require_ranks(two, 1);
    MUST_RAISE(MISMATCH, "rank 1 differs", sidl_prmi_Job_wait(rank == 1 ? first : second, &ex));
    release(one);
    release(two);
    REQUIRE(status_of(first) == 0 && status_of(second) == 7);
    MUST(sidl_prmi_Job_stop(second, &ex));
    REQUIRE(status_of(second) == 7 && !has_children());
    release(first);
    release(second);
}

static void refuse_needs(sidl_prmi_Job job)
{
    MUST_RAISE(USAGE, "'ranks': it must be at least 1, not 0", sidl_prmi_Job_setRanks(job, 0, &ex));
    MUST_RAISE(USAGE, "not -1", sidl_prmi_Job_setCoresPerRank(job, rank == 1 ? -1 : 1, &ex));
    MUST_RAISE(USAGE, "'bytes'", sidl_prmi_Job_setMemoryPerRank(job, INT64_MIN, &ex));
    MUST_RAISE(USAGE, "'a,b' is no host's name", give(sidl_prmi_Job_setHosts, job, WORDS("a,b")));
    MUST_RAISE(MISMATCH, "rank 1 differs", sidl_prmi_Job_setRanks(job, 1 + rank, &ex));

    MUST(sidl_prmi_Job_setMemoryPerRank(job, INT64_C(1) << 50, &ex));
    MUST_RAISE(FAILURE, "memory", give(sidl_prmi_Job_start, job, WORDS("true")));
    MUST(sidl_prmi_Job_setMemoryPerRank(job, 1 << 20, &ex));
    MUST(sidl_prmi_Job_setCoresPerRank(job, 100000, &ex));
    MUST_RAISE(FAILURE, "cores", give(sidl_prmi_Job_start, job, WORDS("true")));
    MUST(sidl_prmi_Job_setCoresPerRank(job, 1, &ex));
    MUST(give(sidl_prmi_Job_setHosts, job, WORDS("taken-back")));
    MUST(sidl_prmi_Job_setHosts(job, NULL, &ex));
}

/* After each of them the job can still be started. */
static void mistakes(void)
{
    sidl_prmi_Job job = sidl_prmi_Job__create(&ex);
    MUST_RAISE(USAGE, "has not been started", sidl_prmi_Job_connect(job, "worker", &ex));
    MUST_RAISE(USAGE, "has not been started", sidl_prmi_Job_wait(job, &ex));
    MUST(sidl_prmi_Job_stop(job, &ex));
    MUST_RAISE(USAGE, "names no program", sidl_prmi_Job_start(job, NULL, &ex));
    MUST_RAISE(USAGE, "names no program", give(sidl_prmi_Job_start, job, WORDS("", "x")));
    MUST_RAISE(MISMATCH, "rank 1 differs", give(sidl_prmi_Job_start, job, WORDS(rank ? "true" : "false")));
    MUST_RAISE(FAILURE, "./missing", give(sidl_prmi_Job_start, job, WORDS("./missing")));
    refuse_needs(job);

    MUST(give(sidl_prmi_Job_start, job, WORDS("sh", "-c", "until [ -e go ]; do sleep 0.05; done; exit 5")));
    MUST_RAISE(USAGE, "started already", give(sidl_prmi_Job_start, job, WORDS("true")));
    MUST_RAISE(USAGE, "started already", sidl_prmi_Job_setRanks(job, 2, &ex));
    MUST_RAISE("sidl.rmi.MalformedURLException", "cannot be a name", sidl_prmi_Job_connect(job, NULL, &ex));
    MUST_RAISE(MISMATCH, "rank 1 differs", sidl_prmi_Job_connect(job, rank ? "a" : "b", &ex));
    touch("go");
    for (int again = 0; again < 2; again++)
        MUST_RAISE(FAILURE, "has ended with the status 5", sidl_prmi_Job_connect(job, "worker", &ex));
    REQUIRE(status_of(job) == 5);
    release(job);
}

static void *interrupt_until_told(void *is_over)
{
    while (!__atomic_load_n((bool *)is_over, __ATOMIC_RELAXED)) {
        await_file("stalled");
        prmi_interrupt();
        usleep(100000);
    }
    return NULL;
}

/* Rank 1 alone is interrupted, once jobs.sh has seen the stall line. The job and the cohort go on. */
static void interrupt_wait(sidl_prmi_Job job)
{
    pthread_t thread;
    bool is_over = rank != 1;
    REQUIRE(pthread_create(&thread, NULL, interrupt_until_told, &is_over) == 0);
    MUST_RAISE("sidl.prmi.InterruptedException", "Job.wait", sidl_prmi_Job_wait(job, &ex));
    __atomic_store_n(&is_over, true, __ATOMIC_RELAXED);
    pthread_join(thread, NULL);
}

/* The job cannot end before its callback has run, in the wait. */
static void waiting(void)
{
    sidl_prmi_Job job = started(2, WORDS(program, "worker", "0"));
    firm_Worker worker = worker_of(job);
    interrupt_wait(job);
    firm_Boss boss = firm_Boss__create(&ex);
    MUST(firm_Worker_resign(worker, boss, "go", &ex));
    MPI_Barrier(prmi_comm());
    REQUIRE(reported == 0);
    MPI_Barrier(prmi_comm());
    touch("go");
    REQUIRE(status_of(job) == 0 && reported == 2);
    release(worker);
    release(boss);
    release(job);
}

static void reap_all(SIDL_UNUSED int number)
{
    const int saved = errno;
    while (waitpid(-1, NULL, WNOHANG) > 0)
        continue;
    errno = saved;
}

static void reapers(void)
{
    void (*const handlers[])(int) = {SIG_IGN, reap_all};
    for (size_t i = 0; i < sizeof handlers / sizeof *handlers; i++) {
        signal(SIGCHLD, handlers[i]);
        sidl_prmi_Job job = started(1, WORDS("sh", "-c", "exit 3"));
        REQUIRE(status_of(job) == 3);
        release(job);
    }
}

static pid_t idler(void)
{
    char line[32];
    await_file("idler");
    FILE *file = fopen("idler", "re");
    REQUIRE(file && fgets(line, sizeof line, file));
    fclose(file);
    return (pid_t)strtol(line, NULL, 10);
}

/* Neither the job nor a forked child keeps what is the starter's. */
static void stopping(void)
{
    int ends[2];
    REQUIRE(pipe(ends) == 0);
    sidl_prmi_Job job = started(1, IDLER);
    close(ends[1]);
    REQUIRE(read(ends[0], &(char){0}, 1) == 0);
    const pid_t process = idler(), child = fork();
    if (child == 0) {
        MUST_RAISE(USAGE, "forked child", sidl_prmi_Job_stop(job, &ex));
        release(job);
        _exit(0);
    }
    int status;
    REQUIRE(waitpid(child, &status, 0) == child && status == 0 && kill(process, 0) == 0);
    MPI_Barrier(prmi_comm());
    MUST(sidl_prmi_Job_stop(job, &ex));
    REQUIRE(kill(process, 0) != 0 && !has_children() && status_of(job) == 128 + SIGTERM);
    release(job);
}

/* The program stays out of the library meanwhile. */
static void releasing(void)
{
    sidl_prmi_Job job = started(1, WORDS("true"));
    REQUIRE(status_of(job) == 0);
    release(job);
    const int descriptors = count_descriptors();
    job = started(1, IDLER);
    const pid_t process = idler();
    release(job);
    while (has_children() || count_descriptors() != descriptors)
        usleep(10000);
    REQUIRE(kill(process, 0) != 0);
}

/* It returns from main with two jobs: one that ends once its proxy is closed, and one that never would. */
static void leaving(void)
{
    static sidl_prmi_Job jobs[2];
    static firm_Worker worker;
    jobs[0] = started(1, IDLER);
    jobs[1] = started(1, WORDS(program, "worker", "0", "one that is left"));
    worker = worker_of(jobs[1]);
    require_ranks(worker, 1);
    idler();
}

/* jobs.sh kills it. Its child lives on, with all that a fork inherits. */
static void doomed(void)
{
    sidl_prmi_Job job = started(1, IDLER);
    if (fork() == 0) {
        setsid();
        printf("the starter is %d, and its child %d\n", getppid(), getpid());
        fflush(stdout);
        sleep(600);
        _exit(0);
    }
    status_of(job);
}

/* For Slurm: two jobs side by side, on the nodes that they ask for, and one that there is no room for. */
static void placed(void)
{
    sidl_prmi_Job jobs[2];
    const char *const hosts[] = {"node1", "node2"};
    for (int i = 0; i < 2; i++) {
        jobs[i] = sidl_prmi_Job__create(&ex);
        MUST(sidl_prmi_Job_setRanks(jobs[i], 100, &ex));
        MUST_RAISE(FAILURE, "100", give(sidl_prmi_Job_start, jobs[i], WORDS("true")));
        MUST(sidl_prmi_Job_setRanks(jobs[i], 1 + i, &ex));
        MUST(sidl_prmi_Job_setCoresPerRank(jobs[i], 2, &ex));
        MUST(sidl_prmi_Job_setMemoryPerRank(jobs[i], 150 << 20, &ex));
        MUST(give(sidl_prmi_Job_setHosts, jobs[i], WORDS(hosts[i])));
        MUST(give(sidl_prmi_Job_start, jobs[i], WORDS(program, "worker", i ? "0" : "7", hosts[i])));
    }
    firm_Worker workers[] = {worker_of(jobs[0]), worker_of(jobs[1])};
    for (int i = 0; i < 2; i++) {
        require_text(firm_Worker_host, workers[i], hosts[i]);
        require_ranks(workers[i], 1 + i);
    }
    firm_Boss boss = firm_Boss__create(&ex);
    MUST(firm_Worker_resign(workers[1], boss, ".", &ex));
    REQUIRE(status_of(jobs[1]) == 0 && reported == 2);
    release(boss);
    release(workers[1]);
    release(workers[0]);
    REQUIRE(status_of(jobs[0]) == 7);
    release(jobs[0]);
    release(jobs[1]);
}

/* For a starter on two hosts. Once it has forgotten Slurm, its job runs on the first. */
static void spread(void)
{
    for (char **entry = environ; *entry; entry++)
        if (strncmp(*entry, "SLURM_", strlen("SLURM_")) == 0)
            **entry = '_';
    sidl_prmi_Job job = started(1, WORDS(program, "worker", "0"));
    firm_Worker worker = worker_of(job);
    require_text(firm_Worker_host, worker, "node1");
    release(worker);
    REQUIRE(status_of(job) == 0);
    release(job);
}

/* For a starter outside Slurm, on node1 alone. One boss has its address from before any job. */
static void distant(void)
{
    firm_Boss bosses[] = {firm_Boss__create(&ex), firm_Boss__create(&ex)};
    MUST(prmi_publish(bosses[1], "boss", &ex));
    for (int i = 0; i < 2; i++) {
        sidl_prmi_Job job = sidl_prmi_Job__create(&ex);
        MUST(give(sidl_prmi_Job_setHosts, job, WORDS("node2")));
        MUST(give(sidl_prmi_Job_start, job, WORDS(program, "worker", "0")));
        firm_Worker worker = worker_of(job);
        require_text(firm_Worker_host, worker, "node2");
        MUST(firm_Worker_resign(worker, bosses[i], ".", &ex));
        MUST(prmi_flush(worker, &ex));
        REQUIRE(status_of(job) == 0 && reported == 1 + i);
        release(worker);
        release(bosses[i]);
        release(job);
    }
}

/* A server on simhandle:// asks for no key, so its clients must not get to start programs. */
static void strangers(void)
{
    MUST(sidl_rmi_ProtocolFactory_addProtocol("simhandle", "sidlx.rmi.SimHandle", &ex));
    sidlx_rmi_SimpleOrb orb = sidlx_rmi_SimpleOrb__create(&ex);
    MUST(REQUIRE(sidlx_rmi_SimpleOrb_requestLocalPort(orb, 0, &ex)));
    pthread_t thread;
    MUST(thread = (pthread_t)sidlx_rmi_SimpleOrb_run(orb, &ex));
    char *url = sidlx_rmi_SimpleOrb_getServerURL(orb, "", &ex);
    sidl_prmi_Group group;
    MUST(group = sidl_prmi_Group__createRemote(url, &ex));
    release(group);
    MUST_RAISE("sidl.rmi.NetworkException", "cannot create the class", sidl_prmi_Job__createRemote(url, &ex));
    free(url);
    MUST(sidlx_rmi_SimpleOrb_shutdown(orb, &ex));
    REQUIRE(pthread_join(thread, NULL) == 0);
    release(orb);
}

void play(const char *scene)
{
    static const struct {
        const char *name;
        void (*play)(void);
    } scenes[] = {{"namesakes", namesakes}, {"mistakes", mistakes}, {"waiting", waiting},
                  {"reapers", reapers},     {"stopping", stopping}, {"releasing", releasing},
                  {"leaving", leaving},     {"doomed", doomed},     {"placed", placed},
                  {"spread", spread},       {"distant", distant},   {"strangers", strangers}};
    size_t i = 0;
    while (i < sizeof scenes / sizeof *scenes && strcmp(scenes[i].name, scene) != 0)
        i++;
    REQUIRE(i < sizeof scenes / sizeof *scenes);
    scenes[i].play();
}
