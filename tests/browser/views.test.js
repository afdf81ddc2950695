// The table, callers and callees, the timeline, and what diff and memory reports add.

import assert from "node:assert/strict";
import { join } from "node:path";
import { test } from "node:test";
import { comparedCaptures, foldedCapture, shopCapture } from "./captures.js";
import { ROOT, flamereport, scratchFile } from "./harness.js";
import { MAIN_GRAPH, startReader } from "./reader.js";

const reader = await startReader();
const { page } = reader;
const shop = flamereport([shopCapture()]);
const HEAP_DUMP = join(ROOT, "tests/data/heaptrack/cpp.zst");
const [CALLERS, CALLEES] = ["Callers", "Callees"].map((label) => `.graph[aria-label^="${label}"]`);
const names = () => reader.texts(".table-body .name");

/** 1 for a warm colour, -1 for a cold one and 0 for grey. */
function warmthOf({ fill }) {
  const redOverBlue = parseInt(fill.slice(1, 3), 16) - parseInt(fill.slice(5), 16);
  return Math.abs(redOverBlue) < 16 ? 0 : Math.sign(redOverBlue);
}

test("the table sorts, and shares the search and the selection with the graph", async () => {
  await reader.open(shop);
  await reader.press("Functions");
  assert.equal((await reader.texts(".table-body .row"))[0], "3.12 s 31.2% 3.90 s 39.0% render shop");
  await reader.press("Total", ".table");
  assert.deepEqual((await names()).slice(0, 3), ["main", "shop", "serve"]);
  await reader.press("Function", ".table");
  assert.deepEqual((await names()).slice(0, 2), ["backup", "compact"]);
  await reader.search("write");
  assert.deepEqual(await names(), ["vfs_write", "write"]);
  await reader.keys("ArrowDown", "ArrowDown", "ArrowDown", "Enter");
  assert.deepEqual([await reader.text(".symbol"), (await reader.frame("write")).share], ["write", 100]);
});

test("the table groups by module, and a group opens", async () => {
  await reader.open(shop, { fragment: "#view=table" });
  await reader.choose("Group", "By module");
  assert.equal((await reader.texts(".table-body .row"))[1], "2.34 s 23.4% 3.90 s 39.0% libc.so.6");
  await reader.keys("2", "ArrowDown", "ArrowDown", "Enter");
  assert.deepEqual((await names()).slice(1, 4), ["libc.so.6", "memcpy", "write"]);
});

test("a table of 100,000 functions holds only the rows in view", async () => {
  const stacks = Object.fromEntries(Array.from({ length: 100_000 }, (_, i) => [`f${i}`, i + 1]));
  await reader.open(flamereport([foldedCapture(stacks)]), { fragment: "#view=table" });
  assert.equal((await names())[0], "f99999");
  await reader.keys("End");
  const shown = await names();
  assert.deepEqual([shown.at(-1), shown.length < 60], ["f0", true]);
});

test("callers and callees are two graphs, and a double click turns to another function", async () => {
  await reader.open(shop);
  await reader.clickFrame("memcpy");
  await reader.press("Callers and callees", ".details");
  assert.deepEqual(
    [(await reader.frame("render", CALLERS)).share, await reader.rowOf("render", CALLERS)],
    [33, ["parse", "render"]],
  );
  await reader.clickFrame("render", CALLERS, { count: 2 });
  assert.match(await reader.text(".calls-middle"), /render 3\.90 s · 39\.0%/);
  assert.equal((await reader.frame("memcpy", CALLEES)).share, 20);
});

test("a stall shows on the timeline, and dragging over it opens it", async () => {
  await reader.open(shop);
  assert.deepEqual(await reader.texts(".lane-labels > *"), ["shop 100", "cron 200"]);
  const at = (seconds) => reader.pointIn(".timeline .plot", seconds / 80);
  const stall = await at(51);
  await page.mouse.move(stall.x, stall.y);
  assert.match(await reader.text(".tooltip"), /Heaviest compact/);
  await reader.drag(await at(50.2), await at(51.8));
  assert.match(await reader.text(".headline"), /from 50\.\d+ s to 51\.\d+ s\. Heaviest: compact/);
  assert.equal(await reader.hasFrame("serve"), false);
  await reader.press("Remove: time");
  assert.equal(await reader.hasFrame("serve"), true);
  await page.mouse.click(stall.x, stall.y);
  assert.deepEqual([await reader.hasFrame("serve"), await reader.hasFrame("compact")], [false, true]);
});

test("the timeline marks where the search's functions ran", async () => {
  await reader.open(shop);
  await reader.search("compact");
  await reader.eventually(async () => {
    const seconds = await page.$eval(".timeline canvas", ({ rects, width }) =>
      rects.filter(({ fill }) => fill === "#0b62d6").map(({ x }) => (x / width) * 80),
    );
    assert.ok(seconds.length > 0 && seconds.every((second) => second > 49 && second < 52), `${seconds}`);
  });
});

test("the timeline takes keys", async () => {
  await reader.open(shop);
  await page.focus(".lanes");
  await reader.keys("ArrowRight", "ArrowRight", "ArrowDown");
  assert.match(await reader.text(".chip"), /6\.0 s to 10\.0 s/);
  await reader.keys("Delete");
  assert.equal(await reader.text(".chip"), "");
});

test("a process is picked from its lane, and a thread from the list", async () => {
  await reader.open(shop);
  await reader.press("shop 100");
  assert.deepEqual(
    [await reader.hasFrame("backup"), await reader.texts(".lane-labels > *")],
    [false, ["shop 100", "worker 101"]],
  );
  await reader.choose("Process or thread", "thread worker");
  assert.deepEqual([(await reader.frame("resize")).share, await reader.texts(".chip")], [100, ["thread worker 101 ×"]]);
});

test("the list follows a lane that names its process by another thread", async () => {
  const stacks = [
    "a 1/1 1.000000: 1 cycles:\n\t1 boot (m)",
    "b 1/2 2.000000: 1 cycles:\n\t1 work (m)",
    "c 3/3 3.000000: 1 cycles:\n\t1 work (m)",
  ];
  await reader.open(flamereport([scratchFile("threads.perf", `${stacks.join("\n\n")}\n\n`)]));
  await reader.clickFrame("work");
  await reader.keys("f");
  await reader.press("a 1", ".lane-labels");
  assert.match(await page.$eval("select.threads", ({ value }) => value), /^process a 1/);
});

test("the axis is as wide as the lanes when they scroll", async () => {
  await reader.open(flamereport([join(ROOT, "examples/captures/orders.perf.gz")]));
  const [lanes, plot, axis] = await page.$$eval(".lanes, .timeline .plot, .timeline .axis", (parts) =>
    parts.map((part) => part.getBoundingClientRect().right),
  );
  assert.deepEqual([plot < lanes, axis], [true, plot]);
});

test("a diff leads with its verdict, and colours only real changes", async () => {
  await reader.open(flamereport(["diff", ...comparedCaptures()]));
  assert.match(await reader.text(".headline"), /^(Mixed|Regression) /);
  assert.deepEqual((await reader.texts(".findings tbody th")).sort(), ["decode", "newaudit", "removedlegacy"]);
  const warmth = async (name) => warmthOf(await reader.frame(name));
  const marked = (await reader.frames()).map(({ name }) => name).filter((name) => /audit|legacy/.test(name));
  assert.deepEqual(await Promise.all(["work", "decode", ...marked.sort()].map(warmth)), [0, 1, 1, -1]);
  const outlines = await page.$eval(`${MAIN_GRAPH} canvas`, (canvas) => canvas.outlines.map(({ dashed }) => dashed));
  assert.deepEqual(outlines.sort(), [false, true]);
  assert.match(await reader.text(".scale"), /within noise/);
  assert.match(
    await reader.hoverFrame("decode"),
    /Base 12,000.* Head 2[34],\d+.* Change \+1[12],\d+.* Finding: \+17\.\d% \(\+[\d.]+% to \+[\d.]+%\)/,
  );
  assert.match(await reader.hoverFrame("work"), /Within noise/);
});

test("a finding zooms to its frames, and the zoom survives switching sides", async () => {
  await reader.open(flamereport(["diff", ...comparedCaptures()]));
  await reader.press("decode", ".findings");
  assert.equal((await reader.frame("decode")).share, 100);
  await reader.press("ingest", ".crumbs");
  await reader.press("Base");
  assert.deepEqual([await reader.rowOf("decode"), (await reader.frame("ingest")).share], [["decode"], 100]);
  await reader.press("Head");
  assert.deepEqual(
    [await reader.rowOf("decode"), (await reader.frame("ingest")).share],
    [["[new] audit", "decode"], 100],
  );
  await reader.press("Functions");
  assert.deepEqual((await names()).slice(0, 3), ["new audit", "decode", "removed legacy"]);
});

test("a diff of counted samples gives each frame an interval", async () => {
  const capture = shopCapture();
  await reader.open(flamereport(["diff", capture, capture]));
  // 1.96 standard deviations of 624 samples on each side, 10 ms each.
  assert.match(await reader.hoverFrame("serve"), /Change 0 s · 0% 95% interval −692 ms to \+692 ms Within noise/);
});

test("reasons to doubt a verdict are in view, and the method is a click away", async () => {
  await reader.open(flamereport(["diff", HEAP_DUMP, join(ROOT, "tests/data/heaptrack/nim.zst")]));
  assert.match(await reader.text(".caution"), /^Caution \S/);
  await reader.open(flamereport(["diff", ...comparedCaptures()]));
  const folded = await reader.text(".remarks");
  assert.match(folded, /^In total, .* How sure is this\?$/);
  await page.click(".remarks .link");
  assert.ok((await reader.text(".remarks")).length > folded.length + 40);
});

test("a finding too narrow for its label gets a tag", async () => {
  await reader.open(flamereport(["diff", ...comparedCaptures()]), { width: 420 });
  assert.ok((await reader.texts(".callout")).some((text) => /^audit \+20\.\d%$/.test(text)));
  await reader.press("newaudit", ".findings");
  assert.deepEqual(await reader.texts(".callout"), []);
});

test("a diff of a capture with itself is all grey", async () => {
  const [base] = comparedCaptures();
  await reader.open(flamereport(["diff", base, base]));
  assert.deepEqual([...new Set((await reader.frames()).map(warmthOf))], [0]);
  assert.equal(await reader.text(".badge"), "No change");
});

test("a memory report charts the heap, marks its peak and counts sizes", async () => {
  await reader.open(flamereport([HEAP_DUMP]));
  const [peak] = (await reader.text(".headline")).match(/^[\d.]+ [KM]iB/);
  assert.ok((await reader.text(".peak")).startsWith(`Peak ${peak} at `));
  assert.match(await reader.text(".sizes"), /^Size Count Bytes .*32–63 B \d/);
  const site = await reader.text(".heap-legend button:first-child .label");
  await page.click(".heap-legend button");
  assert.equal(await reader.text(".symbol"), site);
  const point = await reader.pointIn(".heap .plot", 0.5);
  await page.mouse.move(point.x, point.y);
  assert.ok((await reader.text(".tooltip")).includes(site));
});

test("the row of metrics wraps on a narrow page", async () => {
  await reader.open(flamereport([HEAP_DUMP]), { width: 360 });
  const overflows = await page.$$eval("html, .overview .segmented", (parts) =>
    parts.map(({ scrollWidth, clientWidth }) => scrollWidth - clientWidth),
  );
  assert.deepEqual(overflows, [0, 0]);
});

test("folding wrappers moves the cost to the program's own code", async () => {
  await reader.open(flamereport([HEAP_DUMP]), { fragment: "#view=table" });
  const allocators = async () => (await names()).filter((name) => name.startsWith("std::__new_allocator"));
  assert.equal((await allocators()).length, 1);
  await reader.press("Fold wrappers");
  assert.deepEqual(await allocators(), []);
  assert.match((await reader.texts(".table-body .row"))[0], /^3\.82 MiB 95\.7% .* build_peak /);
});
