/* The constants of the .slot format, shared by the writer and the reader.
 * docs/format.md gives each record's fields. Numbers here are never reused or changed. */
#ifndef SL_FORMAT_FORMAT_H
#define SL_FORMAT_FORMAT_H

#include <stdint.h>

#define SL_FORMAT_MAGIC "\x89SLOT\r\n\x1a"

/*  0       8         12       20
 *  | magic | version | run id | records ...
 *            u32 LE    u64 LE   tag (1 byte), payload size (varint), payload */
enum {
    SL_FORMAT_VERSION = 1,
    SL_MAGIC_SIZE = 8,
    SL_VERSION_OFFSET = 8,
    SL_RUN_OFFSET = 12,
    SL_HEADER_SIZE = 20,
};

typedef enum {
    SL_TAG_NONE = 0,
    SL_TAG_PROCESS = 1,
    SL_TAG_PROPERTY = 2,
    SL_TAG_WARNING = 3,
    SL_TAG_STRING = 4,
    SL_TAG_FILE = 5,
    SL_TAG_FRAME = 6,
    SL_TAG_STACK = 7,
    SL_TAG_NAME = 8,
    SL_TAG_ORIGIN = 9,
    SL_TAG_COUNTERS = 10,
    SL_TAG_ALLOCATED = 11,
    SL_TAG_FREED = 12,
    SL_TAG_RESIZED = 13,
    SL_TAG_COLLECTION = 14,
    SL_TAG_END = 15,
    SL_TAG_CYCLE = 16,
    SL_TAG_PHASE = 17,
    SL_TAG_PAUSES = 18,
    SL_TAG_LOOK = 19,
    SL_TAG_PAGE = 20,
    SL_TAG_HEAP_FRAME = 21,
    SL_TAG_STRAGGLERS = 22,
    SL_TAG_SURVEY = 23,
    SL_TAG_MEMORY = 24,
    SL_TAG_SAMPLING = 25,
    SL_TAG_THREAD = 26,
    SL_TAG_THREAD_END = 27,
    SL_TAG_SAMPLES = 28,
    SL_TAG_COMPILATION = 29,
    SL_TAG_TRIGGER = 30,
    SL_TAG_PINNED = 31,
    SL_TAG_SPELL = 32,
    SL_TAG_BUFFERS = 33,
    SL_TAG_SNAPSHOT = 34,
    SL_TAG_TRACKED = 35,
    SL_TAG_TYPE = 36,
    SL_TAG_OBJECTS = 37,
    SL_TAG_SNAPSHOT_END = 38,
    SL_TAG_WATCH = 39,
    SL_TAG_PIECE = 40,
    SL_TAG_CARRIED = 41,
    SL_TAG_RESUME = 42,
    SL_TAG_COUNTED = 43,
    SL_TAG_CHECKPOINT = 44,
    SL_TAG_EPOCH = 45,
    SL_TAG_ACCRUED = 46,
    SL_TAG_RESIDENT = 47,
    SL_TAG_NATIVE = 48,
    SL_TAG_BLOCKS = 49,
    SL_TAG_COVERED = 50,
    SL_TAG_BREAKDOWN = 51,
    SL_TAG_PROPORTIONAL = 52,
    SL_TAG_COPIED = 53,
    SL_TAG_SHARING = 54,
    SL_TAG_UNPROTECTED = 55,
    SL_TAG_REQUEST = 56,
    SL_TAG_LOAD = 57,
} sl_tag;

/* A snapshot's objects are a list of items. Each starts with step << 2 | kind, where the step is
 * signed, in words, and from the last object's address. */
typedef enum {
    SL_ITEM_OBJECT = 0,    /* its type and bytes follow */
    SL_ITEM_REFERENCE = 1, /* from that object */
    SL_ITEM_LABELLED = 2,  /* the same, and a name follows */
    SL_ITEM_TITLE = 3,     /* of that object; its step is 0, and text follows */
} sl_item_kind;

enum {
    SL_ITEM_KIND_BITS = 2,
    SL_WORD_SHIFT = 3,
    SL_COLLECTION_NUMBER_MASK = 0x3fffffff, /* a snapshot's numbers of collections wrap around */
};

/* No object is bigger, so a heap's bytes add up in 64 bits. */
#define SL_OBJECT_BYTES_MAX (UINT64_C(1) << 40)

/* The first number of a row of samples. Its times are in microseconds. */
enum {
    SL_SAMPLE_STATE_MASK = 0x0f,
    SL_SAMPLE_HAS_THREAD = 0x10,
    SL_SAMPLE_HAS_COUNT = 0x20,
    SL_SAMPLE_IS_PROVISIONAL = 0x40,
    SL_SAMPLE_IS_UNLOCKED = 0x80,
    SL_SAMPLE_UNIT_NS = 1000,
};

/* The fields of a breakdown of resident memory, after its time. Most are bytes. */
typedef enum {
    /* Resident, by the kernel's count of each mapping. */
    SL_FACT_RESIDENT,
    SL_FACT_FILES,
    SL_FACT_STACKS,
    SL_FACT_EXECUTABLE,    /* in no file */
    SL_FACT_RECORDING,     /* this file's own mapping */
    SL_FACT_ARENAS,        /* glibc's */
    SL_FACT_THREAD_ARENAS, /* the part of that which is not the main one */

    /* By malloc's own count, which takes in what was never touched. */
    SL_FACT_ALLOCATOR, /* an sl_allocator_kind */
    SL_FACT_MALLOC_USED,
    SL_FACT_MALLOC_MAPPED, /* glibc: used, outside the arenas; jemalloc: all that may be resident */

    /* The profiler's. */
    SL_FACT_OWN_PAGES,
    SL_FACT_OWN_MALLOC,

    /* The runtime's, as in an `sl_heap_census`. */
    SL_FACT_HEAP,
    SL_FACT_LIVE,
    SL_FACT_BUFFERS,
    SL_FACT_BIG_BUFFERS,
    SL_FACT_CODE,
    SL_FACT_JIT_DATA,
    SL_FACT_UNTOUCHED,
    SL_FACT_UNTOUCHED_NATIVE,
    SL_FACT_IS_WHOLE,
    SL_FACT_IS_LAST,

    /* When recording began, in this process or one that it was forked from. */
    SL_FACT_EARLIER_USED,     /* of malloc's */
    SL_FACT_EARLIER_REPORTED, /* the part of that which the runtime reported */
    SL_FACT_EARLIER_BIG_BUFFERS,
    SL_FACTS,
} sl_fact;

/* A row of blocks starts with flags << 2 | change. Its times are in the unit of samples. */
enum {
    SL_BLOCK_CHANGE_BITS = 2,
};

/* A page's slots are written as runs against its last frame. A run starts with count << 2 | kind.
 */
typedef enum {
    SL_RUN_SAME = 0,
    SL_RUN_DIED = 1,
    SL_RUN_FILL = 2, /* one value follows */
    SL_RUN_LIST = 3, /* a value follows for each slot */
} sl_run_kind;

enum {
    SL_RUN_KIND_BITS = 2,
};

/* A page is sparse if it has survivors, in at most one of this many slots. */
enum {
    SL_SPARSE_SLOTS_PER_SURVIVOR = 10,
};

/* The key of the property that has the file name that was asked for, without its folder. */
#define SL_OUTPUT_PROPERTY "output"

/* The key of the property that has the container's memory limit, in bytes. */
#define SL_LIMIT_PROPERTY "memory limit"

/* In rows of copied pages: the causes that findings know, and an untracked object's frame. */
#define SL_COPIED_BY_WRITES "writes"
#define SL_COPIED_BY_NEW_OBJECTS "free slots"
#define SL_COPIED_BY_GC "GC"
#define SL_UNKNOWN_SITE "(unknown site)"

/* The owner of the frame that marks a load, and the method of the one that names its file. */
#define SL_LOAD_MARK_OWNER "(load) "
#define SL_LOADING_METHOD "(loading)"

/* With a reason after it, the key of the property that names the setting for that reason. */
#define SL_SETTING_PROPERTY "setting for "

/* With its name after it, the key of a variable that tunes malloc or the GC, if that was set. */
#define SL_VARIABLE_PROPERTY "variable "

/* Busy time has at most this much of the gap between two collections, or two such batches of
 * objects. */
enum {
    SL_BUSY_GAP_NS = 250000000,
    SL_BUSY_OBJECTS = 4096,
};

/* How a recording with an END record ended. */
enum {
    SL_END_COMPLETE = 0,
    SL_END_EARLY = 1,
    SL_END_ROTATED = 2,
};

/* A COUNTERS record holds three little-endian 64-bit totals for each of its origins:
 * objects, bytes at birth, and bytes gained (signed) before their first collection. */
enum {
    SL_COUNTER_SIZE = 24,
};

#endif
