/* A file's symbol table, read by perf's rules, so that an address gets the name that `perf script` prints. */
#include "symbols/elf/file.h"

#ifdef FR_HAVE_ELFUTILS

#include "base/number.h"
#include "base/text/text.h"
#include "symbols/names/spelling/demangle.h"

/* A label in assembly counts, unless it is hidden, or is one of Arm's marks such as $x. */
static bool is_code(const GElf_Sym *symbol, const char *name)
{
    int type = GELF_ST_TYPE(symbol->st_info);
    int visibility = GELF_ST_VISIBILITY(symbol->st_other);
    if (type == STT_NOTYPE)
        return visibility != STV_HIDDEN && visibility != STV_INTERNAL && name[0] != '$';
    return type == STT_FUNC || type == STT_GNU_IFUNC || type == STT_OBJECT;
}

static fr_status add_symbols(fr_elf *elf, const fr_elf_file *file, Elf_Scn *table, size_t strings)
{
    Elf_Data *data = elf_getdata(table, NULL);
    Elf_Data *texts = elf_getdata(elf_getscn(file->elf, strings), NULL);
    if (!texts || !texts->d_buf || texts->d_size == 0 || ((const char *)texts->d_buf)[texts->d_size - 1] != 0)
        return FR_OK;
    GElf_Sym symbol;
    GElf_Shdr section = {0};
    size_t section_number = SHN_UNDEF;
    for (int i = 0; data && i < INT_MAX && gelf_getsym(data, i, &symbol); i++) {
        if (symbol.st_shndx != section_number &&
            !gelf_getshdr(elf_getscn(file->elf, symbol.st_shndx), &section))
            section.sh_flags = 0;
        section_number = symbol.st_shndx;
        if (!(section.sh_flags & SHF_EXECINSTR) || symbol.st_name == 0 || symbol.st_name >= texts->d_size)
            continue;
        const char *name = (const char *)texts->d_buf + symbol.st_name;
        if (!is_code(&symbol, name))
            continue;
        /* On 32-bit Arm the lowest bit marks Thumb code. */
        uint64_t start = file->header.e_machine == EM_ARM ? symbol.st_value & ~(uint64_t)1 : symbol.st_value;
        uint64_t end = symbol.st_size ? start + symbol.st_size : section.sh_addr + section.sh_size;
        FR_TRY(FR_PUSH(elf->symbols, (fr_elf_range){start, end, (uint32_t)elf->names.count}));
        FR_TRY(FR_PUSH(elf->names, (fr_elf_name){name, .binding = GELF_ST_BIND(symbol.st_info),
                                                 .type = GELF_ST_TYPE(symbol.st_info),
                                                 .is_sizeless = symbol.st_size == 0}));
    }
    return FR_OK;
}

/* Each reaches to the next. A mere label inside a function names nothing, or it would take the cost of the
 * rest of that function. */
static void end_sizeless_symbols(fr_elf *elf)
{
    uint64_t function_end = 0;
    for (size_t i = 0; i < elf->symbols.count; i++) {
        fr_elf_range *range = &elf->symbols.at[i];
        const fr_elf_name *name = &elf->names.at[range->item];
        if (!name->is_sizeless)
            function_end = name->type == STT_FUNC ? FR_MAX(function_end, range->end) : function_end;
        else if (name->type == STT_NOTYPE && range->start < function_end)
            range->end = range->start;
        else if (i + 1 < elf->symbols.count)
            range->end = FR_MIN(range->end, range[1].start);
    }
}

fr_status fr_elf_index_symbols(fr_elf *elf, const fr_elf_file *file)
{
    GElf_Shdr header = {0};
    Elf_Scn *table = fr_elf_section(file, ".symtab", &header) ?: fr_elf_section(file, ".dynsym", &header);
    if (table)
        FR_TRY(add_symbols(elf, file, table, header.sh_link));
    FR_TRY(fr_elf_ranges_sort(&elf->symbols));
    end_sizeless_symbols(elf);
    fr_elf_ranges_link(&elf->symbols);
    if (fr_elf_section(&elf->file, ".gnu.hash", &header))
        elf->export_table = fr_str_take(fr_str_skip(elf->file.bytes, header.sh_offset), header.sh_size);
    elf->exports = elf_getdata(fr_elf_section(&elf->file, ".dynsym", &header), NULL);
    elf->export_names = header.sh_link;
    return elf->code.count > 0 ? fr_elf_index_slots(elf) : FR_OK;
}

/* camlLwt__bind_1394 is Lwt.bind_1394, and $2b is a byte. */
static size_t decode_ocaml(char *out, fr_str name)
{
    size_t size = 0;
    for (fr_str rest = fr_str_skip(name, strlen("caml")); rest.size > 0; size++) {
        uint64_t code = (uint8_t)rest.at[0];
        if (fr_str_cut_prefix(&rest, "__"))
            code = '.';
        else if (code == '$' && rest.size > 2 && fr_parse_hex(&code, (fr_str){rest.at + 1, 2}))
            rest = fr_str_skip(rest, 3);
        else
            rest = fr_str_skip(rest, 1);
        out[size] = (char)code;
    }
    return size;
}

static fr_status demangle(fr_elf *elf, fr_str *name)
{
    if (fr_str_starts(*name, "caml") && fr_is_upper(fr_char_at(*name, strlen("caml"))))
        return fr_rewrite(name, &elf->arena, decode_ocaml);
    return fr_str_starts(*name, "__") ? FR_OK : fr_demangle(name, &elf->arena);
}

fr_status fr_elf_spell(fr_elf *elf, fr_str *name)
{
    uint64_t key = (uintptr_t)name->at;
    uint32_t known = fr_map_get(&elf->spelling_of, key);
    if (known != FR_NONE) {
        *name = elf->spellings.at[known];
        return FR_OK;
    }
    FR_TRY(demangle(elf, name));
    FR_TRY(FR_PUSH(elf->spellings, *name));
    return fr_map_set(&elf->spelling_of, key, (uint32_t)elf->spellings.count - 1);
}

static fr_status show(fr_elf *elf, fr_elf_name *name)
{
    if (name->shown.at)
        return FR_OK;
    name->shown = fr_str_of(name->name);
    FR_TRY(demangle(elf, &name->shown));
    return name->is_stub ? fr_join(&name->shown, &elf->arena, name->shown, FR_STR("@plt"), FR_STR(""))
                         : FR_OK;
}

static bool is_underscore(char c)
{
    return c == '_';
}

/* Above 0 when `a` is the better name. */
static int compare_aliases(const fr_elf_name *a, const fr_elf_name *b)
{
    return FR_ORDER(a->binding != STB_WEAK, b->binding != STB_WEAK)
               ?: FR_ORDER(a->binding == STB_GLOBAL, b->binding == STB_GLOBAL)
               ?: FR_ORDER(fr_span(b->shown, is_underscore), fr_span(a->shown, is_underscore))
               ?: FR_ORDER(a->shown.size, b->shown.size);
}

fr_status fr_elf_pick_symbol(fr_elf *elf, const fr_elf_range **out, uint64_t address)
{
    *out = fr_elf_ranges_find(&elf->stubs, address);
    if (*out)
        return show(elf, &elf->names.at[(*out)->item]);
    const fr_elf_range *last = fr_elf_ranges_find(&elf->symbols, address);
    *out = last;
    for (size_t i = last ? (size_t)(last - elf->symbols.at) + 1 : 0;
         i-- > 0 && elf->symbols.at[i].start == last->start;) {
        const fr_elf_range *alias = &elf->symbols.at[i];
        if (address >= alias->end)
            continue;
        FR_TRY(show(elf, &elf->names.at[alias->item]));
        if (compare_aliases(&elf->names.at[alias->item], &elf->names.at[(*out)->item]) >= 0)
            *out = alias;
    }
    return FR_OK;
}

fr_status fr_elf_find_symbol(fr_elf *elf, fr_elf_symbol *out, uint64_t address)
{
    const fr_elf_range *range = NULL;
    FR_TRY(fr_elf_pick_symbol(elf, &range, address));
    *out = range ? (fr_elf_symbol){range->start, range->end, elf->names.at[range->item].shown}
                 : (fr_elf_symbol){0};
    return FR_OK;
}

uint64_t fr_elf_find_main(fr_elf *elf)
{
    for (size_t i = 0; !elf->knows_main && i < elf->symbols.count; i++) {
        const fr_elf_name *name = &elf->names.at[elf->symbols.at[i].item];
        if (name->binding == STB_GLOBAL && strcmp(name->name, "main") == 0)
            elf->main = elf->symbols.at[i].start;
    }
    elf->knows_main = true;
    return elf->main;
}

static uint32_t word_of(fr_str table, size_t number)
{
    return number < table.size / 4 ? fr_elf_word(table.at + 4 * number) : 0;
}

/* The dynamic loader's own table. It has the number of buckets, the first symbol, the size of a filter and a
 * shift; then that filter, the buckets, and a hash for each symbol, whose lowest bit ends a bucket. */
uint64_t fr_elf_find_export(const fr_elf *elf, fr_str name)
{
    fr_str table = elf->export_table;
    uint32_t bucket_count = word_of(table, 0);
    uint32_t first = word_of(table, 1);
    size_t buckets = 4 + 2 * (size_t)word_of(table, 2);
    uint32_t hash = 5381;
    for (size_t i = 0; i < name.size; i++)
        hash = hash * 33 + (uint8_t)name.at[i];
    uint32_t number = bucket_count > 0 ? word_of(table, buckets + hash % bucket_count) : 0;
    GElf_Sym symbol;
    for (uint32_t entry = 0; number > 0 && number >= first && number < INT_MAX && !(entry & 1) &&
                             gelf_getsym(elf->exports, (int)number, &symbol);
         number++) {
        entry = word_of(table, buckets + bucket_count + number - first);
        if ((entry | 1) == (hash | 1) && GELF_ST_TYPE(symbol.st_info) == STT_FUNC &&
            symbol.st_shndx != SHN_UNDEF &&
            fr_str_is(name, elf_strptr(elf->file.elf, elf->export_names, symbol.st_name)))
            return symbol.st_value;
    }
    return 0;
}

#endif
