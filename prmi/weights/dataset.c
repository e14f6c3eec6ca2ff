/* All use of libnetcdf. It brings dozens of other libraries, so it is loaded only when a file is opened. */
#include "prmi/weights/dataset.h"

#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <netcdf.h>
#include <pthread.h>
#include <stdlib.h>
#include <strings.h>
#include <sys/stat.h>
#include <unistd.h>

#include "prmi/weights/classic.h"
#include "prmi/weights/read.h"
#include "sidl/runtime/object/raise.h"

/* clang-format off */
#define NETCDF_FUNCTIONS(EACH) \
    EACH(open) EACH(close) EACH(strerror) \
    EACH(inq_dimid) EACH(inq_dimlen) \
    EACH(inq_varid) EACH(inq_var) EACH(inq_vardimid) EACH(get_vara_double) \
    EACH(inq_att) EACH(get_att_double) EACH(get_att_text) EACH(get_att_string) EACH(free_string)
/* clang-format on */
#define DECLARE(name) __typeof__(nc_##name) *name;
#define LOOK_UP(name) found = found && (netcdf.name = dlsym(library, "nc_" #name));

/* libnetcdf is not thread-safe. This is held while a dataset is open, and guards `netcdf` too. */
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct {
    bool is_loaded;
    int (*set_hdf5_printer)(int64_t stack, void *printer, void *data); /* NULL without NetCDF-4 */
    NETCDF_FUNCTIONS(DECLARE)
} netcdf;

static bool load(const char *path, sidl_BaseInterface *ex)
{
    if (netcdf.is_loaded)
        return true;
    /* The bare name comes first, since it finds a copy that the program has already. */
    void *library = dlopen(NETCDF_SONAME, RTLD_NOW);
    if (!library && NETCDF_FOLDER[0])
        library = dlopen(NETCDF_FOLDER "/" NETCDF_SONAME, RTLD_NOW);
    bool found = library;
    NETCDF_FUNCTIONS(LOOK_UP)
    if (!found) {
        sidl_raise(ex, PRMI_IO_EXCEPTION,
                   "the weight file %s cannot be read without NetCDF: %s. Install " NETCDF_SONAME
                   ", or add its folder to LD_LIBRARY_PATH.",
                   path, dlerror());
        return false;
    }
    netcdf.set_hdf5_printer = dlsym(library, "H5Eset_auto2");
    netcdf.is_loaded = true;
    return true;
}

bool prmi_dataset_damaged(const struct prmi_dataset *dataset, sidl_BaseInterface *ex, const char *format, ...)
{
    char reason[256];
    va_list values;
    va_start(values, format);
    vsnprintf(reason, sizeof reason, format, values);
    va_end(values);
    sidl_raise(ex, PRMI_IO_EXCEPTION, "the weight file %s is damaged: %s. Copy or make it again.",
               dataset->path, reason);
    return false;
}

static bool open_file(struct prmi_dataset *dataset, sidl_BaseInterface *ex)
{
    /* Opening a FIFO would otherwise wait for a writer. */
    const int descriptor = open(dataset->path, O_RDONLY | O_NONBLOCK | O_NOCTTY | O_CLOEXEC);
    struct stat status;
    if (descriptor < 0 || fstat(descriptor, &status) != 0)
        sidl_raise_errno(ex, PRMI_IO_EXCEPTION, errno, "the weight file %s cannot be opened%s", dataset->path,
                         strstr(dataset->path, "://") ? " (it must be a local file, not a URL)" : "");
    else if (!S_ISREG(status.st_mode))
        sidl_raise(ex, PRMI_IO_EXCEPTION, "the weight file %s cannot be opened: it is %s.", dataset->path,
                   S_ISDIR(status.st_mode) ? "a folder" : "not a regular file");
    else if (!(dataset->file = fdopen(descriptor, "r")))
        sidl_raise_memory(ex, "a weight file");
    else
        dataset->size = (uint64_t)status.st_size;
    if (!dataset->file && descriptor >= 0)
        close(descriptor);
    return dataset->file;
}

static bool is_whole(const struct prmi_dataset *dataset, sidl_BaseInterface *ex)
{
    uint64_t needed;
    if (dataset->size == 0)
        return prmi_dataset_damaged(dataset, ex, "it is empty");
    if (!prmi_classic_size(dataset->file, dataset->size, &needed))
        return prmi_dataset_damaged(dataset, ex, "its header is cut short, or is not NetCDF's");
    if (dataset->size < needed)
        return prmi_dataset_damaged(dataset, ex, "it is cut short, at %" PRIu64 " of %" PRIu64 " bytes",
                                    dataset->size, needed);
    return true;
}

static bool open_in_netcdf(struct prmi_dataset *dataset, sidl_BaseInterface *ex)
{
    /* libnetcdf turns HDF5's printing of errors off, but only for the first thread that uses it. */
    if (netcdf.set_hdf5_printer)
        netcdf.set_hdf5_printer(0, NULL, NULL);
    /* It never sees the user's path, which it might take for a URL or rewrite. */
    char name[32];
    snprintf(name, sizeof name, "/proc/self/fd/%d", fileno(dataset->file));
    const int status = netcdf.open(name, NC_NOWRITE, &dataset->id);
    if (status != NC_NOERR)
        sidl_raise(
            ex, PRMI_IO_EXCEPTION,
            "the weight file %s cannot be opened (%s). It may be cut short, damaged, still being written, "
            "or not a NetCDF file.",
            dataset->path, netcdf.strerror(status));
    return status == NC_NOERR;
}

static void leave(struct prmi_dataset *dataset)
{
    fesetenv(&dataset->environment);
    pthread_mutex_unlock(&lock);
    fclose(dataset->file);
}

bool prmi_dataset_open(struct prmi_dataset *dataset, const char *path, sidl_BaseInterface *ex)
{
    *dataset = (struct prmi_dataset){.path = path};
    if (!open_file(dataset, ex))
        return false;
    pthread_mutex_lock(&lock);
    /* Models often run with floating-point traps, which converting a signalling NaN would spring. */
    feholdexcept(&dataset->environment);
    if (is_whole(dataset, ex) && load(path, ex) && open_in_netcdf(dataset, ex))
        return true;
    leave(dataset);
    return false;
}

void prmi_dataset_close(struct prmi_dataset *dataset)
{
    netcdf.close(dataset->id);
    leave(dataset);
}

bool prmi_dataset_has_variable(const struct prmi_dataset *dataset, const char *name)
{
    int id;
    return netcdf.inq_varid(dataset->id, name, &id) == NC_NOERR;
}

bool prmi_dataset_dimension(const struct prmi_dataset *dataset, const char *name, size_t *length)
{
    int id;
    return netcdf.inq_dimid(dataset->id, name, &id) == NC_NOERR &&
           netcdf.inq_dimlen(dataset->id, id, length) == NC_NOERR;
}

static bool begins_with(const char *text, const char *beginning)
{
    return text && strncasecmp(text, beginning, strlen(beginning)) == 0;
}

bool prmi_dataset_says(const struct prmi_dataset *dataset, const char *name, const char *beginning)
{
    nc_type type;
    size_t length;
    char *text = NULL;
    if (netcdf.inq_att(dataset->id, NC_GLOBAL, name, &type, &length) != NC_NOERR)
        return false;
    if (type == NC_STRING) {
        if (length != 1 || netcdf.get_att_string(dataset->id, NC_GLOBAL, name, &text) != NC_NOERR)
            return false;
        const bool says = begins_with(text, beginning);
        netcdf.free_string(1, &text);
        return says;
    }
    text = calloc(length + 1, 1);
    const bool says = text && netcdf.get_att_text(dataset->id, NC_GLOBAL, name, text) == NC_NOERR &&
                      begins_with(text, beginning);
    free(text);
    return says;
}

static bool succeeded(const struct prmi_dataset *dataset, const char *name, int status,
                      sidl_BaseInterface *ex)
{
    if (status == NC_ENOTVAR)
        return prmi_dataset_damaged(dataset, ex, "it has no variable '%s'", name);
    if (status != NC_NOERR)
        return prmi_dataset_damaged(dataset, ex, "'%s' cannot be read (%s)", name, netcdf.strerror(status));
    return true;
}

static bool is_of_kind(nc_type type, enum prmi_numbers kind)
{
    if (type == NC_FLOAT || type == NC_DOUBLE)
        return kind == PRMI_REALS;
    return kind == PRMI_INTEGERS && type >= NC_BYTE && type <= NC_UINT64 && type != NC_CHAR;
}

static double fill_of(const struct prmi_dataset *dataset, int variable, nc_type type)
{
    static const double defaults[] = {[NC_BYTE] = NC_FILL_BYTE,
                                      [NC_UBYTE] = NC_FILL_UBYTE,
                                      [NC_SHORT] = NC_FILL_SHORT,
                                      [NC_USHORT] = NC_FILL_USHORT,
                                      [NC_INT] = NC_FILL_INT,
                                      [NC_UINT] = NC_FILL_UINT,
                                      [NC_INT64] = (double)NC_FILL_INT64,
                                      [NC_UINT64] = (double)NC_FILL_UINT64,
                                      [NC_FLOAT] = NC_FILL_FLOAT,
                                      [NC_DOUBLE] = NC_FILL_DOUBLE};
    size_t length;
    double fill;
    if (netcdf.inq_att(dataset->id, variable, "_FillValue", NULL, &length) == NC_NOERR && length == 1 &&
        netcdf.get_att_double(dataset->id, variable, "_FillValue", &fill) == NC_NOERR)
        return fill;
    return defaults[type];
}

bool prmi_dataset_variable(const struct prmi_dataset *dataset, const char *name, enum prmi_numbers kind,
                           int dims, struct prmi_variable *variable, sidl_BaseInterface *ex)
{
    *variable = (struct prmi_variable){.name = name, .columns = 1};
    nc_type type = NC_NAT;
    int found_dims = 0;
    int status = netcdf.inq_varid(dataset->id, name, &variable->id);
    if (status == NC_NOERR)
        status = netcdf.inq_var(dataset->id, variable->id, NULL, &type, &found_dims, NULL, NULL);
    if (!succeeded(dataset, name, status, ex))
        return false;
    if (found_dims != dims)
        return prmi_dataset_damaged(dataset, ex, "'%s' has rank %d, not %d", name, found_dims, dims);
    if (!is_of_kind(type, kind))
        return prmi_dataset_damaged(dataset, ex, "'%s' is not of %s type", name,
                                    kind == PRMI_REALS ? "a real" : "an integer");
    variable->fill = fill_of(dataset, variable->id, type);
    int dimensions[2];
    status = netcdf.inq_vardimid(dataset->id, variable->id, dimensions);
    if (status == NC_NOERR)
        status = netcdf.inq_dimlen(dataset->id, dimensions[0], &variable->rows);
    if (status == NC_NOERR && dims == 2)
        status = netcdf.inq_dimlen(dataset->id, dimensions[1], &variable->columns);
    return succeeded(dataset, name, status, ex);
}

bool prmi_dataset_read(const struct prmi_dataset *dataset, const struct prmi_variable *variable, size_t first,
                       size_t count, double values[], sidl_BaseInterface *ex)
{
    const size_t starts[] = {first, 0};
    const size_t counts[] = {count, variable->columns};
    /* HDF5 stores nothing for a part that was neither written nor filled. */
    memset(values, 0, count * variable->columns * sizeof *values);
    const int status = netcdf.get_vara_double(dataset->id, variable->id, starts, counts, values);
    return succeeded(dataset, variable->name, status, ex);
}
