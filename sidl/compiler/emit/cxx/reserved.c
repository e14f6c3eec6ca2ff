/* The words that mean something else where generated C++ is compiled. Each has a blank after it. */
#include "sidl/compiler/emit/cxx/reserved.h"

#include <fnmatch.h>
#include <string.h>

/* clang-format off */

/* Those that C lacks, and the names that generated classes use unqualified. */
static const char keywords[] =
    "alignas alignof and and_eq asm bitand bitor bool catch char16_t char32_t char8_t class co_await "
    "co_return co_yield compl concept const_cast consteval constexpr constinit decltype delete dynamic_cast "
    "explicit export false friend mutable namespace new noexcept not not_eq nullptr operator or or_eq "
    "private protected public reinterpret_cast requires static_assert static_cast template this "
    "thread_local throw true try typeid typename typeof using virtual wchar_t xor xor_eq int32_t int64_t "
    "ior_t super ";

/* Of the C library's headers that C++'s own include, of MPI's, and of ours. */
static const char macros[] =
    "ADJ_ESTERROR ADJ_FREQUENCY ADJ_MAXERROR ADJ_MICRO ADJ_NANO ADJ_OFFSET ADJ_OFFSET_SINGLESHOT "
    "ADJ_OFFSET_SS_READ ADJ_SETOFFSET ADJ_STATUS ADJ_TAI ADJ_TICK ADJ_TIMECONST AIO_PRIO_DELTA_MAX "
    "BC_BASE_MAX BC_DIM_MAX BC_SCALE_MAX BC_STRING_MAX BIG_ENDIAN BOOL_MAX BOOL_WIDTH BUFSIZ BUS_MCEERR_AO "
    "BUS_MCEERR_AR BUS_OBJERR BYTE_ORDER CHARCLASS_NAME_MAX CHAR_BIT CHAR_MAX CHAR_MIN CHAR_WIDTH "
    "CLD_CONTINUED CLD_DUMPED CLD_EXITED CLD_KILLED CLD_STOPPED CLD_TRAPPED CLOCKS_PER_SEC CLOCK_BOOTTIME "
    "CLOCK_BOOTTIME_ALARM CLOCK_MONOTONIC CLOCK_MONOTONIC_COARSE CLOCK_MONOTONIC_RAW "
    "CLOCK_PROCESS_CPUTIME_ID CLOCK_REALTIME CLOCK_REALTIME_ALARM CLOCK_REALTIME_COARSE CLOCK_TAI "
    "CLOCK_THREAD_CPUTIME_ID CLOSE_RANGE_CLOEXEC CLOSE_RANGE_UNSHARE COLL_WEIGHTS_MAX CPU_ALLOC "
    "CPU_ALLOC_SIZE CPU_AND CPU_CLR CPU_COUNT CPU_EQUAL CPU_FREE CPU_ISSET CPU_OR CPU_SET CPU_SETSIZE "
    "CPU_XOR CPU_ZERO CSIGNAL DECIMAL_DIG DELAYTIMER_MAX E2BIG EACCES EADDRINUSE EADDRNOTAVAIL EADV "
    "EAFNOSUPPORT EAGAIN EALREADY EBADE EBADF EBADFD EBADMSG EBADR EBADRQC EBADSLT EBFONT EBUSY ECANCELED "
    "ECHILD ECHRNG ECOMM ECONNABORTED ECONNREFUSED ECONNRESET EDEADLK EDEADLOCK EDESTADDRREQ EDOM EDOTDOT "
    "EDQUOT EEXIST EFAULT EFBIG EHOSTDOWN EHOSTUNREACH EHWPOISON EIDRM EILSEQ EINPROGRESS EINTR EINVAL EIO "
    "EISCONN EISDIR EISNAM EKEYEXPIRED EKEYREJECTED EKEYREVOKED EL2HLT EL2NSYNC EL3HLT EL3RST ELIBACC "
    "ELIBBAD ELIBEXEC ELIBMAX ELIBSCN ELNRNG ELOOP EMEDIUMTYPE EMFILE EMLINK EMSGSIZE EMULTIHOP "
    "ENAMETOOLONG ENAVAIL ENETDOWN ENETRESET ENETUNREACH ENFILE ENOANO ENOBUFS ENOCSI ENODATA ENODEV ENOENT "
    "ENOEXEC ENOKEY ENOLCK ENOLINK ENOMEDIUM ENOMEM ENOMSG ENONET ENOPKG ENOPROTOOPT ENOSPC ENOSR ENOSTR "
    "ENOSYS ENOTBLK ENOTCONN ENOTDIR ENOTEMPTY ENOTNAM ENOTRECOVERABLE ENOTSOCK ENOTSUP ENOTTY ENOTUNIQ "
    "ENXIO EOF EOPNOTSUPP EOVERFLOW EOWNERDEAD EPERM EPFNOSUPPORT EPIPE EPROTO EPROTONOSUPPORT EPROTOTYPE "
    "ERANGE EREMCHG EREMOTE EREMOTEIO ERESTART ERFKILL EROFS ESHUTDOWN ESOCKTNOSUPPORT ESPIPE ESRCH ESRMNT "
    "ESTALE ESTRPIPE ETIME ETIMEDOUT ETOOMANYREFS ETXTBSY EUCLEAN EUNATCH EUSERS EWOULDBLOCK EXDEV EXFULL "
    "EXIT_FAILURE EXIT_SUCCESS EXPR_NEST_MAX FALSE FD_CLR FD_ISSET FD_SET FD_SETSIZE FD_ZERO FILENAME_MAX "
    "FOPEN_MAX FP_ILOGB0 FP_ILOGBNAN FP_INFINITE FP_INT_DOWNWARD FP_INT_TONEAREST FP_INT_TONEARESTFROMZERO "
    "FP_INT_TOWARDZERO FP_INT_UPWARD FP_LLOGB0 FP_LLOGBNAN FP_NAN FP_NORMAL FP_SUBNORMAL FP_XSTATE_MAGIC1 "
    "FP_XSTATE_MAGIC2 FP_XSTATE_MAGIC2_SIZE FP_ZERO F_LOCK F_OK F_TEST F_TLOCK F_ULOCK HOST_NAME_MAX "
    "ILL_BADIADDR ILL_BADSTK ILL_COPROC ILL_PRVOPC ILL_PRVREG INFINITY IOV_MAX LC_ADDRESS LC_ADDRESS_MASK "
    "LC_ALL LC_ALL_MASK LC_COLLATE LC_COLLATE_MASK LC_CTYPE LC_CTYPE_MASK LC_GLOBAL_LOCALE "
    "LC_IDENTIFICATION LC_IDENTIFICATION_MASK LC_MEASUREMENT LC_MEASUREMENT_MASK LC_MESSAGES "
    "LC_MESSAGES_MASK LC_MONETARY LC_MONETARY_MASK LC_NAME LC_NAME_MASK LC_NUMERIC LC_NUMERIC_MASK LC_PAPER "
    "LC_PAPER_MASK LC_TELEPHONE LC_TELEPHONE_MASK LC_TIME LC_TIME_MASK LINE_MAX LITTLE_ENDIAN LLONG_MAX "
    "LLONG_MIN LLONG_WIDTH LOGIN_NAME_MAX LONG_BIT LONG_LONG_MAX LONG_LONG_MIN LONG_MAX LONG_MIN LONG_WIDTH "
    "L_INCR L_SET L_XTND L_ctermid L_cuserid L_tmpnam MATH_ERREXCEPT MATH_ERRNO MAXFLOAT MAX_CANON "
    "MAX_INPUT MB_CUR_MAX MB_LEN_MAX MINSIGSTKSZ MOD_CLKA MOD_CLKB MOD_ESTERROR MOD_FREQUENCY MOD_MAXERROR "
    "MOD_MICRO MOD_NANO MOD_OFFSET MOD_STATUS MOD_TAI MOD_TIMECONST MQ_PRIO_MAX M_E M_Ef M_Ef128 M_Ef32 "
    "M_Ef32x M_Ef64 M_Ef64x M_El NAME_MAX NAN NFDBITS NGREG NGROUPS_MAX NL_ARGMAX NL_LANGMAX NL_MSGMAX "
    "NL_NMAX NL_SETMAX NL_TEXTMAX NSIG NULL NZERO PATH_MAX PDP_ENDIAN PIPE_BUF POLL_ERR POLL_HUP POLL_IN "
    "POLL_MSG POLL_OUT POLL_PRI PTRDIFF_MAX PTRDIFF_MIN PTRDIFF_WIDTH P_tmpdir RAND_MAX REG_CR2 REG_CSGSFS "
    "REG_EFL REG_ERR REG_OLDMASK REG_TRAPNO RENAME_EXCHANGE RENAME_NOREPLACE RENAME_WHITEOUT RE_DUP_MAX "
    "RTSIG_MAX R_OK SA_INTERRUPT SA_NOCLDSTOP SA_NOCLDWAIT SA_NODEFER SA_NOMASK SA_ONESHOT SA_ONSTACK "
    "SA_RESETHAND SA_RESTART SA_SIGINFO SA_STACK SCHAR_MAX SCHAR_MIN SCHAR_WIDTH SEM_VALUE_MAX SHRT_MAX "
    "SHRT_MIN SHRT_WIDTH SIGABRT SIGALRM SIGBUS SIGCHLD SIGCLD SIGCONT SIGFPE SIGHUP SIGILL SIGINT SIGIO "
    "SIGIOT SIGKILL SIGPIPE SIGPOLL SIGPROF SIGPWR SIGQUIT SIGRTMAX SIGRTMIN SIGSEGV SIGSTKFLT SIGSTKSZ "
    "SIGSTOP SIGSYS SIGTERM SIGTRAP SIGTSTP SIGTTIN SIGTTOU SIGURG SIGUSR1 SIGUSR2 SIGVTALRM SIGWINCH "
    "SIGXCPU SIGXFSZ SIZE_MAX SIZE_WIDTH SI_ASYNCIO SI_ASYNCNL SI_DETHREAD SI_KERNEL SI_MESGQ SI_QUEUE "
    "SI_SIGIO SI_TIMER SI_TKILL SI_USER SSIZE_MAX SS_DISABLE SS_ONSTACK STA_CLK STA_CLOCKERR STA_DEL "
    "STA_FLL STA_FREQHOLD STA_INS STA_MODE STA_NANO STA_PLL STA_PPSERROR STA_PPSFREQ STA_PPSJITTER "
    "STA_PPSSIGNAL STA_PPSTIME STA_PPSWANDER STA_RONLY STA_UNSYNC STDERR_FILENO STDIN_FILENO STDOUT_FILENO "
    "TEMP_FAILURE_RETRY TIMER_ABSTIME TIME_UTC TMP_MAX TRAP_BRANCH TRAP_BRKPT TRAP_HWBKPT TRAP_TRACE "
    "TRAP_UNK TRUE TTY_NAME_MAX UCHAR_MAX UCHAR_WIDTH ULLONG_MAX ULLONG_WIDTH ULONG_LONG_MAX ULONG_MAX "
    "ULONG_WIDTH USHRT_MAX USHRT_WIDTH WCHAR_MAX WCHAR_MIN WCHAR_WIDTH WCONTINUED WEOF WEXITED WEXITSTATUS "
    "WIFCONTINUED WIFEXITED WIFSIGNALED WIFSTOPPED WINT_MAX WINT_MIN WINT_WIDTH WNOHANG WNOWAIT WORD_BIT "
    "WSTOPPED WSTOPSIG WTERMSIG WUNTRACED W_OK X_OK alloca assert assert_perror be16toh be32toh be64toh "
    "errno htobe16 htobe32 htobe64 htole16 htole32 htole64 i386 issubnormal le16toh le32toh le64toh linux "
    "math_errhandling offsetof sa_handler sa_sigaction sched_priority si_addr si_addr_lsb si_arch si_band "
    "si_call_addr si_fd si_int si_lower si_overrun si_pid si_pkey si_ptr si_status si_stime si_syscall "
    "si_timerid si_uid si_upper si_utime si_value sigev_notify_attributes sigev_notify_function sigmask "
    "stderr stdin stdout strdupa strndupa unix va_arg va_copy va_end va_start ";
static const char *const macro_families[] = {
    "BUS_ADR*", "CLONE_*", "CPU_*_S", "DBL_*", "FLT_*", "FPE_*", "HAVE_*_H", "HAVE_MPI_*", "HAVE_PTHREAD",
    "HUGE_VAL*", "ILL_ILL*", "INT*_C", "INT*_MAX", "INT*_MIN", "INT*_WIDTH", "LDBL_*", "MPICH*", "MPIX_*",
    "MPI[IORU]*_*", "MPI_*", "M_LN*", "M_LOG*", "M_PI*", "M_SQRT*", "M_[12]_*", "NO_TAGS_WITH_MODIFIERS",
    "OMPI_*", "PMPI*_*", "PRI[Xdioux][136-8FLMP]*", "PRMI_*", "PTHREAD_*", "QMPI*_*", "REG_R[0-9A-DIS]*",
    "ROMIO_*", "RarrayAddr?", "RarrayElem?", "SCHED_*", "SCN[dioux]*", "SEEK_*", "SEGV_*", "SIDL_*",
    "SIGEV_*", "SIG_*", "SNAN*", "UINT*_*", "WITH_RMI", "XATTR_*", "included_*", "pthread_cleanup_*",
    "sidl[A-Z]*", "sidl_array_cast", NULL};

/* The functions, types and variables of those headers. Those of <math.h> also come with an f or an l. */
static const char globals[] =
    "DIR FILE a64l abort abs accept access acct alarm aligned_alloc alloca arc4random asctime asprintf "
    "at_quick_exit atexit atof atoi atol atoll basename bcmp bcopy bind brk bsearch btowc bzero calloc "
    "canonicalize_file_name chdir chown chroot clearenv clearerr clock clone close close_range closefrom "
    "confstr connect copy_file_range creat crypt ctermid ctime cuserid daddl daemon daylight dcgettext "
    "ddivl dfmal dgettext difftime div dmull dprintf drand48 drand48_data dsqrtl dsubl dup dup2 dup3 "
    "duplocale dysize eaccess ecvt endusershell erand48 euidaccess execl execle execlp execv execve "
    "execveat execvp execvpe exit explicit_bzero faccessat fadd faddl fchdir fchown fchownat fclose "
    "fcloseall fcntl fcvt fd_mask fd_set fdatasync fdiv fdivl fdopen feclearexcept fegetenv fegetexceptflag "
    "fegetround feholdexcept feof feraiseexcept ferror fesetenv fesetexceptflag fesetround fetestexcept "
    "feupdateenv fexecve fflush ffma ffmal ffs ffsl fgetc fgetpos fgetpos64 fgets fgetwc fgetws fileno "
    "flock flockfile fmemopen fmul fmull fopen fopen64 fopencookie fork fpathconf fprintf fputc fputs "
    "fputwc fputws fread free freelocale freopen freopen64 fscanf fseek fseeko fseeko64 fsetpos fsetpos64 "
    "fsqrt fsqrtl fsub fsubl fsync ftell ftello ftello64 ftruncate ftruncate64 ftrylockfile funlockfile "
    "fwide fwprintf fwrite fwscanf gcvt get_current_dir_name getc getchar getcpu getcwd getdate getdate_err "
    "getdelim getdomainname getdtablesize getegid getentropy getenv geteuid getgid getgroups gethostid "
    "gethostname getline getloadavg getlogin getopt getpagesize getpass getpgid getpgrp getpid getppid "
    "getpt getresgid getresuid getsid getsubopt gettext gettid getuid getusershell getw getwc getwchar "
    "getwd gmtime grantpt group_member gsignal imaxabs imaxdiv index initstate isalnum isalpha isascii "
    "isatty isblank iscanonical iscntrl isctype isdigit iseqsig isgraph islower isprint ispunct issignaling "
    "isspace isupper iswalnum iswalpha iswblank iswcntrl iswctype iswdigit iswgraph iswlower iswprint "
    "iswpunct iswspace iswupper iswxdigit isxdigit iszero itimerspec jrand48 kill killpg l64a labs lchown "
    "lcong48 lconv ldiv link linkat listen llabs lldiv localeconv localtime lockf lrand48 lseek lseek64 "
    "main malloc mblen mbrlen mbrtowc mbsinit mbsnrtowcs mbsrtowcs mbstowcs mbtowc memccpy memchr memcmp "
    "memcpy memfrob memmem memmove mempcpy memrchr memset mkdtemp mkostemp mkostemp64 mkostemps mkostemps64 "
    "mkstemp mkstemp64 mkstemps mkstemps64 mktemp mktime mrand48 nanosleep newlocale nice nrand48 obstack "
    "on_exit open open_memstream open_wmemstream optarg opterr optind optopt pathconf pause pclose perror "
    "pipe pipe2 poll popen pread pread64 printf profil program_invocation_name "
    "program_invocation_short_name pselect psiginfo psignal ptsname putc putchar putenv puts putw putwc "
    "putwchar pwrite pwrite64 qecvt qfcvt qgcvt qsort quick_exit raise rand random random_data rawmemchr "
    "read readlink readlinkat realloc reallocarray realpath recv remove rename renameat renameat2 revoke "
    "rewind rindex rmdir rpmatch sbrk scanf secure_getenv seed48 select send setbuf setbuffer setdomainname "
    "setegid setenv seteuid setgid sethostid sethostname setlinebuf setlocale setlogin setns setpgid "
    "setpgrp setregid setresgid setresuid setreuid setsid setstate setuid setusershell setvbuf shutdown "
    "sigabbrev_np sigaction sigaddset sigaltstack sigandset sigblock sigcontext sigdelset sigdescr_np "
    "sigemptyset sigevent sigfillset siggetmask sighold sigignore siginterrupt sigisemptyset sigismember "
    "signal signbit signgam sigorset sigpause sigpending sigprocmask sigqueue sigrelse sigreturn sigset "
    "sigsetmask sigstack sigsuspend sigtimedwait sigval sigwait sigwaitinfo sleep snprintf socket sprintf "
    "srand srand48 srandom sscanf ssignal stat stpcpy stpncpy strcasecmp strcasestr strcat strchr strchrnul "
    "strcmp strcoll strcpy strcspn strdup strerror strerrordesc_np strerrorname_np strfromd strfromf "
    "strfroml strfry strftime strlen strncasecmp strncat strncmp strncpy strndup strnlen strpbrk strptime "
    "strrchr strsep strsignal strspn strstr strtod strtof strtoimax strtok strtol strtold strtoll strtoq "
    "strtoul strtoull strtoumax strtouq strverscmp strxfrm swab swprintf swscanf symlink symlinkat sync "
    "syncfs syscall sysconf system sysv_signal tcgetpgrp tcsetpgrp tempnam tgkill time timegm timelocal "
    "timespec timespec_get timespec_getres timeval timex timezone tm tmpfile tmpfile64 tmpnam toascii "
    "tolower toupper towctrans towlower towupper truncate truncate64 ttyname ttyslot tzname tzset u_char "
    "u_int u_long u_short ualarm uint ulong ungetc ungetwc unlink unlinkat unlockpt unsetenv unshare "
    "uselocale ushort usleep va_list valloc vasprintf vdprintf vfork vfprintf vfscanf vfwprintf vfwscanf "
    "vhangup vprintf vscanf vsnprintf vsprintf vsscanf vswprintf vswscanf vwprintf vwscanf wait wcpcpy "
    "wcpncpy wcrtomb wcscasecmp wcscat wcschr wcschrnul wcscmp wcscoll wcscpy wcscspn wcsdup wcsftime "
    "wcslen wcsncasecmp wcsncat wcsncmp wcsncpy wcsnlen wcsnrtombs wcspbrk wcsrchr wcsrtombs wcsspn wcsstr "
    "wcstod wcstof wcstoimax wcstok wcstol wcstold wcstoll wcstombs wcstoq wcstoul wcstoull wcstoumax "
    "wcstouq wcswcs wcswidth wcsxfrm wctob wctomb wctrans wctype wcwidth wmemchr wmemcmp wmemcpy wmemmove "
    "wmempcpy wmemset wprintf write wscanf ";
static const char maths[] =
    "acos acosh asin asinh atan atan2 atanh cabs cacos cacosh canonicalize carg casin casinh catan catanh "
    "cbrt ccos ccosh ceil cexp cimag clog clog10 conj copysign cos cosh cpow cproj creal csin csinh csqrt "
    "ctan ctanh drem erf erfc exp exp10 exp2 expm1 fabs fdim finite floor fma fmax fmaximum fmaxmag fmin "
    "fminimum fminmag fmod frexp fromfp fromfpx gamma getpayload hypot ilogb isinf isnan j0 j1 jn ldexp "
    "lgamma llogb llrint llround log log10 log1p log2 logb lrint lround modf nan nearbyint nextafter "
    "nextdown nexttoward nextup pow remainder remquo rint round roundeven scalb scalbln scalbn setpayload "
    "setpayloadsig significand sin sincos sinh sqrt tan tanh tgamma totalorder totalordermag trunc ufromfp "
    "ufromfpx y0 y1 yn ";
static const char *const global_families[] = {
    "*_[lr]", "*_t", "*_unlocked", "*f128", "*f32", "*f32x", "*f64", "*f64x", "ADIOI_*", "arc4random_*",
    "clock_*", "ffsll", "fm??imum_*", "obstack_*", "ompi_*", "posix_*", "prmi_*", "pthread_*", "sched_*",
    "sidl_*", "sidlx_*", "timer_*", NULL};

/* clang-format on */

static bool is_among(const char *words, const char *name, size_t length)
{
    for (const char *at = words; (at = memmem(at, strlen(at), name, length)); at++)
        if ((at == words || at[-1] == ' ') && at[length] == ' ')
            return true;
    return false;
}

static bool matches(const char *const patterns[], const char *name)
{
    for (; *patterns; patterns++)
        if ((**patterns == '*' || **patterns == *name) && fnmatch(*patterns, name, 0) == 0)
            return true;
    return false;
}

bool cxx_is_reserved(const char *name)
{
    size_t length = strlen(name);
    return is_among(keywords, name, length) || is_among(macros, name, length) ||
           matches(macro_families, name);
}

bool cxx_is_global(const char *name)
{
    size_t length = strlen(name);
    return is_among(globals, name, length) || matches(global_families, name) ||
           is_among(maths, name, length) ||
           (length > 1 && strchr("fl", name[length - 1]) && is_among(maths, name, length - 1));
}
