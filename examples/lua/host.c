/* Runs a Lua 5.4 script under Slotlight. docs/c-api.md walks through it. */
#include <pthread.h>
#include <stdalign.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include <lauxlib.h>
#include <lualib.h>
#include <slotlight/slotlight.h>

/* A block for Lua follows each of these. */
typedef struct header {
    alignas(max_align_t) struct header *next_dead;
    bool is_counted;
    bool is_dead;
} header;

static const char *const kinds[] = {
    [LUA_TSTRING] = "string",           [LUA_TTABLE] = "table",   [LUA_TFUNCTION] = "function",
    [LUA_TUSERDATA] = "userdata",       [LUA_TTHREAD] = "thread", [LUA_NUMTYPES] = "(upvalue)",
    [LUA_NUMTYPES + 1] = "(prototype)",
};

enum {
    KIND_COUNT = sizeof kinds / sizeof *kinds,
    DEPTH_MAX = 200,
    CHECKPOINT_PERIOD_US = 100000,
};

static sl_recorder *recorder; /* NULL with only the probes, and then every call does nothing */
static sl_lane *lane;
static sl_name_id class_names[KIND_COUNT];
static sl_origin origin;
static uint64_t until_counted;

static lua_State *running; /* NULL before and after the script */
static header *dead;
static bool is_closing;

static sl_text text(const char *string)
{
    return (sl_text){string, strlen(string), NULL};
}

/* ---- Stacks ---- */

/* The allocator is not told which coroutine runs. A hook also has Lua keep its lines up to date. */
static void note_coroutine(lua_State *lua, lua_Debug *event)
{
    (void)event;
    running = lua;
}

static bool read_frame(int level, lua_Debug *frame)
{
    return running && lua_getstack(running, level, frame) && lua_getinfo(running, "Sln", frame);
}

static const char *file_of(const lua_Debug *frame)
{
    return frame->source[0] == '@' ? frame->source + 1 : frame->short_src;
}

/* A C function has no file, so reports charge its caller. */
static sl_frame_id name_frame(const lua_Debug *frame)
{
    sl_file_id file = 0;
    if (frame->what[0] != 'C')
        file = sl_file_intern(recorder, &(sl_file_info){.path = text(file_of(frame))});
    const char *name = frame->name ? frame->name : frame->what[0] == 'm' ? "(main)" : "(function)";
    return sl_frame_intern(recorder, text(""), text(name), file, file ? frame->currentline : 0);
}

static sl_stack_id capture_stack(void)
{
    sl_frame_id frames[DEPTH_MAX + 1];
    int depth = 0;
    for (lua_Debug frame; depth < DEPTH_MAX && read_frame(depth, &frame); depth++)
        frames[depth] = name_frame(&frame);
    if (depth == DEPTH_MAX)
        frames[depth++] = sl_frame_intern(recorder, text(""), text("(deeper)"), 0, 0);
    sl_stack_id stack = 0;
    while (depth > 0)
        stack = sl_stack_push(recorder, stack, frames[--depth]);
    return stack;
}

/* ---- Births ---- */

static void fire_probe(size_t kind)
{
    lua_Debug frame;
    bool has_site = false;
    for (int level = 0; !has_site && read_frame(level, &frame); level++)
        has_site = frame.what[0] != 'C';
    sl_probe_object(kinds[kind], has_site ? file_of(&frame) : NULL,
                    has_site ? frame.currentline : 0);
}

static void note_birth(header *object, size_t kind, size_t size)
{
    if (sl_probes_traced(SL_PROBE_OBJECT_ALLOCATE))
        fire_probe(kind);
    if (--until_counted > 0 || sl_recorder_has_failed(recorder))
        return;
    until_counted = sl_lane_draw_gap(lane);
    origin.stack = capture_stack();
    origin.class_name = class_names[kind];
    object->is_counted = true;
    sl_lane_allocate(lane, sl_lane_intern(lane, &origin), (uintptr_t)object, size);
}

/* ---- Deaths ---- */

/* A counted object's header stays until the recorder has asked about it. */
static void note_death(header *block)
{
    if (running && (void *)(block + 1) == lua_getextraspace(running))
        running = NULL;
    if (!block->is_counted) {
        free(block);
        return;
    }
    *block = (header){.next_dead = dead, .is_dead = true};
    dead = block;
}

static sl_fate judge(uintptr_t object, uint64_t *bytes)
{
    (void)bytes;
    return ((header *)object)->is_dead ? SL_FATE_DEAD : SL_FATE_YOUNG;
}

static void settle(unsigned flags)
{
    sl_cycle_begin(recorder, &(sl_cycle_start){.flags = flags, .thread = origin.thread});
    sl_recorder_collect(recorder, flags, judge);
    for (header *next = NULL; dead; dead = next) {
        next = dead->next_dead;
        free(dead);
    }
}

/* Lua tells of a collection only by running finalizers, after its sweep. This one's object is
 * garbage in each, and is armed again. */
static int note_collection(lua_State *lua)
{
    if (is_closing)
        return 0;
    sl_probe_gc(SL_PROBE_GC_BEGIN, true);
    settle(SL_COLLECT_FULL);
    sl_probe_gc(SL_PROBE_GC_END, true);
    lua_getmetatable(lua, 1);
    lua_setmetatable(lua, 1);
    return 0;
}

/* For a new block, `old_size` is the kind of object that it is for. */
static void *allocate(void *unused, void *memory, size_t old_size, size_t size)
{
    (void)unused;
    header *block = memory ? (header *)memory - 1 : NULL;
    if (size == 0) {
        if (block)
            note_death(block);
        return NULL;
    }
    block = size < SIZE_MAX - sizeof *block ? realloc(block, sizeof *block + size) : NULL;
    if (block && !memory) {
        *block = (header){0};
        if (old_size < KIND_COUNT && kinds[old_size])
            note_birth(block, old_size, size);
    }
    return block ? block + 1 : NULL;
}

/* ---- The run ---- */

/* A thread of its own also times the objects that the script made just before it blocked. */
static void *write_checkpoints(void *unused)
{
    while (sl_recorder_checkpoint(recorder) == SL_OK)
        usleep(CHECKPOINT_PERIOD_US);
    return unused;
}

static void start_recording(const char *script)
{
    recorder = sl_recorder_open_from_environment();
    sl_recorder_describe(recorder, "runtime", text("lua " LUA_VERSION_MAJOR "." LUA_VERSION_MINOR));
    sl_recorder_describe(recorder, "program", text(script));
    sl_recorder_warn(recorder, "lua",
                     "bytes leave out what tables hold, and GC pauses are not timed");
    for (size_t kind = 0; kind < KIND_COUNT; kind++)
        class_names[kind] = kinds[kind] ? sl_name_create(recorder, text(kinds[kind])) : 0;
    origin.thread = sl_name_create(recorder, text("main"));
    origin.path = sl_name_create(recorder, text("malloc"));
    lane = sl_lane_open(recorder);
    until_counted = sl_lane_draw_gap(lane);
}

static void prepare(lua_State *lua, int argc, char **argv)
{
    luaL_openlibs(lua);
    lua_newtable(lua);
    for (int i = 1; i < argc; i++) {
        lua_pushstring(lua, argv[i]);
        lua_rawseti(lua, -2, i - 1);
    }
    lua_setglobal(lua, "arg");
    lua_newtable(lua);
    luaL_newlib(lua, ((luaL_Reg[]){{"__gc", note_collection}, {NULL, NULL}}));
    lua_setmetatable(lua, -2);
    lua_pop(lua, 1);
    lua_sethook(lua, note_coroutine, LUA_MASKCALL | LUA_MASKRET | LUA_MASKLINE, 0);
}

int main(int argc, char **argv)
{
    if (argc < 2) {
        fputs("usage: slotlight-lua SCRIPT [ARGUMENT...]\n", stderr);
        return 2;
    }
    start_recording(argv[1]);
    lua_State *lua = lua_newstate(allocate, NULL);
    if (!lua)
        return 1;
    pthread_t timer;
    bool has_timer = pthread_create(&timer, NULL, write_checkpoints, NULL) == 0;
    prepare(lua, argc, argv);
    bool has_failed = luaL_dofile(lua, argv[1]);
    if (has_failed)
        fprintf(stderr, "%s\n", luaL_tolstring(lua, -1, NULL));
    is_closing = true;
    lua_gc(lua, LUA_GCCOLLECT);
    settle(SL_COLLECT_FULL | SL_COLLECT_CLOSING);
    sl_recorder_seal(recorder);
    lua_close(lua);
    if (has_timer)
        pthread_join(timer, NULL);
    sl_recorder_close(recorder);
    return has_failed;
}
