/* The kernel walks its own stack, and the user's by frame pointers. With --call-graph dwarf it copies the
 * user's registers and the top of that stack instead, and the walk is made here. */
#include "read/perfdata/chain.h"

#ifdef FR_HAVE_ELFUTILS

#include "base/text/scan.h"

enum {
    /* perf's numbers for registers */
    X86_PC = 8,
    ARM64_LINK = 30,
    ARM64_PC = 32,
    /* DWARF's. On arm64 the two are the same. */
    X86_FRAME = 6,
    X86_STACK = 7,
    ARM64_FRAME = 29,
    ARM64_STACK = 31,

    PERF_DEPTH = 127, /* where `perf script` stops */
    MAX_DEPTH = 8192,
    WORD = sizeof(uint64_t)
};

typedef struct {
    fr_places *places;
    const fr_recording *recording;
    const fr_perf_sample *sample;
    const fr_process *process;
    fr_u32s *out;
    fr_last_chain *last;
} walk;

static inline fr_status add(const walk *w, const fr_process *process, uint64_t address, fr_place_role role)
{
    uint32_t id = 0;
    FR_TRY(fr_places_find(w->places, &id, process, address, role));
    return FR_PUSH(*w->out, id);
}

/* arm64 may sign a return address in its upper bits. */
static uint64_t unsigned_address(const walk *w, uint64_t address)
{
    return w->recording->is_arm64 ? address & (((uint64_t)1 << 48) - 1) : address;
}

static fr_status add_leaf(const walk *w, uint64_t address, fr_str rest)
{
    uint64_t link = 0;
    FR_TRY(add(w, w->process, address, FR_PLACE_LEAF));
    if (!w->recording->is_arm64 || rest.size == 0 ||
        !fr_perf_sample_register(&link, w->sample, w->recording, ARM64_LINK))
        return FR_OK;
    link = unsigned_address(w, link);
    return add(w, w->process, link == fr_load_u64(rest.at) ? 0 : link, FR_PLACE_LINK);
}

/* The user's part of a chain is its last. */
static fr_status add_returns(const walk *w, fr_chain_facts *facts, fr_str addresses)
{
    fr_last_chain *last = w->last;
    size_t count = addresses.size / WORD;
    size_t shared = last->version == w->process->version
                        ? fr_common_suffix(fr_buffer_str(&last->addresses), addresses) / WORD
                        : 0;
    if (count == 0)
        return FR_OK;
    FR_TRY(FR_RESERVE(*w->out, w->out->count + count));
    FR_TRY(FR_RESERVE(last->places, count));
    uint32_t *places = w->out->at + w->out->count;
    for (size_t i = 0; i < count - shared; i++)
        FR_TRY(fr_places_find(w->places, &places[i], w->process, fr_load_u64(addresses.at + i * WORD),
                              FR_PLACE_RETURN));
    memcpy(places + count - shared, last->places.at + last->places.count - shared, shared * sizeof *places);
    w->out->count += count;
    facts->shared = (uint32_t)shared;

    memcpy(last->places.at, places, count * sizeof *places);
    last->places.count = count;
    last->version = w->process->version;
    last->addresses.size = 0;
    fr_buffer_add(&last->addresses, addresses);
    return last->addresses.status;
}

static fr_status add_recorded(const walk *w, fr_chain_facts *facts)
{
    static const fr_process nowhere = {.version = UINT32_MAX};
    size_t first = w->out->count;
    const fr_process *process = w->process;
    for (fr_str rest = w->sample->chain; rest.size > 0;) {
        uint64_t address = fr_load_u64(rest.at);
        rest = fr_str_skip(rest, WORD);
        if (address >= (uint64_t)PERF_CONTEXT_MAX) {
            process = address == (uint64_t)PERF_CONTEXT_USER     ? w->process
                      : address == (uint64_t)PERF_CONTEXT_KERNEL ? &w->places->tasks->kernel
                                                                 : &nowhere;
        } else if (process != w->process) {
            FR_TRY(add(w, process, address, FR_PLACE_PLAIN));
        } else {
            facts->leaf = (uint32_t)(w->out->count - first);
            return add_leaf(w, address, rest) ?: add_returns(w, facts, rest);
        }
    }
    return FR_OK;
}

static bool load_registers(fr_elf_thread *thread, const walk *w)
{
    static const uint8_t x86_numbers[] = {0, 3, 2, 1, 4, 5, 6, 7, 16, 17, 18, 19, 20, 21, 22, 23};
    bool is_arm64 = w->recording->is_arm64;
    *thread = (fr_elf_thread){
        .stack_pointer = is_arm64 ? ARM64_STACK : X86_STACK, .stack = w->sample->stack, .is_exact = true};
    for (unsigned i = 0; i < (is_arm64 ? FR_ELF_REGISTERS : FR_LENGTH(x86_numbers)); i++)
        fr_perf_sample_register(&thread->registers[i], w->sample, w->recording,
                                is_arm64 ? i : x86_numbers[i]);
    thread->stack_start = thread->registers[thread->stack_pointer];
    return fr_perf_sample_register(&thread->pc, w->sample, w->recording, is_arm64 ? ARM64_PC : X86_PC);
}

static fr_status find_rule(const walk *w, fr_place *place)
{
    fr_modules *modules = w->places->tasks->modules;
    FR_TRY(fr_modules_open(modules, place->module));
    fr_elf *elf = fr_module_elf(&modules->list.at[place->module]);
    uint64_t address = elf ? fr_elf_address_of(elf, place->offset) : 0;
    place->has_rule = true;
    return address ? fr_elf_find_rule(elf, &place->rule, address - (place->role == FR_PLACE_UNWOUND_RETURN))
                   : FR_OK;
}

/* For code that comes with no rules, as a JIT's does. */
static fr_elf_step follow_frame_pointer(const walk *w, fr_elf_thread *thread)
{
    uint64_t *pointer = &thread->registers[w->recording->is_arm64 ? ARM64_FRAME : X86_FRAME];
    uint64_t frame = *pointer;
    if (frame < thread->registers[thread->stack_pointer] ||
        !fr_elf_read_stack(thread, &thread->pc, frame + WORD) || !fr_elf_read_stack(thread, pointer, frame))
        return FR_STEP_FAILED;
    thread->registers[thread->stack_pointer] = frame + 2 * (uint64_t)WORD;
    thread->is_exact = false;
    return FR_STEP_DONE;
}

static fr_status unwind(const walk *w, fr_chain_facts *facts)
{
    fr_elf_thread thread;
    if (!load_registers(&thread, w))
        return FR_OK;
    facts->is_unwound = true;
    size_t most = w->sample->is_32_bit ? 1 : w->recording->reader->options->verbatim ? PERF_DEPTH : MAX_DEPTH;
    fr_elf_step step = FR_STEP_DONE;
    for (size_t depth = 0; depth < most && step == FR_STEP_DONE && thread.pc != 0; depth++) {
        uint64_t pc = thread.pc;
        uint64_t stack = thread.registers[thread.stack_pointer];
        FR_TRY(add(w, w->process, pc, thread.is_exact ? FR_PLACE_UNWOUND : FR_PLACE_UNWOUND_RETURN));
        fr_place *place = &w->places->list.at[w->out->at[w->out->count - 1]];
        if (!place->has_rule)
            FR_TRY(find_rule(w, place));
        step = place->rule ? fr_elf_apply_rule(place->rule, &thread) : follow_frame_pointer(w, &thread);
        thread.pc = unsigned_address(w, thread.pc);
        if (step == FR_STEP_DONE && thread.pc == pc && thread.registers[thread.stack_pointer] == stack)
            step = FR_STEP_FAILED;
    }
    /* A copy that is shorter than was asked for has reached the end of the stack. */
    facts->is_too_deep =
        step == FR_STEP_PAST_COPY && !w->sample->is_32_bit &&
        w->sample->stack.size >= w->recording->events.at[w->sample->event].attr.sample_stack_user;
    return FR_OK;
}

fr_status fr_chains_add(fr_chains *chains, fr_u32s *out, fr_chain_facts *facts, const fr_perf_sample *sample,
                        const fr_process *process)
{
    fr_places *places = chains->places;
    walk w = {places, places->tasks->modules->recording,
              sample, process,
              out,    &chains->last[(uint32_t)sample->tid % FR_REMEMBERED_CHAINS]};
    *facts = (fr_chain_facts){FR_NONE};
    if (!(w.recording->events.at[sample->event].attr.sample_type & PERF_SAMPLE_CALLCHAIN))
        return add(&w, sample->mode == PERF_RECORD_MISC_KERNEL ? &places->tasks->kernel : process,
                   sample->address, FR_PLACE_PLAIN);
    FR_TRY(add_recorded(&w, facts));
    return facts->leaf == FR_NONE && sample->stack.size > 0 ? unwind(&w, facts) : FR_OK;
}

void fr_chains_free(fr_chains *chains)
{
    for (size_t i = 0; i < FR_REMEMBERED_CHAINS; i++) {
        fr_buffer_free(&chains->last[i].addresses);
        fr_free(chains->last[i].places.at);
    }
}

#endif
