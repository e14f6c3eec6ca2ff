# Finds Python, which is optional; PYTHON=no leaves it out.

# PRMI_PYTHON_FAULT(INTERPRETER)
# Sets prmi_fault to why the extension cannot be built for it, or to nothing.
AC_DEFUN([PRMI_PYTHON_FAULT], [
prmi_fault=`$1 -c '[
import os, platform, sys, sysconfig
if platform.python_implementation() != "CPython" or sys.version_info < (3, 11):
    print("is %s %s" % (platform.python_implementation(), platform.python_version()))
elif sysconfig.get_config_var("Py_GIL_DISABLED"):
    print("is free-threaded, and so lacks the stable ABI")
elif not os.path.exists(sysconfig.get_path("include") + "/Python.h"):
    print("lacks Python.h (Debian: python3-dev)")
]' 2>&AS_MESSAGE_LOG_FD` || prmi_fault="does not run"])

# PRMI_PYTHON_HAS(INTERPRETER, MODULE)
AC_DEFUN([PRMI_PYTHON_HAS],
    [$1 -c 'import importlib.util, sys; sys.exit(not importlib.util.find_spec("$2"))' 2>&AS_MESSAGE_LOG_FD])

# PRMI_PYTHON_FOLDER
# Unless it is given, sets pythondir: the folder of the prefix in which $PYTHON looks for packages, or else the one that
# pip would use.
AC_DEFUN([PRMI_PYTHON_FOLDER], [
AC_ARG_VAR([pythondir], [where to install the Python package (default: where PYTHON looks, under the prefix)])
prmi_prefix=$exec_prefix
test "$prmi_prefix" != NONE || prmi_prefix=$prefix
test "$prmi_prefix" != NONE || prmi_prefix=$ac_default_prefix
test -n "$pythondir" || pythondir='${exec_prefix}'/`"$PYTHON" -c '[
import os, site, sys
folders = [os.path.relpath(folder, sys.argv[1]) for folder in site.getsitepackages()]
usual = "%s/python%d.%d/site-packages" % (sys.platlibdir, *sys.version_info[:2])
print(next((folder for folder in folders if folder.startswith("lib")), usual))
]' "$prmi_prefix"`
prmi_folder=`exec_prefix=$prmi_prefix; eval echo "$pythondir"`])

# PRMI_PYTHON_FOR_TESTS
# Sets MPI4PY_MPI_NAME, to what MPI_NAME is for the MPI of $PYTHON's mpi4py, and PYTHON_EMBED_LIBS.
AC_DEFUN([PRMI_PYTHON_FOR_TESTS], [
MPI4PY_MPI_NAME=`"$PYTHON" -c '[
import mpi4py
mpi4py.rc.initialize = False
from mpi4py import MPI
print({"MPICH": "mpich", "Open MPI": "openmpi"}.get(MPI.get_vendor()[0], "other"))
]' 2>&AS_MESSAGE_LOG_FD` || MPI4PY_MPI_NAME=no
PYTHON_EMBED_LIBS=`"$PYTHON" -c '[
import sysconfig
print("-L{LIBDIR} -Wl,-rpath,{LIBDIR} -lpython{LDVERSION} {LIBS} {SYSLIBS}".format_map(sysconfig.get_config_vars()))
]'`])

# PRMI_PYTHON
# Sets PYTHON, which is a full path or "no", and python_summary; with Python also PYTHON_CFLAGS and pythondir.
AC_DEFUN([PRMI_PYTHON], [
AC_ARG_VAR([PYTHON], [CPython 3.11 or later, or "no" (default: the first that has its headers and NumPy)])
AC_MSG_CHECKING([for CPython 3.11 or later, with headers and NumPy])
AS_CASE([$enable_sanitizer], [thread | fuzzer], [PYTHON=no])
AS_CASE([$PYTHON],
    [no], [python_summary="no, so the Python package is left out"],
    [""], [
        PYTHON=no
        python_summary="no CPython 3.11 or later with headers and NumPy, so the Python package is left out
                (Debian: python3-dev python3-numpy; or give PYTHON=PATH)"
        for prmi_name in python3 python /usr/bin/python3 python3.15 python3.14 python3.13 python3.12 python3.11; do
            PRMI_PYTHON_FAULT([$prmi_name])
            AS_IF([test -z "$prmi_fault" && PRMI_PYTHON_HAS([$prmi_name], [numpy])], [PYTHON=$prmi_name; break])
        done],
    [PRMI_PYTHON_FAULT(["$PYTHON"])
     AS_IF([test -n "$prmi_fault"], [
        AC_MSG_RESULT([no])
        AC_MSG_ERROR([PYTHON=$PYTHON $prmi_fault. Give CPython 3.11 or later with its headers, or PYTHON=no.])])])
test "$PYTHON" = no || PYTHON=`"$PYTHON" -c 'import sys; print(sys.executable)'`
AC_MSG_RESULT([$PYTHON])

AC_SUBST([MPI4PY_MPI_NAME], [no])
AS_IF([test "$PYTHON" != no], [
    PYTHON_CFLAGS=-isystem`"$PYTHON" -c 'import sysconfig; print(sysconfig.get_path("include"))'`
    PRMI_PYTHON_FOLDER
    PRMI_PYTHON_FOR_TESTS
    python_summary="$PYTHON, with the package in $prmi_folder"
    # The build needs no NumPy, so an interpreter that was asked for is taken without it.
    AS_IF([PRMI_PYTHON_HAS(["$PYTHON"], [numpy])], [],
        [python_summary="$python_summary (install NumPy before you import it)"])])
AC_SUBST([PYTHON_CFLAGS])
AC_SUBST([PYTHON_EMBED_LIBS])
AM_CONDITIONAL([HAVE_PYTHON], [test "$PYTHON" != no])
AM_CONDITIONAL([SANITIZED_PYTHON], [test "$PYTHON" != no && test "$enable_sanitizer" != no])
])
