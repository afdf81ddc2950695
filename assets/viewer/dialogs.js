/** What is one click away: what was recorded, the warnings, and how to read the report. */

import { button, dataTable, el, fillWith, linkOrText, withCodeSpans } from "./dom.js";
import { formatAmount, formatCount, formatDuration, formatShare } from "./format.js";
import { hasClock } from "./profile.js";

/**
 * @typedef {import("./store.js").Store} Store
 * @typedef {import("./profile.js").Profile} Profile
 * @typedef {import("./dom.js").Child} Child
 */

export class Dialog {
  element = el("dialog", { "aria-labelledby": "dialog-title" });

  constructor() {
    // The dialog has no padding of its own, so a click on it is a click on the backdrop.
    this.element.addEventListener("click", ({ target }) => target === this.element && this.close());
  }

  /**
   * @param {string} title
   * @param {Child[]} contents
   */
  open(title, contents) {
    const close = button({ class: "close", "aria-label": "Close" }, () => this.close(), "×");
    const head = el("div", "dialog-head", el("h2", { id: "dialog-title" }, title), close);
    fillWith(this.element, [head, fillWith(el("div", { class: "dialog-body", tabindex: "0" }), contents)]);
    this.element.showModal();
  }

  close() {
    this.element.close();
  }
}

/**
 * Warnings, which say that input was skipped, before advice on how it was recorded.
 * @param {Profile} profile
 */
export function noticesOf({ messages, view }) {
  const warnings = messages
    .filter(({ level }) => level === 0)
    .map(({ file, line, text }) => ({ kind: "Warning", text: (file && `${file}${line ? `:${line}` : ""}: `) + text }));
  return [...warnings, ...view.advice.map((text) => ({ kind: "Advice", text }))];
}

/** @param {Profile} profile */
export function noticeList(profile) {
  const items = noticesOf(profile).map(({ kind, text }) =>
    el("li", "", el("strong", "", `${kind}: `), ...withCodeSpans(text)),
  );
  return [fillWith(el("ul"), items)];
}

/**
 * @param {string} title
 * @param {string[]} headings
 * @param {Child[][]} rows  A column that is empty in all of them is left out.
 */
function titledTable(title, headings, rows) {
  const used = (/** @type {unknown} */ _, /** @type {number} */ column) => rows.some((row) => row[column]);
  return rows.length
    ? [
        el("h3", "", title),
        dataTable(
          headings.filter(used),
          rows.map((row) => row.filter(used)),
        ),
      ]
    : [];
}

/** @param {Profile} profile */
function metricRows({ metrics, rows, threads, isBaseRun }) {
  const sides = isBaseRun.includes(true) ? ["base", "head"] : [""];
  const sums = metrics.map(() => sides.map(() => ({ value: 0, count: 0 })));
  for (let row = 0; row < rows.length; row++) {
    const sum = sums[rows.metric[row]][isBaseRun[threads[rows.thread[row]].run] ? 0 : sides.length - 1];
    sum.value += rows.value[row];
    sum.count += rows.count[row];
  }
  return metrics.flatMap((metric, index) =>
    sums[index].map(({ value, count }, side) => [
      metric.label,
      sides[side],
      formatAmount(value, metric),
      !metric.exact && count > 0 && count !== value && formatCount(count),
    ]),
  );
}

/** @param {import("./profile.js").Diff | null} diff */
function comparisonRows(diff) {
  if (!diff) return [];
  return [
    ["Basis", diff.basis],
    ["Head is multiplied by", diff.scale.toPrecision(4)],
    ...(diff.detectable ? [["Smallest change that could show", formatShare(diff.detectable)]] : []),
    ...diff.renames.map(({ base, head }) => ["Renamed", `${base} → ${head}`]),
  ];
}

/**
 * @param {Store} store
 * @returns {Child[]}
 */
export function recordedFacts({ profile, diff }) {
  const { captures, isBaseRun, labels, messages, view } = profile;
  const captureRows = captures.map(({ run, file, format, durationNs, command, host, cutShort }) => [
    file + (cutShort ? " (cut short)" : ""),
    isBaseRun.includes(true) && (isBaseRun[run] ? "base" : "head"),
    format,
    durationNs > 0 && formatDuration(durationNs),
    command,
    host,
  ]);
  const labelRows = [...labels]
    .filter(([key]) => !["title", "subtitle", "notes", "heap-clock"].includes(key))
    .map(([key, value]) => [key, linkOrText(value, value)]);
  const filterRows = messages.filter(({ level }) => level === 2).map(({ text }) => [text]);
  return [
    ...titledTable("Captures", ["File", "Side", "Format", "Duration", "Command", "Host"], captureRows),
    ...titledTable("Totals, with idle time", ["Metric", "Side", "Total", "Samples"], metricRows(profile)),
    ...titledTable("Comparison", [], comparisonRows(diff)),
    ...titledTable("Labels", [], labelRows),
    ...titledTable("Filters applied when the report was made", [], filterRows),
    el("p", "muted", `Made by flamereport ${view.version}, which can read this file again as a capture.`),
  ];
}

const KEY_HELP = [
  ["1 2 3", "Graph, functions, callers and callees"],
  ["/", "Search"],
  ["n N", "Next and previous match, heaviest first"],
  ["← ↑ ↓ →", "Move between frames or rows"],
  ["Enter Backspace", "Zoom to the frame, and out by one"],
  ["+ - 0", "Zoom in, out, and back to all"],
  ["Esc", "Clear the search, then the zoom"],
  ["c", "Callers and callees of the selection"],
  ["f x", "Narrow to its stacks, or drop them"],
  ["h l", "Hide it, or its whole library"],
  ["r", "Fold recursion"],
  ["i b o", "Icicle, bottom-up, next order"],
  ["m d", "Next metric, next side of a diff"],
  ["p t s", "Details panel, theme, save"],
];

/**
 * @param {Store} store
 * @returns {Child[]}
 */
export function helpText({ profile }) {
  const paragraphs = [
    "Each box is a function, standing on the function that called it. The wider a box, the more it and everything " +
      "it calls cost. Look for wide boxes with nothing on top: that is where the cost is. Left to right is not time, " +
      "unless you choose time order.",
    profile.view.diffs.length > 0
      ? "In a diff, a box is as wide as base and head together, so new and removed code both show. Grey is within " +
        "noise. Colours, as in the legend, cost more or less, the stronger the larger the change. A solid outline is new " +
        "code and a dashed one is removed. A box's own interval counts sampling error alone; a finding has passed " +
        "the full test."
      : "Colours tell kinds of code and modules apart. They do not measure anything.",
    hasClock(profile) &&
      "The timeline shows cost over time. Its darker part is the heaviest function of each moment, so a stall is a " +
        "solid block. Click it or drag across it to see that time alone.",
    "Click a box to zoom. Ctrl with the wheel, or a pinch, zooms freely, and dragging pans. Among callers and " +
      "callees, a double click turns to that function. The address holds the whole view: share it, or go Back to undo.",
  ];
  const keys = KEY_HELP.map(([names, meaning]) => [
    el("span", "", ...names.split(" ").map((name) => el("kbd", "", name))),
    meaning,
  ]);
  return [...paragraphs.map((text) => text && el("p", "", text)), el("h3", "", "Keys"), dataTable([], keys, "keys")];
}
