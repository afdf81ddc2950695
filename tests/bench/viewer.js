// Times the viewer in headless Chromium: node tests/bench/viewer.js [CAPTURE | REPORT.html]
//
// Each action is a real DOM event. Its time runs until the page is laid out and the canvases are rasterised,
// which reading a pixel back forces. A fixed loop is timed in the same page, so that runs on different machines
// compare as ratios. Without a capture, it makes one of about a million nodes.

import { statSync } from "node:fs";
import { pathToFileURL } from "node:url";
import { flamereport, launchChromium, scratchFile, whenReady } from "../browser/harness.js";

const LOADS = 5;
const GOALS_MS = { ready: 1000, zoom: 16, hover: 16, search: 16, invert: 300, hide: 300, "time range": 300 };

/** 70,000 samples that share a trunk and then wander among 3,000 functions. */
function madeCapture() {
  let seed = 1;
  const random = () => (seed = (seed * 48271) % 2147483647) / 2147483647;
  const samples = Array.from({ length: 70_000 }, (_, sample) => {
    const frames = [];
    for (let depth = 0, fn = 0, leaf = 15 + random() * 30; depth < leaf; depth++) {
      fn = (fn * 7 + 1 + Math.floor(random() ** 6 * (depth < 8 ? 1.5 : 4))) % 3000;
      frames.push(`\t1 function_${fn} (/lib/module${fn % 9}.so)\n`);
    }
    return `app 1/1 ${(1 + sample / 100).toFixed(6)}: 10000000 cpu-clock:\n${frames.reverse().join("")}\n`;
  });
  return scratchFile("made.perf", samples.join(""));
}

/** Runs in the page, and gives the milliseconds of each repeat of each action. */
async function timeActions() {
  const graph = document.querySelector(".graph");
  const input = document.querySelector(".search input");
  const times = {};
  const pause = (ms) => new Promise((wake) => setTimeout(wake, ms));
  const pixel = new OffscreenCanvas(1, 1).getContext("2d", { willReadFrequently: true });
  const time = async (name, action) => {
    await pause(30);
    const cpuBefore = await window.cpuTime();
    const start = performance.now();
    action();
    document.body.getBoundingClientRect();
    for (const canvas of graph.querySelectorAll("canvas")) pixel.drawImage(canvas, 0, 0, 1, 1, 0, 0, 1, 1);
    pixel.getImageData(0, 0, 1, 1);
    const wall = performance.now() - start;
    (times[name] ??= []).push({ wall, cpu: (await window.cpuTime()) - cpuBefore });
  };
  const key = (name) => graph.dispatchEvent(new KeyboardEvent("keydown", { key: name, bubbles: true }));
  const point = (type, step) => {
    const { left, bottom, width, height } = graph.getBoundingClientRect();
    const [across, up] = [(step * 0.618) % 1, ((step * 0.377) % 1) * 0.9];
    graph.dispatchEvent(new PointerEvent(type, { clientX: left + across * width, clientY: bottom - 1 - up * height }));
    return !document.querySelector(".tooltip").hidden;
  };
  const onFrames = Array.from({ length: 400 }, (_, step) => step)
    .filter((step) => point("pointermove", step))
    .slice(1, 41);
  const go = (fragment) => {
    history.replaceState(null, "", `#${fragment}`);
    dispatchEvent(new PopStateEvent("popstate"));
  };

  for (const step of onFrames) await time("hover", () => point("pointermove", step));
  for (const step of onFrames) {
    await time("zoom", () => point("click", step));
    key("Escape");
  }
  const names = [...document.querySelectorAll(".ranked button")].slice(0, 6).map(({ title }) => title);
  for (const text of names.flatMap((name) => [1, 2, 3, 5, 8].map((length) => name.slice(0, length)))) {
    input.value = text;
    await time("search", () => input.dispatchEvent(new Event("input")));
  }
  const seconds = parseFloat(document.querySelector(".timeline .axis > :last-child")?.textContent);
  for (let step = 0; step < 5; step++) {
    go("");
    await time("invert", () => key("b"));
    go("");
    document.querySelectorAll(".ranked button")[step].click();
    await time("hide", () => key("h"));
    go("");
    if (seconds) await time("time range", () => go(`range=${step * seconds * 1e8}_${(step + 5) * seconds * 1e8}`));
    await time("fixed loop", () => new Float64Array(1e6).map((_, i) => Math.sin(i)).sort());
  }
  return times;
}

/** Gives a clock of the milliseconds that the page's main thread has run, which a busy machine hardly moves. */
async function cpuClock(page) {
  const session = await page.createCDPSession();
  await session.send("Performance.enable", { timeDomain: "threadTicks" });
  return async () => {
    const { metrics } = await session.send("Performance.getMetrics");
    return metrics.find(({ name }) => name === "ThreadTime").value * 1000;
  };
}

const [input = madeCapture()] = process.argv.slice(2);
const report = input.endsWith(".html") ? input : flamereport([input]);
const browser = await launchChromium();
try {
  const ready = [];
  let page, cpuTime;
  for (let load = 0; load < LOADS; load++) {
    await page?.close();
    page = await browser.newPage();
    await page.setViewport({ width: 1440, height: 900 });
    cpuTime = await cpuClock(page);
    await page.goto(pathToFileURL(report).href);
    ready.push({ wall: await whenReady(page), cpu: await cpuTime() });
  }
  await page.exposeFunction("cpuTime", cpuTime);
  const { "fixed loop": loop, ...times } = { ready, ...(await page.evaluate(timeActions)) };
  const median = (values, clock = "wall") =>
    values.map((value) => value[clock]).sort((a, b) => a - b)[values.length >> 1];
  const line = (name, ...cells) => console.log(name.padEnd(12) + cells.map((cell) => `${cell}`.padStart(11)).join(""));
  console.log(`report of ${(statSync(report).size / 1e6).toFixed(2)} MB; fixed loop ${median(loop).toFixed(0)} ms`);
  line("", "median ms", "worst ms", "CPU ms", "× loop", "goal ms", "");
  for (const [name, values] of Object.entries(times)) {
    const [middle, goal] = [median(values), GOALS_MS[name]];
    line(
      name,
      middle.toFixed(1),
      Math.max(...values.map(({ wall }) => wall)).toFixed(1),
      median(values, "cpu").toFixed(1),
      (middle / median(loop)).toFixed(2),
      goal,
      middle <= goal ? "met" : "MISSED",
    );
  }
} finally {
  await browser.close();
}
