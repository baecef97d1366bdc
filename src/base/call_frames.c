#include "base/call_frames.h"

#include <string.h>

#include "base/varint.h"

/* DWARF's numbers for the registers. */
#ifdef __aarch64__
enum {
    FP = 29,
    RETURN = 30,
    SP = 31
};
#else
enum {
    FP = 6,
    SP = 7,
    RETURN = 16
};
#endif

/* Instructions, as DWARF 5 names them in section 6.4.2. The first three hold an operand. */
enum {
    ADVANCE_LOC = 0x40,
    OFFSET = 0x80,
    RESTORE = 0xc0,
    NOP = 0,
    ADVANCE_LOC1 = 2,
    ADVANCE_LOC2,
    ADVANCE_LOC4,
    OFFSET_EXTENDED,
    RESTORE_EXTENDED,
    UNDEFINED,
    SAME_VALUE,
    REGISTER,
    REMEMBER_STATE,
    RESTORE_STATE,
    DEF_CFA,
    DEF_CFA_REGISTER,
    DEF_CFA_OFFSET,
    OFFSET_EXTENDED_SF = 0x11,
    NEGATE_RA_STATE = 0x2d,
    GNU_ARGS_SIZE,
};

enum {
    /* Version 1, then a 4-byte pointer, a 4-byte count, and 4-byte offsets from the header. */
    KNOWN_HEADER = 0x3b031b01,
    STATES_MAX = 4,
    UNKNOWN = INT32_MIN,
};

typedef struct {
    const uint8_t *at;
    const uint8_t *end;
} bytes;

typedef struct {
    uint32_t frame_register;
    int32_t frame_offset;
    int32_t return_offset;
    int32_t fp_offset;
} state;

typedef struct {
    uint64_t code_unit;
    int64_t data_unit;
    size_t pointer_size;
    uint64_t bytes_to_go; /* to the instruction that is asked about */
    bool has_arrived;
    state now;
    state initial;
    state remembered[STATES_MAX];
    size_t remembered_count;
} machine;

static uint64_t read_fixed(bytes *from, size_t size)
{
    from->at += size;
    return from->at <= from->end ? sl_fixed_get(from->at - size, size) : 0;
}

static uint64_t read_number(bytes *from)
{
    uint64_t value = 0;
    if (from->at >= from->end || !sl_varint_get(&from->at, from->end, &value))
        from->at = from->end;
    return value;
}

static int64_t read_signed(bytes *from)
{
    const uint8_t *start = from->at;
    uint64_t value = read_number(from);
    ptrdiff_t bits = 7 * (from->at - start);
    return (int64_t)(bits > 0 && bits < 64 && value >> (bits - 1) ? value - (1ULL << bits) : value);
}

static bytes entry_at(const uint8_t *start)
{
    uint32_t size = (uint32_t)sl_fixed_get(start, sizeof size);
    return (bytes){start + sizeof size, start + sizeof size + (size == UINT32_MAX ? 0 : size)};
}

/* ---- Instructions ---- */

static void advance(machine *run, uint64_t units)
{
    run->has_arrived = units * run->code_unit > run->bytes_to_go;
    run->bytes_to_go -= units * run->code_unit;
}

static void save(machine *run, uint64_t saved, int64_t offset)
{
    if (saved == FP)
        run->now.fp_offset = (int32_t)offset;
    else if (saved == RETURN)
        run->now.return_offset = (int32_t)offset;
}

static void restore(machine *run, uint64_t saved)
{
    save(run, saved, saved == FP ? run->initial.fp_offset : run->initial.return_offset);
}

static void run_on_register(machine *run, unsigned instruction, bytes *code)
{
    uint64_t target = read_number(code);
    if (instruction == OFFSET_EXTENDED)
        save(run, target, (int64_t)read_number(code) * run->data_unit);
    else if (instruction == OFFSET_EXTENDED_SF)
        save(run, target, read_signed(code) * run->data_unit);
    else if (instruction == RESTORE_EXTENDED)
        restore(run, target);
    else if (instruction == DEF_CFA || instruction == DEF_CFA_REGISTER)
        run->now.frame_register = (uint32_t)target;
    else
        save(run, target, instruction == SAME_VALUE ? 0 : UNKNOWN);
    if (instruction == DEF_CFA)
        run->now.frame_offset = (int32_t)read_number(code);
    else if (instruction == REGISTER)
        read_number(code);
}

/* Returns false for what only a function that realigns its stack needs, such as an expression. */
static bool run_one(machine *run, bytes *code)
{
    unsigned byte = *code->at++;
    unsigned instruction = byte >= ADVANCE_LOC ? byte & RESTORE : byte;
    if (instruction == ADVANCE_LOC)
        advance(run, byte - instruction);
    else if (instruction >= ADVANCE_LOC1 && instruction <= ADVANCE_LOC4)
        advance(run, read_fixed(code, (size_t)1 << (instruction - ADVANCE_LOC1)));
    else if (instruction == OFFSET)
        save(run, byte - instruction, (int64_t)read_number(code) * run->data_unit);
    else if (instruction == RESTORE)
        restore(run, byte - instruction);
    else if ((instruction >= OFFSET_EXTENDED && instruction <= REGISTER) ||
             instruction == DEF_CFA || instruction == DEF_CFA_REGISTER ||
             instruction == OFFSET_EXTENDED_SF)
        run_on_register(run, instruction, code);
    else if (instruction == DEF_CFA_OFFSET)
        run->now.frame_offset = (int32_t)read_number(code);
    else if (instruction == REMEMBER_STATE && run->remembered_count < STATES_MAX)
        run->remembered[run->remembered_count++] = run->now;
    else if (instruction == RESTORE_STATE && run->remembered_count > 0)
        run->now = run->remembered[--run->remembered_count];
    else if (instruction == GNU_ARGS_SIZE)
        read_number(code);
    else
        return instruction == NOP || instruction == NEGATE_RA_STATE;
    return true;
}

static bool run_all(machine *run, bytes code)
{
    while (code.at < code.end && !run->has_arrived) {
        if (!run_one(run, &code))
            return false;
    }
    return true;
}

/* ---- Entries ---- */

static size_t size_of_pointer(uint64_t encoding)
{
    return (encoding & 7) == 3 ? 4 : (encoding & 3) == 0 ? 8 : 0;
}

/* Runs the entry that several functions share. It refuses a signal's frame, and any layout but
 * the one that compilers write. */
static bool run_common_entry(machine *run, bytes entry)
{
    read_fixed(&entry, sizeof(uint32_t));
    const char *letters = (const char *)entry.at + 1;
    if (read_fixed(&entry, 1) != 1 || *letters != 'z')
        return false;
    entry.at += strlen(letters) + 1;
    run->code_unit = read_number(&entry);
    run->data_unit = read_signed(&entry);
    bool is_known = read_fixed(&entry, 1) == RETURN;
    uint64_t size = read_number(&entry);
    bytes data = {entry.at, entry.at + size};
    entry.at = data.end;
    while (is_known && *++letters) {
        size_t pointer_size = size_of_pointer(read_fixed(&data, 1));
        if (*letters == 'R')
            run->pointer_size = pointer_size;
        else if (*letters == 'P')
            data.at += pointer_size;
        is_known = *letters == 'L' || ((*letters == 'R' || *letters == 'P') && pointer_size);
    }
    is_known = is_known && run->pointer_size && run_all(run, entry);
    run->initial = run->now;
    return is_known;
}

/* Returns the entry of the last function that starts at or before an address, or NULL. */
static const uint8_t *search(uintptr_t base, uintptr_t address, uintptr_t *function)
{
    const int32_t *header = (const int32_t *)base;
    if (!header || header[0] != KNOWN_HEADER)
        return NULL;
    const int32_t(*rows)[2] = (const void *)&header[3];
    size_t low = 0;
    for (size_t high = (uint32_t)header[2]; low < high;) {
        size_t middle = (low + high) / 2;
        if (base + (uintptr_t)rows[middle][0] <= address)
            low = middle + 1;
        else
            high = middle;
    }
    if (low == 0)
        return NULL;
    *function = base + (uintptr_t)rows[low - 1][0];
    return (const uint8_t *)header + rows[low - 1][1];
}

sl_unwind_rule sl_unwind_rule_at(uintptr_t tables, uintptr_t address)
{
    uintptr_t function = 0;
    const uint8_t *start = search(tables, address, &function);
    bytes entry = start ? entry_at(start) : (bytes){0};
    if (entry.at == entry.end)
        return (sl_unwind_rule){0};
    const uint8_t *common = entry.at;
    common -= read_fixed(&entry, sizeof(uint32_t));
    machine run = {.bytes_to_go = address - function};
    if (!run_common_entry(&run, entry_at(common)))
        return (sl_unwind_rule){0};
    entry.at += run.pointer_size;
    if (address - function >= read_fixed(&entry, run.pointer_size))
        return (sl_unwind_rule){0};
    uint64_t skipped = read_number(&entry);
    entry.at += skipped;
    const state *found = &run.now;
    bool is_known = run_all(&run, entry);
    if (is_known && found->return_offset == UNKNOWN)
        return (sl_unwind_rule){function, .is_root = true};
    if (!is_known || found->return_offset >= 0 || found->fp_offset == UNKNOWN ||
        (found->frame_register != SP && found->frame_register != FP))
        return (sl_unwind_rule){.function = function};
    return (sl_unwind_rule){function,         found->frame_offset,         found->return_offset,
                            found->fp_offset, found->frame_register == FP, false};
}
