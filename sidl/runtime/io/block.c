/* Gets the memory of blocks from the system: from the heap, as private mappings, or as shared ones. */
#include "sidl/runtime/io/block.h"

#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>
#include <utlist.h>

#include "sidl/runtime/io/memory_file.h"

enum {
    SMALLEST_MAPPED = 128 << 10,
    HUGE_PAGE = 2 << 20,
    MOST_SEARCHED = 256,
    MOST_FILES = 128,
    DESCRIPTORS_PER_FILE = 16 /* that the process may have; the rest are the program's and the links' */
};

static struct {
    struct sidl_block *mapped;
    size_t files;
    uint64_t last_number;
} blocks;

static void *map_private(size_t size)
{
    void *start = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    return start == MAP_FAILED ? NULL : start;
}

/* The user's memory begins at the first multiple of `alignment` that leaves room for the block. */
static struct sidl_block *place(char *start, size_t size, size_t alignment)
{
    char *memory = start + sizeof(struct sidl_block);
    struct sidl_block *block = (struct sidl_block *)(void *)(memory + -(uintptr_t)memory % alignment) - 1;
    *block = (struct sidl_block){start, size, .file = -1};
    if (size >= SMALLEST_MAPPED)
        DL_PREPEND2(blocks.mapped, block, prev_mapped, next_mapped);
    return block;
}

struct sidl_block *sidl_block_create(size_t size)
{
    char *start = size < SMALLEST_MAPPED ? malloc(size) : map_private(size);
    if (start && size >= SMALLEST_MAPPED)
        madvise(start, size, MADV_HUGEPAGE);
    return start ? place(start, size, SIDL_BLOCK_LINE) : NULL;
}

/* There a file's page may be refused when it is first touched, with SIGBUS. */
static bool is_overcommit_strict(void)
{
    char mode = '0';
    const int file = open("/proc/sys/vm/overcommit_memory", O_RDONLY | O_CLOEXEC);
    if (file < 0)
        return true;
    const bool is_read = read(file, &mode, 1) == 1;
    close(file);
    return !is_read || mode == '2';
}

/* Where address space is counted, a fork may find none to make the block private again. */
bool sidl_block_may_share(void)
{
    struct rlimit files, space;
    return blocks.files < MOST_FILES && getrlimit(RLIMIT_NOFILE, &files) == 0 &&
           blocks.files < files.rlim_cur / DESCRIPTORS_PER_FILE && getrlimit(RLIMIT_AS, &space) == 0 &&
           space.rlim_cur == RLIM_INFINITY && !is_overcommit_strict();
}

/* With room to align the file, for a system that does give it huge pages. */
static size_t reserved_for(size_t size)
{
    return size + HUGE_PAGE + sizeof(struct sidl_block);
}

struct sidl_block *sidl_block_create_shared(size_t size)
{
    char *start = map_private(reserved_for(size));
    if (!start)
        return NULL;
    madvise(start, reserved_for(size), MADV_NOHUGEPAGE);
    struct sidl_block *block = place(start, size, HUGE_PAGE);
    char *memory = sidl_block_memory(block);
    block->has_been_shared = block->is_untouched = true;
    block->file = sidl_memory_file_create(size, 0);
    blocks.files += block->file >= 0;
    if (block->file < 0 ||
        mmap(memory, size, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_FIXED, block->file, 0) == MAP_FAILED) {
        sidl_block_destroy(block);
        return NULL;
    }
    madvise(memory, size, MADV_HUGEPAGE);
    block->number = ++blocks.last_number;
    memcpy(memory + size - sizeof block->number, &block->number, sizeof block->number);
    return block;
}

static void close_file(struct sidl_block *block)
{
    close(block->file);
    block->file = -1;
    blocks.files--;
}

void sidl_block_destroy(struct sidl_block *block)
{
    if (block->size < SMALLEST_MAPPED) {
        free(block->start);
        return;
    }
    /* Peers may keep their mappings for a while, but not the memory. */
    if (block->file >= 0) {
        fallocate(block->file, FALLOC_FL_PUNCH_HOLE | FALLOC_FL_KEEP_SIZE, 0, (off_t)block->size);
        close_file(block);
    }
    DL_DELETE2(blocks.mapped, block, prev_mapped, next_mapped);
    munmap(block->start, block->has_been_shared ? reserved_for(block->size) : block->size);
}

void sidl_block_note_taken(struct sidl_block *block)
{
    if (block->size < SMALLEST_MAPPED)
        return;
    DL_DELETE2(blocks.mapped, block, prev_mapped, next_mapped);
    DL_PREPEND2(blocks.mapped, block, prev_mapped, next_mapped);
}

struct sidl_block *sidl_block_find(const void *start, size_t size)
{
    struct sidl_block *block = blocks.mapped;
    for (int searched = 0; block && searched < MOST_SEARCHED; searched++, block = block->next_mapped) {
        const size_t offset = (uintptr_t)start - (uintptr_t)sidl_block_memory(block);
        const size_t capacity = block->size - SIDL_BLOCK_OVERHEAD;
        if (offset <= capacity && size <= capacity - offset)
            return block;
    }
    return NULL;
}

/* A private mapping of the file takes the shared one's place in one step, so other threads may go on using
 * it. Nobody writes the file after that. A trial comes first, as a refusal could leave a hole; mremap would
 * not, but UCX's hook for it drops the new address. */
static void make_private(struct sidl_block *block, bool is_child)
{
    if (!is_child)
        memset(sidl_block_memory(block) + block->size - sizeof block->number, 0, sizeof block->number);
    const int flags = MAP_PRIVATE | MAP_NORESERVE;
    void *trial = mmap(NULL, block->size, PROT_READ | PROT_WRITE, flags, block->file, 0);
    char *memory = sidl_block_memory(block);
    /* A child that lacks the array crashes, which is better than one that shares it. */
    if (trial == MAP_FAILED || munmap(trial, block->size) != 0 ||
        mmap(memory, block->size, PROT_READ | PROT_WRITE, flags | MAP_FIXED, block->file, 0) == MAP_FAILED)
        madvise(memory, block->size, MADV_DONTFORK);
    close_file(block);
    block->is_spent = true;
}

/* The parent goes on sharing a block that is idle or being filled: the child has no use for what that holds.
 */
void sidl_blocks_unshare(bool is_child)
{
    for (struct sidl_block *block = blocks.mapped; block && blocks.files > 0; block = block->next_mapped)
        if (block->file >= 0 && (is_child || (!block->is_idle && block->writers == 0)))
            make_private(block, is_child);
}
