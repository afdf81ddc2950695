/**
 * The profile as the viewer holds it, decoded into columns. docs/report-format.md describes the sections of what
 * was recorded, and gen/write/html/packed.c those that are derived for the viewer.
 */

import { ByteReader, openSections, runningSum } from "./container.js";
import { readView } from "./view.js";

/**
 * @typedef {Awaited<ReturnType<typeof readProfile>>} Profile
 * @typedef {Profile["functions"]} Functions
 * @typedef {Profile["metrics"][number]} Metric
 */

export const CATEGORIES = ["application", "libraries", "runtime", "garbage collection", "kernel", "idle", "process"];
export const KINDS = ["", "native", "kernel", "JIT", "interpreted", "inlined", "runtime", "process", "idle", ""];
export const FLAG_WRAPPER = 2;

const LEVEL_WARNING = 0;
const LEVEL_FILTER = 2;

const REQUIRED_SECTIONS = ["strings", "tree", "metrics", "runs", "threads", "rows", "names", "functions", "view"];
const OPTIONAL_SECTIONS = ["captures", "messages", "labels", "timeline", "heap", "sizes", "marks"];

/**
 * @param {ByteReader} reader
 * @param {(index: number) => string} text
 */
function readFunctions(reader, text) {
  const count = reader.number();
  const column = () => reader.indices(count);
  const textColumn = () => {
    const indices = column();
    return (/** @type {number} */ fn) => text(indices[fn]);
  };
  return {
    count,
    name: textColumn(),
    module: textColumn(),
    file: textColumn(),
    line: column(),
    kind: column(),
    category: column(),
    flags: column(),
    color: column(),
    link: textColumn(),
    package: textColumn(),
    formerName: textColumn(),
  };
}

/** @param {ByteReader} reader */
function readFrames(reader) {
  const count = reader.number();
  return { fn: reader.indices(count), line: reader.indices(count), lineInHead: reader.indices(count) };
}

/**
 * Nodes are in preorder, so a parent comes before its children. The root has parent and function -1.
 * @param {ByteReader} reader
 * @param {Int32Array} functionOfFrame
 */
function readNodes(reader, functionOfFrame) {
  const paths = reader.number();
  const starts = reader.indices(paths);
  const lengths = reader.indices(paths);
  const count = reader.number() + 1;
  const parent = new Int32Array(count);
  const fn = new Int32Array(count);
  const frame = new Int32Array(count);
  const latestAtDepth = new Int32Array(count + 1);
  parent[0] = fn[0] = -1;
  for (let path = 0, node = 1; path < paths; path++) {
    for (let depth = starts[path], end = depth + lengths[path]; depth < end; depth++, node++) {
      parent[node] = latestAtDepth[depth];
      fn[node] = functionOfFrame[(frame[node] = reader.number())];
      latestAtDepth[depth + 1] = node;
    }
  }
  return { count, parent, fn, frame };
}

/**
 * @param {ByteReader} reader
 * @param {ByteReader} marks
 */
function readRows(reader, marks) {
  const length = reader.number();
  const marked = marks.number();
  return {
    length,
    node: runningSum(reader.indices(length)),
    thread: reader.indices(length),
    metric: reader.indices(length),
    count: reader.amounts(length),
    value: reader.amounts(length),
    idle: marked ? marks.indices(length) : new Int32Array(length),
    finding: marked ? marks.indices(length) : new Int32Array(length),
  };
}

/**
 * Gives each entry's time in nanoseconds since the first entry of its run, as clocks differ between runs.
 * @param {ByteReader} reader
 * @param {(row: number) => number} runOfRow
 */
function readTimeline(reader, runOfRow) {
  const tickNs = 2 ** reader.number();
  const length = reader.number();
  const timeNs = runningSum(reader.amounts(length));
  const row = reader.indices(length);
  /** @type {number[]} */
  const firstTick = [];
  let durationNs = 0;
  for (let i = 0; i < length; i++) {
    timeNs[i] = (timeNs[i] - (firstTick[runOfRow(row[i])] ??= timeNs[i])) * tickNs;
    durationNs = Math.max(durationNs, timeNs[i] + tickNs);
  }
  const [count, value] = [reader.amounts(length), reader.amounts(length)];
  const orderOnly = reader.indices(reader.number()).includes(1);
  return { length, tickNs, durationNs, timeNs, row, count, value, orderOnly };
}

/**
 * Whether each metric has a timeline. It needs one in every run, or a range of time would drop the others.
 * @param {ReturnType<typeof readRows>} rows
 * @param {Int32Array} timedRows
 * @param {(row: number) => number} runOfRow
 * @param {number} metrics
 */
function timedMetrics(rows, timedRows, runOfRow, metrics) {
  const runs = Array.from({ length: metrics }, () => ({ all: new Set(), timed: new Set() }));
  for (let row = 0; row < rows.length; row++) runs[rows.metric[row]].all.add(runOfRow(row));
  for (const row of timedRows) runs[rows.metric[row]].timed.add(runOfRow(row));
  return runs.map(({ all, timed }) => timed.size > 0 && timed.size === all.size);
}

/** @param {ByteReader} reader */
function readSizes(reader) {
  const length = reader.number();
  return {
    length,
    run: reader.indices(length),
    node: reader.indices(length),
    sizeClass: reader.indices(length),
    count: reader.amounts(length),
    bytes: reader.amounts(length),
  };
}

/** @param {Uint8Array} packed */
export async function readProfile(packed) {
  const sections = await openSections(packed, [...REQUIRED_SECTIONS, ...OPTIONAL_SECTIONS]);
  const missing = REQUIRED_SECTIONS.find((name) => !sections.has(name));
  if (missing) throw new Error(`the packed profile has no section "${missing}"`);
  // An absent section reads as an empty table, or as a number and two empty tables.
  const section = (/** @type {string} */ name) => sections.get(name) ?? new ByteReader(new Uint8Array(3));

  const view = readView(section("view").bytes);
  const text = section("strings").strings();
  const functions = readFunctions(section("functions"), section("names").strings());
  const frames = readFrames(section("functions"));
  const rows = readRows(section("rows"), section("marks"));
  const isBaseRun = section("runs")
    .records(["side"])
    .map(({ side }) => side === 1);
  const messages = section("messages")
    .records(["level", "file", "line", "text"])
    .map((row) => ({ ...row, file: text(row.file), text: text(row.text) }));
  const threads = section("threads")
    .records(["run", "pid", "tid", "name"])
    .map(({ run, pid, tid, name }) => ({ run, pid: pid - 1, tid: tid - 1, name: text(name), isBase: isBaseRun[run] }));
  const runOfRow = (/** @type {number} */ row) => threads[rows.thread[row]].run;
  const timeline = readTimeline(section("timeline"), runOfRow);
  const timed = timedMetrics(rows, timeline.row, runOfRow, view.metrics.length);

  return {
    view,
    functions,
    frames,
    rows,
    threads,
    nodes: readNodes(section("tree"), frames.fn),
    timeline,
    heap: section("heap").records(["run", "timeNs", "node", "bytes", "capture"]),
    sizes: readSizes(section("sizes")),
    isBaseRun,
    warnings: messages.filter(({ level }) => level === LEVEL_WARNING),
    appliedFilters: messages.filter(({ level }) => level === LEVEL_FILTER).map((message) => message.text),
    metrics: section("metrics")
      .records(["name", "unit", "scale", "nature"])
      .map(({ name, unit, scale, nature }, index) => ({
        ...view.metrics[index],
        timed: timed[index],
        name: text(name),
        unit: text(unit),
        countName: view.countName,
        scale,
        divisor: 10 ** scale,
        exact: nature === 1,
      })),
    captures: section("captures")
      .records(["run", "file", "format", "command", "host", "durationNs", "cutShort"])
      .map((row) => ({
        ...row,
        file: text(row.file),
        format: text(row.format),
        command: text(row.command),
        host: text(row.host),
      })),
    labels: new Map(
      section("labels")
        .records(["key", "value"])
        .filter(({ value }) => value > 0)
        .map(({ key, value }) => [text(key), text(value)]),
    ),
  };
}

/**
 * @param {Profile} profile
 * @param {number} metric
 */
export function diffOf(profile, metric) {
  return profile.view.diffs.find((diff) => diff.metric === metric) ?? null;
}

/**
 * A CPU profile has the allocator's wrappers too, but there they cost time of their own.
 * @param {Profile} profile
 * @param {number} metric
 */
export function hasWrappers({ metrics, functions }, metric) {
  return metrics[metric].memory && functions.flags.some((flags) => flags & FLAG_WRAPPER);
}

/**
 * Folded lines give a timeline that holds only their order. A flame chart can use it, but a clock cannot.
 * @param {Profile} profile
 * @param {number} metric
 */
export function hasClock({ timeline, metrics }, metric) {
  return metrics[metric].timed && timeline.length > 1 && !timeline.orderOnly;
}

/**
 * Time order needs a timeline.
 * @param {Profile} profile
 * @param {number} metric
 */
export function ordersOf({ metrics }, metric) {
  return /** @type {const} */ (["name", "heavy", "time"]).slice(0, metrics[metric].timed ? 3 : 2);
}

/**
 * The functions from the outermost caller down to a node.
 * @param {{parent: Int32Array, fn: Int32Array}} nodes
 * @param {number} node
 */
export function stackOf(nodes, node) {
  const stack = [];
  for (let at = node; at > 0; at = nodes.parent[at]) stack.push(nodes.fn[at]);
  return stack.reverse();
}
