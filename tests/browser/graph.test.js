// The first screen and working in the graph.

import assert from "node:assert/strict";
import { join } from "node:path";
import { test } from "node:test";
import { foldedCapture, shopCapture } from "./captures.js";
import { ROOT, flamereport, scratchFile } from "./harness.js";
import { MAIN_GRAPH, startReader } from "./reader.js";

const reader = await startReader();
const { page } = reader;
const capture = shopCapture();
const shop = flamereport([capture, "--title", "The shop"]);
const shareOf = async (name) => (await reader.frame(name)).share;

test("the first screen names what is slow, with the root in view", async () => {
  await reader.open(shop);
  assert.equal(await page.$("#static"), null);
  assert.equal(await reader.text("h1"), "The shop");
  assert.match(
    await reader.text(".headline"),
    /^10\.0 s of cpu-clock in 1,000 samples\. Heaviest: render \(31\.2%\), memcpy/,
  );
  assert.deepEqual(await reader.texts(".legend li"), ["application 61.0%", "libraries 23.4%", "kernel 15.6%"]);
  assert.deepEqual([await shareOf("all"), await shareOf("serve")], [100, 62]);
  assert.ok((await reader.frame("all")).y > (await reader.frame("serve")).y);
});

test("idle time is stated, and drawn on request", async () => {
  await reader.open(shop);
  assert.equal(await reader.text(".busy"), "busy 50.0%");
  assert.equal(await reader.hasFrame("do_idle"), false);
  await reader.press("Show idle");
  assert.equal(await shareOf("do_idle"), 50);
});

test("the metric switches", async () => {
  await reader.open(shop);
  await reader.press("page-faults");
  assert.equal(await shareOf("touch"), 100);
  assert.match(await reader.text(".headline"), /^40 page-faults/);
});

test("warnings, notes, labels and filters are a click away", async () => {
  const broken = scratchFile("broken.folded", "a;b 5\na;c 3\nnot a count\na;d 1\n");
  const env = {
    ...{ GITHUB_ACTIONS: "true", GITHUB_REF_NAME: "unstable", GITHUB_SHA: "0123456789".repeat(4) },
    ...{ GITHUB_SERVER_URL: "https://example.org", GITHUB_REPOSITORY: "a/b", GITHUB_RUN_ID: "7" },
  };
  await reader.open(flamereport([broken, "--notes", "Under **load**", "--ignore", "^d$"], { env }));
  assert.match(await reader.text(".facts"), /folded.*unstable 012345678901 · CI run/);
  assert.equal(await page.$eval(".facts a", ({ href }) => href), "https://example.org/a/b/actions/runs/7");
  assert.match(await reader.text(".chip"), /\^d\$/);
  await reader.press("Warning");
  assert.match(await reader.text("dialog"), /broken\.folded:3: .*Advice: /);
  await reader.keys("Escape");
  await reader.press("Notes");
  assert.equal(await reader.text("dialog #notes strong"), "load");
  await reader.press("Close");
  await reader.press("Recording");
  assert.match(await reader.text("dialog"), /broken\.folded folded.*8 samples.*branch unstable/);
  await reader.keys("Escape", "?");
  assert.match(await reader.text("dialog"), /The wider a box.*Fold recursion/);
});

test("a click zooms, and the breadcrumbs lead back", async () => {
  await reader.open(shop);
  await reader.clickFrame("render");
  assert.deepEqual([await shareOf("render"), await shareOf("memcpy")], [100, 20]);
  assert.deepEqual(await reader.texts(".crumbs button"), ["all", "shop", "main", "serve", "render"]);
  await reader.press("serve", ".crumbs");
  assert.deepEqual(await reader.rowOf("render"), ["parse", "render"]);
  await reader.keys("Escape");
  assert.equal(await shareOf("serve"), 62);
});

test("the wheel zooms about the pointer, and wheel and drag pan", async () => {
  await reader.open(shop);
  const before = await reader.frame("parse");
  await page.mouse.move(before.x, before.y);
  await page.keyboard.down("Control");
  await page.mouse.wheel({ deltaY: -40 });
  await page.keyboard.up("Control");
  await reader.eventually(async () => assert.equal(await shareOf("parse"), 35));
  const zoomed = await reader.frame("parse");
  assert.ok(Math.abs(zoomed.x - before.x) < 8);
  await page.mouse.wheel({ deltaX: 50 });
  await reader.eventually(async () => assert.equal((await reader.frame("parse")).x, zoomed.x - 50));
  await reader.drag(zoomed, { x: zoomed.x + 80, y: zoomed.y });
  assert.equal((await reader.frame("parse")).x, zoomed.x + 30);
});

test("hovering gives the figures and outlines every instance", async () => {
  await reader.open(shop);
  assert.match(
    await reader.hoverFrame("parse"),
    /^parse shop.* Total 2\.34 s · 23\.4% Self 780 ms · 7\.8% Samples 234$/,
  );
  assert.equal(await page.$eval(`${MAIN_GRAPH} canvas + canvas`, ({ outlines }) => outlines.length), 3);
});

test("the details set one frame beside all calls, and copy", async () => {
  await reader.open(shop);
  await reader.clickFrame("memcpy");
  assert.match(
    await reader.text(".details"),
    /libc\.so\.6.* This frame All calls Total 1\.56 s · 15\.6% 2\.34 s · 23\.4%/,
  );
  assert.deepEqual(await reader.texts(".ranked li"), ["parse shop 66.7%", "render shop 33.3%"]);
  await page.evaluate(() => (navigator.clipboard.writeText = async (text) => (window.copied = text)));
  await reader.press("Copy stack");
  assert.equal(await page.evaluate(() => window.copied), "shop\nmain\nserve\nparse\nparse\nparse\nmemcpy");
});

test("a function's file links to its line in the repository", async () => {
  const profile = join(ROOT, "tests/data/cpuprofile/orders.cpuprofile");
  await reader.open(
    flamereport([profile, "--source-url", "https://example.org/blob/main/", "--source-root", "/opt/app"]),
  );
  await reader.press("fibonacci", ".ranked");
  assert.match(await reader.text(".source"), /orders\.js:3$/);
  assert.equal(await page.$eval(".source a", ({ href }) => href), "https://example.org/blob/main/orders.js#L3");
});

test("search dims the rest, counts, and steps through the places", async () => {
  await reader.open(shop);
  const fills = async () => [(await reader.frame("memcpy")).fill, (await reader.frame("serve")).fill];
  const before = await fills();
  await reader.search("memc");
  const during = await fills();
  assert.deepEqual([during[0] === before[0], during[1] === before[1]], [true, false]);
  assert.equal(await reader.text(".search-status"), "1 function · 23.4%");
  const caller = async () => (await reader.texts(".crumbs button")).at(-2);
  await reader.keys("Enter");
  assert.equal(await caller(), "parse");
  await reader.press("Next match");
  assert.deepEqual(
    [await caller(), await reader.text(".search-status")],
    ["render", "1 function · 23.4% · place 2 of 2"],
  );
  await reader.press("Previous match");
  assert.equal(await caller(), "parse");
});

test("search takes a regular expression, and falls back on modules", async () => {
  await reader.open(shop);
  await reader.search("^(parse|memcpy");
  assert.equal(await reader.text(".search-status"), "No match");
  await reader.press("Regular expression");
  assert.equal(await reader.text(".search-status"), "Not a regular expression");
  await reader.search("^(parse|memcpy)");
  assert.equal(await reader.text(".search-status"), "2 functions · 31.2%");
  await reader.keys("Escape");
  await reader.search("libc");
  assert.equal(await reader.text(".search-status"), "2 functions by module or file · 39.0%");
});

test("icicle, heaviest first, bottom-up and time order", async () => {
  await reader.open(shop);
  await reader.choose("Shape", "Icicle");
  assert.ok((await reader.frame("all")).y < (await reader.frame("serve")).y);
  await reader.choose("Order", "Heaviest first");
  assert.deepEqual(await reader.rowOf("render"), ["render", "parse", "write"]);
  await reader.choose("Direction", "Bottom-up");
  assert.deepEqual((await reader.rowOf("render")).slice(0, 3), ["render", "memcpy", "vfs_write"]);
  await reader.choose("Direction", "Top-down");
  await reader.choose("Order", "In time order");
  await reader.select("compact");
  await reader.press("Heaviest call");
  assert.match(await reader.hoverFrame("compact"), /Total 200 ms.*Starts at 50\.0 s/);
});

test("the options that made the report choose its first view", async () => {
  await reader.open(flamereport([capture, "--inverted", "--reverse", "--metric", "page-faults"]));
  const rows = (await reader.frames()).sort((a, b) => a.y - b.y);
  assert.deepEqual(
    rows.map(({ name }) => name),
    ["all", "touch", "main", "shop"],
  );
});

test("each filter is a chip that can be removed", async () => {
  await reader.open(shop);
  await reader.clickFrame("memcpy");
  await reader.press("Hide package");
  await reader.keys("Escape");
  await reader.clickFrame("serve");
  await reader.press("Focus");
  await reader.press("Fold recursion");
  assert.deepEqual(await reader.texts(".chip"), ["hide package libc.so.6 ×", "focus serve ×", "fold recursion ×"]);
  assert.deepEqual((await reader.frames()).map(({ name }) => name).sort(), [
    "all",
    "main",
    "parse",
    "render",
    "serve",
    "shop",
  ]);
  for (const chip of ["hide package", "focus", "fold"]) await reader.press(`Remove: ${chip}`);
  await reader.keys("Escape");
  assert.deepEqual(
    [await reader.texts(".chip"), await shareOf("serve"), await reader.hasFrame("memcpy")],
    [[], 62, true],
  );
});

test("a link shows the same view, and Back undoes one step at a time", async () => {
  await reader.open(shop);
  await reader.keys("i");
  await reader.clickFrame("serve");
  await reader.search("render");
  await reader.eventually(async () => assert.match(await page.evaluate(() => location.hash), /search=render/));
  const [fragment, seen] = [await page.evaluate(() => location.hash), await reader.frames()];
  await page.goBack();
  await reader.eventually(async () =>
    assert.deepEqual([await reader.text(".search-status"), await shareOf("serve")], ["", 100]),
  );
  await page.goBack();
  await reader.eventually(async () => assert.equal(await shareOf("serve"), 62));
  await reader.open(shop, { fragment });
  assert.deepEqual(await reader.frames(), seen);
});

test("the zoomed view saves as SVG and as folded text", async () => {
  await reader.open(shop);
  await reader.clickFrame("render");
  assert.deepEqual(await reader.save("Save as folded"), {
    name: "The-shop.folded",
    text:
      "# Shows: cpu-clock; without idle time.\n# Zoom: shop › main › serve › render.\n" +
      "shop;main;serve;render 3120000000\nshop;main;serve;render;memcpy 780000000\n",
  });
  const { text } = await reader.save("Save as SVG");
  const titles = await page.evaluate(
    (svg) =>
      [...new DOMParser().parseFromString(svg, "image/svg+xml").querySelectorAll("title")].map((t) => t.textContent),
    text,
  );
  assert.deepEqual(titles.slice(-3), ["serve (6.24 s)", "render (3.90 s)", "memcpy (780 ms)"]);
});

test("the keyboard alone walks, zooms and filters", async () => {
  await reader.open(shop);
  await reader.keys("ArrowUp", "ArrowUp", "ArrowUp", "ArrowUp", "ArrowLeft");
  assert.equal(await reader.text(".symbol"), "parse");
  assert.match(await page.$eval("[aria-live]", (region) => region.textContent), /^parse, Total 2\.34 s/);
  await reader.keys("Enter");
  assert.deepEqual(await reader.rowOf("parse"), ["parse"]);
  await reader.keys("Backspace", "ArrowUp", "h");
  assert.deepEqual([await reader.texts(".chip"), await reader.hasFrame("render")], [["hide render ×"], false]);
  await reader.keys("0", "+");
  assert.ok((await shareOf("serve")) > 70);
});

test("the theme follows the system until it is switched", async () => {
  const paper = () =>
    page.$eval(`${MAIN_GRAPH} canvas`, ({ rects }) => [rects[0].fill, getComputedStyle(document.body).backgroundColor]);
  await reader.open(shop);
  await page.emulateMediaFeatures([{ name: "prefers-color-scheme", value: "dark" }]);
  await reader.eventually(async () => assert.deepEqual(await paper(), ["#14171c", "rgb(20, 23, 28)"]));
  await reader.press("Light");
  assert.deepEqual(await paper(), ["#ffffff", "rgb(255, 255, 255)"]);
  await page.emulateMediaFeatures([]);
});

test("a narrow, dense screen is sharp and does not scroll sideways", async () => {
  await reader.open(shop, { width: 380, height: 700, deviceScaleFactor: 2 });
  const sizes = () =>
    page.$eval(`${MAIN_GRAPH} canvas`, ({ width, clientWidth }) => ({
      density: width / clientWidth,
      overflow: document.documentElement.scrollWidth > innerWidth,
      wide: clientWidth > 500,
    }));
  assert.deepEqual(await sizes(), { density: 2, overflow: false, wide: false });
  await page.setViewport({ width: 1100, height: 700, deviceScaleFactor: 2 });
  await reader.eventually(async () => assert.deepEqual(await sizes(), { density: 2, overflow: false, wide: true }));
});

test("a long name is shortened in the middle", async () => {
  await reader.open(flamereport([foldedCapture({ [`start_${"x".repeat(300)}_end`]: 1, other: 3 })]));
  assert.match((await reader.rowOf("other"))[1], /^start_x+…x+_end$/);
});

test("a stack 10,000 deep scrolls to its top and zooms there", async () => {
  const stack = Array.from({ length: 10_000 }, (_, depth) => `f${depth}`).join(";");
  await reader.open(flamereport([foldedCapture({ [`${stack};left`]: 1, [`${stack};right`]: 1 })]));
  assert.deepEqual([await reader.hasFrame("all"), await reader.hasFrame("left")], [true, false]);
  await page.$eval(MAIN_GRAPH, (graph) => graph.scrollTo(0, 0));
  await reader.eventually(() => reader.clickFrame("left"));
  assert.equal(await shareOf("left"), 100);
  assert.ok((await reader.texts(".crumbs button")).includes("9,995 more"));
  await page.reload();
  await reader.eventually(async () => assert.equal(await shareOf("left"), 100));
});
