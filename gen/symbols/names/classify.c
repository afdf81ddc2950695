/* The name decides first, since templates and inlining put a library's code into the program's own file.
 * Then the source file does, and then the module. */
#include "symbols/names/classify.h"

#include "base/text/text.h"
#include "symbols/names/modules.h"
#include "symbols/names/roles.h"
#include "symbols/names/spelling/demangle.h"
#include "symbols/names/spelling/python.h"
#include "symbols/names/spelling/signature.h"

static const char *const v8_collector[] = {"Heap::Collect*",
                                           "Heap::PerformGarbage*",
                                           "Heap::GarbageCollection*",
                                           "Heap::MarkCompact*",
                                           "Heap::Minor*",
                                           "Heap::Scavenge*",
                                           "Heap::Iterate*",
                                           "Scaveng*",
                                           "MarkCompact*",
                                           "MinorMark*",
                                           "Marking*",
                                           "MainMarking*",
                                           "ConcurrentMarking*",
                                           "IncrementalMarking*",
                                           "YoungGeneration*",
                                           "Sweeper*",
                                           "ArrayBufferSweeper*",
                                           "Evacuat*",
                                           "FullEvacuator*",
                                           "GCTracer*",
                                           "RootScavenge*",
                                           "IterateAndScavenge*",
                                           "PointersUpdating*",
                                           "RememberedSet*",
                                           "RecordMigratedSlot*",
                                           "LiveObject*",
                                           "SemiSpace*"};

static const char *const go_collector[] = {"gc*",
                                           "bgsweep",
                                           "bgscavenge",
                                           "scan*",
                                           "markroot*",
                                           "greyobject",
                                           "findObject",
                                           "sweepone",
                                           "wbBuf*",
                                           "(*gcWork).*",
                                           "(*gcBits).*",
                                           "(*sweepLocked).*",
                                           "(*mspan).sweep",
                                           "(*mspan).markBits*",
                                           "GC"};

static const char *const jvm_collector[] = {"G1*",
                                            "PS*",
                                            "ParallelScavenge*",
                                            "ParNew*",
                                            "CMS*",
                                            "Shenandoah*",
                                            "ZMark*",
                                            "ZRelocate*",
                                            "ZDriver*",
                                            "ZBarrier*",
                                            "GCTask*",
                                            "GangWorker*",
                                            "ConcurrentGCThread*",
                                            "DefNewGeneration*",
                                            "GenCollectedHeap*",
                                            "MarkSweep*",
                                            "OopOopIterate*",
                                            "TaskTerminator*",
                                            "ParallelTaskTerminator*",
                                            "StealTask*",
                                            "ReferenceProcessor*",
                                            "HeapRegion*"};

/* Python's, PHP's, Ruby's and .NET's. They count only inside a runtime. */
static const char *const other_collectors[] = {"gc_*",
                                               "_PyGC_*",
                                               "_Py_RunGC",
                                               "deduce_unreachable",
                                               "visit_decref",
                                               "visit_reachable",
                                               "zend_gc_*",
                                               "rb_gc_*",
                                               "garbage_collect*",
                                               "WKS::*",
                                               "SVR::*"};

static const char *const runtime_names[] = {"v8::*",
                                            "node::*",
                                            "Builtins_*",
                                            "runtime.*",
                                            "runtime/internal/*",
                                            "internal/runtime/*",
                                            "_Py*",
                                            "PyEval_*",
                                            "PyObject_*",
                                            "zend_*",
                                            "_zend_*",
                                            "ZEND_*",
                                            "execute_ex",
                                            "caml_*",
                                            "Interpreter",
                                            "StubRoutines*",
                                            "call_stub",
                                            "JavaCalls::*",
                                            "JavaThread::*",
                                            "CompileBroker::*",
                                            "JVM_*",
                                            "jl_*",
                                            "ijl_*",
                                            "*[c function]",
                                            "<built-in *",
                                            "(program)"};

/* What the JVM generates besides methods. */
static const char *const jvm_stubs[] = {"*stub",  "*Blob",          "* adapters*", "*_arraycopy", "* chunks",
                                        "*_Java", "*_barrier_slow", "resolve_*",   "jni_fast_*"};

/* Containers and strings stand between the allocator and the code that asked, so these are all wrappers. */
static const char *const standard_names[] = {"std::*",  "__gnu_cxx::*", "hashbrown::*", "__rust_*",
                                             "__rdl_*", "__rg_*",       "__rustc::*"};
static const char *const standard_files[] = {"/rustc/*",      "library/core/*",  "library/alloc/*",
                                             "library/std/*", "*/include/c++/*", "*/rustlib/src/*"};
/* A program in C++ may have these namespaces of its own. */
static const char *const rust_standard_names[] = {"core::*", "alloc::*"};

static const char *const wrappers[] = {"operator new*",     "malloc",           "calloc",
                                       "realloc",           "reallocarray",     "aligned_alloc",
                                       "posix_memalign",    "strdup",           "strndup",
                                       "__strdup",          "__GI___strdup",    "__GI___strndup",
                                       "xmalloc",           "xcalloc",          "xrealloc",
                                       "xstrdup",           "g_malloc*",        "g_realloc*",
                                       "g_strdup*",         "g_slice_alloc*",   "CRYPTO_malloc",
                                       "CRYPTO_zalloc",     "QArrayData::*",    "runtime.malloc*",
                                       "runtime.newobject", "runtime.newarray", "runtime.makeslice*",
                                       "runtime.growslice", "runtime.makemap*"};

static const char *const library_names[] = {
    "boost::*",     "absl::*",      "folly::*",      "google::protobuf::*",
    "tokio::*",     "serde::*",     "serde_json::*", "rayon*",
    "__libc_*",     "__GI_*",       "_IO_*",         "_int_malloc",
    "_int_free",    "__mem*",       "__str*",        "pthread_*",
    "start_thread", "*@plt",        "__cxa_*",       "__cxxabiv1::*",
    "_Unwind_*",    "fmt::v*",      "nlohmann::*",   "Eigen::*",
    "testing::*",   "benchmark::*", "regex::*",      "regex_automata::*",
    "hyper::*",     "futures_*",    "crossbeam*",    "parking_lot*",
    "criterion::*"};

/* For frames that have nothing but a name, as in folded text or a static program. */
static const char *const c_library[] = {
    "memcpy",    "memmove",     "memset",          "memcmp",      "memchr",          "strlen",
    "strcmp",    "strncmp",     "strchr",          "strcpy",      "strdup",          "strstr",
    "strtod",    "strtol",      "qsort",           "qsort_r",     "msort_with_tmp*", "printf",
    "fprintf",   "snprintf",    "sprintf",         "vfprintf",    "vsnprintf",       "__vfprintf*",
    "__printf*", "fread",       "fwrite",          "epoll_wait",  "epoll_pwait",     "clock_gettime",
    "__vdso_*",  "nanosleep",   "clock_nanosleep", "mmap",        "munmap",          "syscall",
    "__lll_*",   "__pthread_*", "__futex_*",       "__ieee754_*", "__tls_get_addr"};

/* The JVM's are spelt with dots or with slashes. */
static const char *const library_packages[] = {
    "java",     "javax",     "jakarta", "jdk",    "sun",      "kotlin",   "kotlinx",   "scala",     "clojure",
    "groovy",   "akka",      "okhttp3", "okio",   "reactor",  "archive",  "bufio",     "bytes",     "cmp",
    "compress", "container", "context", "crypto", "database", "encoding", "errors",    "fmt",       "hash",
    "html",     "internal",  "log",     "maps",   "math",     "mime",     "os",        "path",      "reflect",
    "regexp",   "runtime",   "slices",  "sort",   "strconv",  "strings",  "sync",      "syscall",   "testing",
    "text",     "time",      "unicode", "golang", "vendor",   "System",   "Microsoft", "Newtonsoft"};
/* What follows com, org, io or net. The last few are Go's. */
static const char *const library_vendors[] = {
    "sun*",       "apache*",     "springframework*", "eclipse*",   "hibernate*",  "fasterxml*",
    "google*",    "mozilla*",    "netty*",           "grpc*",      "vertx*",      "micrometer*",
    "reactivex*", "quarkus*",    "undertow*",        "bytebuddy*", "slf4j*",      "junit*",
    "openjdk*",   "postgresql*", "mysql*",           "mongodb*",   "zaxxer*",     "jboss*",
    "(*",         "http.*",      "http/*",           "url.*",      "textproto.*", "netip.*",
    "fs.*",       "ioutil.*"};

static const char *const library_files[] = {"/usr/include/*",
                                            "/usr/lib/*",
                                            "/usr/local/lib/*",
                                            "/usr/local/include/*",
                                            "/usr/local/go/*",
                                            "/nix/store/*",
                                            "*/hostedtoolcache/*",
                                            "<frozen *",
                                            "<internal:*",
                                            "*/site-packages/*",
                                            "*/dist-packages/*",
                                            "*/lib/python2*",
                                            "*/lib/python3*",
                                            "*/lib/ruby/*",
                                            "*/gems/*",
                                            "*/vendor/*",
                                            "vendor/*",
                                            "*/third_party/*",
                                            "third_party/*",
                                            "*/_deps/*",
                                            "*/vcpkg_installed/*",
                                            "*/.conan*",
                                            "*/pkg/mod/*",
                                            "*@v0.*",
                                            "*@v1.*",
                                            "*@v2.*",
                                            "*.cargo/*",
                                            "/cargo/registry/*",
                                            "/rust/deps/*",
                                            "*.nimble/*",
                                            "*/sysdeps/*",
                                            "./malloc/*",
                                            "./nptl/*",
                                            "./libio/*",
                                            "./stdio-common/*",
                                            "*/lib/gcc/*",
                                            "*/lib/clang/*"};

bool fr_is_library_script(fr_str path)
{
    static const char *const paths[] = {
        "*-extension://*", "*/vendor/*",        "*/.yarn/*",           "ext:*",
        "bun:*",           "webpack/runtime/*", "*/webpack/runtime/*", "*webpack/bootstrap"};
    return FR_MATCHES(path, paths);
}

/* Classes that a framework writes to stand between a caller and the program's own method. */
static const char *const proxies[] = {"*$$Lambda*",    "*$HibernateProxy$*", "*CGLIB$$*",  "$Proxy*",
                                      "*$ByteBuddy$*", "*$MockitoMock$*",    "*ByGuice$$*"};

static bool is_collector(fr_str name, fr_str module, fr_category of_module)
{
    if (fr_str_cut_prefix(&name, "v8::internal::"))
        return FR_MATCHES(name, v8_collector);
    if (fr_str_cut_prefix(&name, "runtime."))
        return FR_MATCHES(name, go_collector);
    if (fr_str_starts(module, "libjvm."))
        return FR_MATCHES(name, jvm_collector);
    if (of_module == FR_CATEGORY_RUNTIME)
        return FR_MATCHES(name, other_collectors);
    return fr_str_is(name, ":GC:") || (fr_str_starts(name, "G1") && fr_str_has(name, "::"));
}

/* Go's and the JVM's names start with their package. A C function's clone, such as sort.part.0, does not. */
static bool is_in_library_package(fr_str name)
{
    static const char *const domains[] = {"com", "org", "io", "net"};
    fr_str first = fr_str_take(name, fr_span(name, fr_is_word_char));
    fr_str rest = fr_str_skip(name, first.size + 1);
    char separator = fr_char_at(name, first.size);
    if (separator != '.' && separator != '/' && separator != '!') /* .NET's is System!Buffer.Memmove */
        return false;
    /* Go's io.Copy and net.Dial.func1 have no class in them, as io.shop.Cart.add has. */
    if (FR_MATCHES(first, domains))
        return FR_MATCHES(rest, library_vendors) ||
               (separator == '.' && (fr_is_upper(fr_char_at(rest, 0)) || !fr_has_char(rest, '.')));
    return FR_MATCHES(first, library_packages) && !fr_is_clone_word(fr_str_split(rest, '.').before);
}

static fr_category category_of(const fr_function *function, fr_str name, fr_str path, fr_str module_path,
                               bool standard)
{
    fr_category of_module = module_path.size ? fr_module_category(module_path) : FR_CATEGORY_APPLICATION;
    if (fr_str_is(name, "(garbage collector)") || is_collector(path, function->module, of_module))
        return FR_CATEGORY_GC;
    if (of_module == FR_CATEGORY_RUNTIME || FR_MATCHES(path, runtime_names) ||
        (function->kind == FR_KIND_JIT && !fr_has_char(name, '.') && FR_MATCHES(name, jvm_stubs)))
        return FR_CATEGORY_RUNTIME;
    if (standard || of_module == FR_CATEGORY_LIBRARY || FR_MATCHES(path, library_names) ||
        is_in_library_package(path) || (fr_has_char(name, '$') && FR_MATCHES(name, proxies)) ||
        FR_MATCHES(function->file, library_files) || fr_python_package(function->file, false).size > 0 ||
        function->flags & (FR_FUNCTION_ALLOCATOR | FR_FUNCTION_PROFILER | FR_FUNCTION_LOADER) ||
        (!function->file.size && FR_MATCHES(name, c_library)))
        return FR_CATEGORY_LIBRARY;
    return FR_CATEGORY_APPLICATION;
}

static void set_category(fr_function *function, fr_category category)
{
    function->category = category;
    if (function->kind == FR_KIND_INLINED || function->kind == FR_KIND_INTERPRETED)
        return;
    if (category == FR_CATEGORY_GC)
        function->kind = FR_KIND_GC;
    else if (category == FR_CATEGORY_RUNTIME)
        function->kind = FR_KIND_RUNTIME;
}

void fr_classify_code(fr_function *function, fr_str name, fr_str module_path)
{
    fr_str path = fr_owner_path(name);
    bool standard = FR_MATCHES(path, standard_names) || FR_MATCHES(function->file, standard_files) ||
                    (FR_MATCHES(path, rust_standard_names) &&
                     (!function->file.size || fr_str_ends(function->file, ".rs")));
    function->flags |= fr_role_flags(name, fr_module_short(module_path), function->file);
    if (standard || FR_MATCHES(name, wrappers) || fr_str_starts(function->module, "libstdc++"))
        function->flags |= FR_FUNCTION_WRAPPER;
    if (fr_str_is(name, "Builtins_InterpreterEntryTrampoline"))
        function->flags |= FR_FUNCTION_V8_INTERPRETER;
    if (fr_str_is(name, "Interpreter"))
        function->kind = FR_KIND_INTERPRETED;
    set_category(function, category_of(function, name, path, module_path, standard));
}

void fr_classify_nim(fr_function *function, fr_str nim_module)
{
    static const char *const collector[] = {
        "collectCT*", "collectZCT", "collectCycles*", "markS",           "markStackAndRegisters",
        "markGray",   "scanBlack",  "collectColor",   "forAllChildren*", "doOperation",
        "nimGCvisit", "sweep",      "cellSetGet",     "cellSetPut"};
    /* The compiler's own helpers have no module in their names. */
    static const char *const helpers[] = {
        "nim*",          "newObj*",        "rawNewObj",        "newSeq*",    "rawNewString*",
        "mnewString",    "prepareAdd",     "prepareSeqAdd*",   "setLength*", "incrSeq*",
        "resizeString",  "copyString*",    "appendString",     "addChar",    "cstrToNimstr",
        "toNimStr",      "genericAssign*", "genericSeqAssign", "growObj",    "rawAlloc",
        "alignedAlloc*", "alignedRealloc*"};
    static const char *const system_files[] = {"*/lib/system/*", "*/lib/system.nim"};
    static const char *const standard_modules[] = {"std/*",  "pure/*",   "core/*", "strutils",
                                                   "tables", "sequtils", "sets"};
    static const char *const standard_sources[] = {"*/lib/pure/*", "*/lib/std/*", "*/lib/core/*"};

    /* A generic's instance is named after the module that uses it, so only its file gives it away. */
    bool system = fr_str_is(nim_module, "system") || fr_str_starts(nim_module, "system/") ||
                  FR_MATCHES(function->file, system_files) ||
                  (!nim_module.size && !function->file.size && FR_MATCHES(function->name, helpers));
    bool standard = FR_MATCHES(nim_module, standard_modules) ||
                    FR_MATCHES(function->file, standard_sources) ||
                    (!nim_module.size && fr_str_starts(function->name, "nsu"));
    if (system || standard)
        function->flags |= FR_FUNCTION_WRAPPER;
    if (system && !nim_module.size)
        function->module = FR_STR("system");
    if (system)
        set_category(function, FR_MATCHES(function->name, collector) ? FR_CATEGORY_GC : FR_CATEGORY_RUNTIME);
    else if (standard || fr_str_starts(nim_module, "pkgs/") || fr_str_starts(nim_module, "pkgs2/"))
        set_category(function, FR_CATEGORY_LIBRARY);
}
