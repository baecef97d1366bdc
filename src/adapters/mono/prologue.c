/*  push rbp; mov rbp, rsp                        or neither, and then:
 *  [mov eax, PAGES; a loop that takes them]
 *  sub rsp, N; [test [rsp], rsp]                 once for each page, and once for the rest
 *  [mov [rsp + N], rsp; mov [rsp + N], rbp]      if it sets up a transition
 *  mov [rsp + N], REGISTER                       for each that the method must preserve */
#include "adapters/mono/prologue.h"

#include <string.h>

#define TAKE(reader, bytes) take(reader, bytes, sizeof(bytes) - 1)

enum {
    RETURN = 0xc3,
    PAGE = 4096,
    BX = 3,
    SP = 4,
    BP = 5,
};

/* It sees only the instructions that have run. */
typedef struct {
    const uint8_t *at;
    const uint8_t *end;
} reader;

static bool take(reader *code, const char *bytes, size_t size)
{
    bool is_there = (size_t)(code->end - code->at) >= size && memcmp(code->at, bytes, size) == 0;
    code->at += is_there ? size : 0;
    return is_there;
}

static uint32_t take_operand(reader *code, size_t size)
{
    uint32_t value = 0;
    memcpy(&value, code->at, size);
    code->at = (size_t)(code->end - code->at) > size ? code->at + size : code->end;
    return value;
}

/* Returns false inside the loop, where the size is in a register. */
static bool read_size(reader *code, uint32_t *size)
{
    if (TAKE(code, "\xb8")) {
        *size = take_operand(code, 4) * PAGE;
        if (!TAKE(code, "\x48\x81\xec\0\x10\0\0\x48\x85\x24\x24\x48\x83\xe8\x01\x48\x83\xf8\0\x75"))
            return false;
        take_operand(code, 1);
    }
    do {
        if (TAKE(code, "\x48\x83\xec"))
            *size += take_operand(code, 1);
        else if (TAKE(code, "\x48\x81\xec"))
            *size += take_operand(code, 4);
    } while (TAKE(code, "\x48\x85\x24\x24"));
    return true;
}

/* rbx is the only register that is saved before rbp. */
static bool read_save(reader *code, unsigned number, uint32_t *offset)
{
    static const uint8_t operand_sizes[] = {0, 1, 4};
    for (unsigned form = 0; form < sizeof operand_sizes; form++) {
        const char bytes[] = {0x48, (char)0x89, (char)(form << 6 | number << 3U | 4), 0x24};
        if (take(code, bytes, sizeof bytes)) {
            *offset = take_operand(code, operand_sizes[form]);
            return true;
        }
    }
    return false;
}

sl_frame_rule sl_prologue_read(const uint8_t *start, size_t offset, bool is_next)
{
    reader code = {start, start + offset};
    if (is_next && (offset == 0 || start[offset] == RETURN))
        return (sl_frame_rule){.is_known = true};
    if (TAKE(&code, "\x55")) {
        bool is_whole = TAKE(&code, "\x48\x8b\xec");
        return (sl_frame_rule){sizeof(void *), 0, is_whole || offset == 1, is_whole, true};
    }
    sl_frame_rule rule = {0};
    uint32_t saved_at = 0;
    bool has_size = read_size(&code, &rule.size) && rule.size > 0;
    if (read_save(&code, SP, &saved_at))
        read_save(&code, BP, &saved_at);
    read_save(&code, BX, &saved_at);
    rule.has_saved_bp = read_save(&code, BP, &saved_at);
    rule.bp_offset = (uint16_t)saved_at;
    rule.is_known = has_size && saved_at <= UINT16_MAX;
    return rule;
}
