// The standalone SVG's script, in Chromium.

import assert from "node:assert/strict";
import { after, afterEach, before, beforeEach, describe, it } from "node:test";
import { pathToFileURL } from "node:url";
import { flamereport, launchChromium, scratchFile } from "./harness.js";

const LONG_NAME = "namespace::größe::語句::of::a (very) long::function";
const MARKUP_NAME = '<img src=x onerror="document.title=1">]]>';
const STACKS = [
  "main;parse;lex 300",
  "main;parse;parse;lex 100",
  "main;write;flush 560",
  `main;write;${LONG_NAME} 39`,
  `main;${MARKUP_NAME} 1`,
];

const STEADY = ["a", "b", "c", "d", "e", "f"].map((name) => `main;steady;${name} 10000`);
const BASE = [...STEADY, "main;load;decode 10000", "main;load;copy 10000", "main;legacy 5000"];
const HEAD = [...STEADY, "main;load;decode 20001", "main;load;copy 10000", "main;load;verify 2000"];

const folded = (lines) => scratchFile("stacks.folded", `${lines.join("\n")}\n`);

describe("the standalone SVG", () => {
  let browser, page, errors;

  before(async () => (browser = await launchChromium()));
  after(() => browser.close());
  beforeEach(async () => {
    errors = [];
    page = await browser.newPage();
    page.on("pageerror", (error) => errors.push(error.message));
    await page.setViewport({ width: 1300, height: 700 });
  });
  afterEach(async () => {
    await page.close();
    assert.deepEqual(errors, []);
  });

  const open = (args, query = "") => page.goto(pathToFileURL(flamereport(args, { output: "graph.svg" })) + query);
  const openStacks = (flags = [], query = "") => open([folded(STACKS), ...flags], query);
  const openDiff = () => open(["diff", folded(BASE), folded(HEAD), "--basis", "absolute"]);
  const textOf = (selector) => page.$eval(selector, (element) => element.textContent);

  /** The frames that are on show, as the browser laid them out. */
  function frames() {
    return page.$$eval("#frames g", (groups) =>
      groups
        .filter((group) => group.style.display !== "none")
        .map((group) => {
          const [title, rect, label] = group.children;
          const { x, y, width, right } = rect.getBoundingClientRect();
          return {
            name: title.textContent.split("\n")[0].replace(/ \([^(]*$/, ""),
            label: label?.textContent ?? "",
            fits: !label?.textContent || label.getBoundingClientRect().right <= right,
            fill: rect.getAttribute("fill"),
            stroke: rect.getAttribute("stroke") ?? "none",
            x: Math.round(x),
            y,
            width: Math.round(width),
          };
        }),
    );
  }

  const frame = async (name) => (await frames()).find((found) => found.name === name);
  const widths = async () => Object.fromEntries((await frames()).map(({ name, width }) => [name, width]));

  const rootIsInView = () =>
    page.$eval("#frames rect", (root) => {
      const { top, bottom } = root.getBoundingClientRect();
      return top >= 0 && bottom <= innerHeight;
    });

  it("opens a deep profile with its root in view, under its title", async () => {
    const deep = Array.from({ length: 300 }, (_, depth) => `f${depth}`).join(";");
    await open([folded([`${deep} 5`, "f0;wide 95"]), "--title", "Deep one"]);
    assert.ok(await rootIsInView());
    await page.waitForFunction(() => document.querySelector("#details").textContent === "Deep one");
  });

  it("keeps zoom, side and search in the address, and goes Back", async () => {
    await openDiff();
    const whole = await widths();
    await point("click", "load");
    await page.click("#head");
    await page.type("#search", "copy ");
    const [zoomed, matched] = [await widths(), await textOf("#matched")];
    assert.notDeepEqual(zoomed, whole);
    assert.match(matched, /^Matched/);
    await page.reload();
    assert.deepEqual([await widths(), await textOf("#matched")], [zoomed, matched]);
    await page.evaluate(() => history.go(-2));
    await page.waitForSelector("#reset[hidden]");
    assert.deepEqual(await widths(), whole);
  });

  it("shows the whole graph for an address that names no frame", async () => {
    await openStacks([], "#zoom=9999&side=nonsense");
    assert.equal((await widths()).all, 1180);
  });

  async function point(action, name) {
    const { x, y, width } = await frame(name);
    await page.mouse[action](x + width / 2, y + 6);
  }

  it("is a labelled picture with scripts off", async () => {
    await page.setJavaScriptEnabled(false);
    await openStacks();
    assert.equal(await page.$("#search"), null);
    assert.equal((await frame("flush")).label, "flush");
    assert.equal((await frame(LONG_NAME)).label, "nam…on");
    assert.ok((await frames()).every(({ fits }) => fits));
  });

  it("zooms to a frame, and comes back to the picture that was written", async () => {
    await openStacks();
    const written = await frames();
    await point("click", "write");
    assert.deepEqual(await widths(), { all: 1180, main: 1180, write: 1180, flush: 1103, [LONG_NAME]: 77 });
    assert.equal((await frame(LONG_NAME)).label, "names…tion");
    await point("click", LONG_NAME);
    assert.equal((await frame(LONG_NAME)).label, LONG_NAME);
    await page.click("#reset");
    assert.deepEqual(await frames(), written);

    await point("click", "parse");
    await page.keyboard.press("Escape");
    assert.deepEqual(await frames(), written);
  });

  it("keeps a name that looks like markup as text", async () => {
    await openStacks(["--title", "safe", "--width", "12020"]);
    await point("click", MARKUP_NAME);
    assert.equal((await frame(MARKUP_NAME)).label, MARKUP_NAME);
    assert.equal(await page.$("img"), null);
    assert.equal(await page.title(), "safe");
  });

  it("gives the details of the frame under the pointer", async () => {
    await openStacks(["--nametype", "Task:", "--inverted"]);
    await point("move", "flush");
    assert.equal(await textOf("#details"), "Task: flush (560 samples, 56.0%)");
  });

  it("searches names, and counts each stack once", async () => {
    await openStacks();
    const { fill } = await frame("lex");
    for (const [query, share] of [
      ["parse|lex", "Matched: 40.0%"],
      ["(very", "Matched: 3.9%"],
      ["samples", "No frame matches"],
      ["LEX", "No frame matches"],
      ["^lex$", "Matched: 40.0%"],
    ]) {
      await page.keyboard.press("Escape");
      await page.click("#search");
      await page.keyboard.type(query);
      assert.equal(await textOf("#matched"), share, query);
    }
    assert.notEqual((await frame("lex")).fill, fill);
    await page.keyboard.press("Escape");
    assert.equal((await frame("lex")).fill, fill);
  });

  it("calls a pattern that would freeze the page too slow, also from a link, and the next one works", async () => {
    await open([folded([`main;${"a".repeat(60)}! 1`, "main;lex 1"])], `#s=${encodeURIComponent("(a+)+$")}`);
    assert.match(await textOf("#matched"), /too slow/);
    await page.keyboard.press("Escape");
    await page.type("#search", "le+x");
    assert.equal(await textOf("#matched"), "Matched: 50.0%");
  });

  it("takes a search from the address, and admits that frames are left out", async () => {
    await openStacks(["--minwidth", "5%"], "?s=flush");
    assert.equal(await textOf("#matched"), "Matched: at least 56.0%");
  });

  it("keeps the search box in reach at the foot of a tall graph", async () => {
    await open([folded([`${Array.from({ length: 100 }, (_, i) => `f${i}`).join(";")} 1`])]);
    await page.evaluate(() => scrollTo(0, 900));
    await page.waitForFunction(() => document.querySelector("#search").getBoundingClientRect().top >= 0);
    await page.keyboard.press("/");
    await page.keyboard.type("f7");
    assert.equal(await textOf("#matched"), "Matched: 100.0%");
    assert.equal(await page.evaluate(() => scrollY), 900);
  });

  it("switches between a diff's sides and keeps the zoom", async () => {
    await openDiff();
    const written = await frames();
    await point("click", "load");
    const callers = { all: 1180, main: 1180, load: 1180 };
    assert.deepEqual(await widths(), { ...callers, copy: 454, decode: 681, verify: 45 });
    await page.click("#base");
    assert.deepEqual(await widths(), { ...callers, copy: 590, decode: 590 });
    await page.click("#head");
    assert.deepEqual(await widths(), { ...callers, copy: 369, decode: 738, verify: 74 });

    await point("click", "verify");
    await page.click("#base");
    assert.deepEqual(await widths(), { ...callers, copy: 590, decode: 590 });
    await page.click("#head");
    assert.equal((await frame("verify")).label, "+verify");
    assert.equal((await frame("verify")).width, 1180);

    await page.click("#diff");
    await page.click("#reset");
    assert.deepEqual(await frames(), written);
  });

  it("zooms to a finding, on a side that has it", async () => {
    await openDiff();
    await page.click("#head");
    const rows = await page.$$("[data-finding] text");
    const texts = await Promise.all(rows.map((row) => row.evaluate((element) => element.textContent)));
    await rows[texts.findIndex((text) => text.startsWith("legacy"))].click();
    assert.deepEqual(await widths(), { all: 1180, main: 1180, legacy: 1180 });
    assert.match(
      await textOf("#details"),
      /legacy \(base 5,000 samples, head 0 samples\) · Gone from the profile: -5,000/,
    );
  });
});
