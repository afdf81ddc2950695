/* The source is Linux's tools/perf/Documentation/jitdump-specification.txt.
 *
 *     dump   = magic, version, header size, machine, 0, pid (4 bytes each), time, flags (8 each), records
 *     record = type, size (4 each), time, fields
 */
#include "read/perfdata/addresses/jitdump.h"

#include "base/sort.h"
#include "read/perfdata/recording.h"
#include "symbols/names/spelling/v8.h"

enum {
    MAGIC = 0x4A695444,
    COUNTS_CYCLES = 1,
    CODE_LOAD = 0,
    CODE_MOVE = 1,
    CODE_LINES = 2,
    PREFIX_BYTES = 16,
    MAX_LINES = 10000, /* that are searched for one address */
    /* V8 adds this to the addresses of its lines, for the ELF header that `perf inject` puts in front. */
    V8_LINE_SHIFT = 0x40
};

typedef struct {
    fr_jitdump *dump;
    fr_map code_of; /* by the JIT's own number */
    fr_jit_code next;
} parser;

static fr_status add_code(parser *p, fr_jit_code code, uint64_t number)
{
    fr_jitdump *dump = p->dump;
    const fr_jit_code *last = dump->code.count ? &dump->code.at[dump->code.count - 1] : NULL;
    if (code.size == 0 || code.size > UINT32_MAX)
        return FR_OK;
    /* A call may return to the very end, so a byte stays free. */
    code.offset = last ? last->offset + last->size + 1 : 0;
    FR_TRY(fr_map_set(&p->code_of, number, (uint32_t)dump->code.count));
    return FR_PUSH(dump->code, code);
}

static fr_status take_record(parser *p, uint32_t type, uint64_t time_ns, fr_fields fields)
{
    if (type == CODE_LINES) {
        p->next.lines_address = fr_take_u64(&fields);
        fr_take_u64(&fields);
        p->next.lines = fields.rest;
    }
    if (type != CODE_LOAD && type != CODE_MOVE)
        return FR_OK;
    fr_take_items(&fields, type == CODE_LOAD ? 2 : 3, sizeof(uint64_t));
    uint64_t address = fr_take_u64(&fields);
    uint64_t size = fr_take_u64(&fields);
    uint64_t number = fr_take_u64(&fields);
    uint32_t moved = fr_map_get(&p->code_of, number);
    if (fields.is_short || (type == CODE_MOVE && moved == FR_NONE))
        return FR_OK;
    fr_jit_code code = {.name = fr_before_nul(fields.rest), .lines_address = address};
    if (type == CODE_MOVE)
        code = p->dump->code.at[moved];
    else if (p->next.lines_address == address)
        code.lines = p->next.lines;
    p->next = (fr_jit_code){0};
    code.time_ns = time_ns;
    code.address = address;
    code.size = size;
    return add_code(p, code, number);
}

fr_status fr_jitdump_parse(fr_jitdump *dump)
{
    fr_fields fields = {fr_buffer_str(&dump->bytes)};
    if (fr_take_u32(&fields) != MAGIC)
        return FR_OK;
    fr_take_u32(&fields);
    uint32_t header_size = fr_take_u32(&fields);
    fr_take_items(&fields, 5, sizeof(uint32_t));
    dump->counts_cycles = fr_take_u64(&fields) & COUNTS_CYCLES;
    fields.rest = fr_str_skip(fr_buffer_str(&dump->bytes), header_size);

    parser p = {dump};
    fr_status status = FR_OK;
    while (status == FR_OK && !fields.is_short) {
        uint32_t type = fr_take_u32(&fields);
        uint64_t size = fr_take_u32(&fields);
        uint64_t time_ns = fr_take_u64(&fields);
        status = take_record(&p, type, time_ns, (fr_fields){fr_take_items(&fields, size - PREFIX_BYTES, 1)});
    }
    fr_map_free(&p.code_of);
    return status;
}

/* Each entry is an address, a line, a column and a file. Code that was inlined from another file has no line
 * in the function's own. */
static void find_line(fr_frame_text *frame, const fr_jit_code *code, uint64_t address)
{
    fr_v8_name v8;
    bool is_v8 = fr_v8_parse(&v8, code->name);
    fr_str own_file = is_v8 ? v8.file : (fr_str){0};
    fr_str file = {0};
    fr_fields fields = {code->lines};
    for (size_t i = 0; i < MAX_LINES; i++) {
        uint64_t start = fr_take_u64(&fields) - (is_v8 ? V8_LINE_SHIFT : 0);
        uint32_t line = fr_take_u32(&fields);
        fr_take_u32(&fields);
        fr_str name = fr_before_nul(fields.rest);
        fr_take_items(&fields, name.size + 1, 1);
        if (fields.is_short || (i > 0 && start > address))
            break;
        file = fr_str_is(name, "\xFF") ? file : is_v8 ? fr_script_path(name) : name;
        if (i == 0 && !is_v8)
            frame->file = own_file = file;
        if (start <= address)
            frame->at_line = fr_str_equal(file, own_file) && line <= INT32_MAX ? line : 0;
    }
}

void fr_jitdump_name(const fr_jitdump *dump, fr_frame_text *frame, uint64_t offset)
{
    size_t after = 0;
    FR_BISECT(after, dump->code.count, dump->code.at[after].offset <= offset);
    if (after == 0)
        return;
    const fr_jit_code *code = &dump->code.at[after - 1];
    frame->symbol = code->name;
    if (code->lines.size > 0)
        find_line(frame, code, code->lines_address + offset - code->offset);
}

void fr_jitdump_free(fr_jitdump *dump)
{
    fr_buffer_free(&dump->bytes);
    fr_free(dump->code.at);
}
