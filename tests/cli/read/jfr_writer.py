"""Writes small Flight Recorder chunks with async-profiler's types. Run it to make the fuzzer's seeds anew."""

import struct
from pathlib import Path

START_NS = 1_700_000_000 * 10**9
TICKS_PER_SECOND = 2 * 10**9

# A field is "name:type", with * after a pooled type and [] after an array's.
EVENT = "startTime:long eventThread:Thread* stackTrace:StackTrace*"
SAMPLE = "startTime:long sampledThread:Thread* stackTrace:StackTrace* state:ThreadState*"
TYPES = {
    "long": "", "int": "", "boolean": "", "float": "", "java.lang.String": "",
    "jdk.types.Symbol": "string:String",
    "jdk.types.FrameType": "description:String",
    "jdk.types.ThreadState": "name:String",
    "java.lang.Thread": "osName:String osThreadId:long javaName:String",
    "java.lang.Class": "name:Symbol*",
    "jdk.types.Method": "type:Class* name:Symbol* descriptor:Symbol*",
    "jdk.types.StackFrame": "method:Method* lineNumber:int type:FrameType*",
    "jdk.types.StackTrace": "truncated:boolean frames:StackFrame[]",
    "jdk.ExecutionSample": SAMPLE,
    "profiler.WallClockSample": f"{SAMPLE} samples:int",
    "jdk.CPUTimeSample": "startTime:long stackTrace:StackTrace* eventThread:Thread* failed:boolean samplingPeriod:long",
    "jdk.ObjectAllocationInNewTLAB": f"{EVENT} objectClass:Class* allocationSize:long tlabSize:long",
    "jdk.ObjectAllocationOutsideTLAB": f"{EVENT} objectClass:Class* allocationSize:long",
    "jdk.ObjectAllocationSample": f"{EVENT} objectClass:Class* weight:long",
    "jdk.ThreadPark": f"{EVENT} duration:long parkedClass:Class*",
    "datadog.MethodSample": f"{EVENT} weight:long",
    "datadog.ObjectSample": f"{EVENT} objectClass:Class* size:long weight:float",
    "jdk.ActiveSetting": "id:long name:String value:String",
    "jdk.JVMInformation": "load:float javaArguments:String pid:long",
}
FULL_NAMES = {name.rpartition(".")[2]: name for name in TYPES}
IDS = {name: number for number, name in enumerate(TYPES, 2)}


def varint(value):
    value %= 1 << 64
    out = bytearray()
    while value >= 0x80 and len(out) < 8:
        out.append(value & 0x7F | 0x80)
        value >>= 7
    return bytes(out + bytes([value]))


def counted(parts):
    parts = list(parts)
    return varint(len(parts)) + b"".join(parts)


def utf8(text):
    return b"\3" + varint(len(text.encode())) + text.encode()


def utf16(text):
    return b"\4" + counted(varint(unit) for (unit,) in struct.iter_unpack(">H", text.encode("utf-16-be")))


def framed(type_id, body):
    """The size takes four bytes whatever it is, as the producers write it."""
    size = 4 + len(varint(type_id)) + len(body)
    return bytes(size >> shift & 0x7F | (0x80 if shift < 21 else 0) for shift in (0, 7, 14, 21)) + varint(type_id) + body


def fields_of(type_name):
    return [field.split(":") for field in TYPES[type_name].split()]


def metadata(respell):
    strings = {}

    def element(kind, attributes, children=()):
        def index(text):
            return varint(strings.setdefault(str(text), len(strings)))
        return index(kind) + counted(index(key) + index(value) for key, value in attributes.items()) + counted(children)

    def field(name, spelt):
        marks = {"constantPool": "true"} if "*" in spelt else {"dimension": 1} if "[" in spelt else {}
        return element("field", {"name": name, "class": IDS[FULL_NAMES[spelt.strip("*[]")]], **marks})

    classes = [element("class", {"name": respell(name), "id": IDS[name]}, [field(*pair) for pair in fields_of(name)]) for name in TYPES]
    root = element("root", {}, [element("metadata", {}, classes)])
    return framed(0, b"\0\0\1" + counted(map(utf8, strings)) + root)


class Chunk:
    """Values are tuples of their fields, or one field alone. Bytes are written as they are."""

    def __init__(self, respell=str, **settings):
        self.pools, self.events, self.respell = {}, b"", respell
        for name, value in settings.items():
            self.add("ActiveSetting", 0, name, str(value))

    def encode(self, spelt, value):
        if isinstance(value, bytes):
            return value
        name = FULL_NAMES[spelt.strip("*[]")]
        if spelt.endswith("[]"):
            return counted(self.encode(spelt[:-2], item) for item in value)
        if spelt.endswith("*"):
            encoded = self.encode(spelt[:-1], value)
            pool = self.pools.setdefault(name, {})
            return varint(pool.setdefault(encoded, len(pool) + 1))
        if not TYPES[name]:
            return utf8(value) if spelt == "String" else struct.pack(">f", value) if spelt == "float" else varint(value)
        values = value if isinstance(value, tuple) else (value,)
        return b"".join(self.encode(kind, item) for (_, kind), item in zip(fields_of(name), values, strict=True))

    def add(self, event, *values):
        self.events += framed(IDS[FULL_NAMES[event]], self.encode(event, values))
        return self

    def __bytes__(self):
        pools = counted(varint(IDS[name]) + counted(varint(key) + value for value, key in pool.items())
                        for name, pool in self.pools.items())
        before_pools = metadata(self.respell) + self.events
        body = before_pools + framed(1, b"\0\0\0\1" + pools)
        return struct.pack(">4sHH7QI", b"FLR", 2, 0, 68 + len(body), 68 + len(before_pools), 68, START_NS, 3 * 10**9, 0,
                           TICKS_PER_SECOND, 1) + body


def java(owner, name, line=0, kind="JIT compiled"):
    return (owner, name, "()V"), line, kind


def native(library, name, kind="C++"):
    return (library, name, "(Lk;)L;" if kind == "Kernel" else "()L;"), 0, kind


def stack(*frames, truncated=False):
    """Outermost first."""
    return truncated, list(reversed(frames))


MAIN = ("java", 41, "main")
WORK = stack(java("shop/Main", "main", 3, "Interpreted"), java("shop/Cart", "total", 12, "Inlined"))
SLEEP = stack(java("java/lang/Thread", "sleep", kind="Native"), native("libjvm.so", "JVM_Sleep"), native("", "schedule_[k]", "Kernel"))


def cpu_and_wall():
    chunk = Chunk(event="cpu", interval=1_000_000, wall=20_000_000).add("JVMInformation", 0.5, "Main --token=SECRET", 40)
    for tick in range(3):
        chunk.add("ExecutionSample", tick * TICKS_PER_SECOND, MAIN, WORK, "STATE_DEFAULT")
    return chunk.add("ExecutionSample", 5, MAIN, SLEEP, "STATE_SLEEPING").add("WallClockSample", 9, MAIN, SLEEP, "STATE_SLEEPING", 7)


def allocations_and_locks():
    chunk = Chunk().add("ObjectAllocationInNewTLAB", 1, MAIN, WORK, "[[I", 24, 4096)
    chunk.add("ObjectAllocationOutsideTLAB", 2, MAIN, WORK, "[Ljava/lang/String;", 70_000)
    chunk.add("ThreadPark", 3, MAIN, WORK, 600, "java/util/concurrent/locks/ReentrantLock$NonfairSync")
    return chunk.add("ThreadPark", 4, ("pool", 42, utf16("kö😀")), WORK, 8000, "java/util/concurrent/SynchronousQueue")


def two_chunks():
    return bytes(Chunk(wall=5).add("ObjectSample", 1, MAIN, SLEEP, "[B", 1000, 2.5)) + bytes(Chunk().add("MethodSample", 1, MAIN, WORK, 3))


if __name__ == "__main__":
    for make in (cpu_and_wall, allocations_and_locks, two_chunks):
        seed = Path(__file__).resolve().parents[2] / "fuzz" / "seeds" / "jfr" / f"{make.__name__.replace('_', '-')}.jfr"
        seed.write_bytes(bytes(make()))
