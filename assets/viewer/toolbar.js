/** The rows of controls: what is summed, how it is shown, and the chips of what has been filtered. */

import { picksThreads, setDirection, setOrder } from "./actions.js";
import { dropDown, segmented, shownWhen, toggle } from "./controls.js";
import { button, el, fillWith, swatch } from "./dom.js";
import { formatRange, formatShare } from "./format.js";
import { memo } from "./model.js";
import { cssColor } from "./palette.js";
import { hasWrappers } from "./profile.js";
import { libraryOf, rowFactors } from "./resum.js";
import { isDark, paletteOf } from "./theme.js";
import { groupThreads, threadLabels, threadWeights } from "./threads.js";
import { busyShare } from "./totals.js";

/**
 * @typedef {import("./store.js").Store} Store
 * @typedef {import("./state.js").State} State
 * @typedef {import("./resum.js").Filter} Filter
 */

const MOST_THREADS_LISTED = 300;
const NEARLY_ALL = 0.999;

const METRIC_HINTS = new Map([
  ["allocations", "Calls to the allocator"],
  ["temporary", "Allocations that were freed before the next was made"],
  ["allocated", "Bytes asked for over the whole run"],
  ["peak", "Bytes held when the heap was largest"],
  ["leaked", "Bytes not freed when the recording ended"],
  ["growth", "Steady growth after warm-up, even if freed at exit"],
]);

/**
 * A control for one field of the state.
 * @template {keyof State} Key
 * @param {Store} store
 * @param {typeof dropDown | typeof segmented} control
 * @param {Key} key
 * @param {string} label
 * @param {[State[Key], string, string?][]} options
 */
function fieldControl(store, control, key, label, options) {
  return control(
    store,
    label,
    options,
    () => store.state[key],
    (value) => store.update({ [key]: value }),
  );
}

/**
 * Processes, then threads, heaviest first. A kind with only one of it is nothing to pick from.
 * @param {Store} store
 * @returns {[Filter, string][]}
 */
function threadOptions({ profile, state }) {
  const weights = threadWeights(profile, rowFactors(profile, { metric: state.metric, filters: [], idle: state.idle }));
  const whole = weights.reduce((sum, weight) => sum + weight, 0);
  return /** @type {const} */ (["process", "thread"]).flatMap((kind) => {
    const groups = groupThreads(threadLabels(profile, kind), weights).slice(0, MOST_THREADS_LISTED);
    /** @type {(group: typeof groups[number]) => [Filter, string]} */
    const option = ({ label, weight, threads }) => [
      { kind, id: threads[0] },
      `${kind} ${label} · ${formatShare(weight / whole)}`,
    ];
    return groups.length > 1 ? groups.map(option) : [];
  });
}

/** @param {Store} store */
function threadPicker(store) {
  const select = el("select", { "aria-label": "Process or thread", class: "threads" });
  const listed = memo();
  const options = () =>
    listed([store.state.metric, store.state.idle], () => {
      const all = threadOptions(store);
      fillWith(select, [el("option", "", "All threads"), ...all.map(([, text]) => el("option", "", text))]);
      select.hidden = !all.length;
      return all.map(([filter]) => filter);
    });
  select.addEventListener("change", () => {
    const picked = options()[select.selectedIndex - 1];
    store.update({
      filters: [...store.state.filters.filter((filter) => !picksThreads(filter)), ...(picked ? [picked] : [])],
    });
  });
  store.onDraw(() => {
    const picked = store.state.filters.filter(picksThreads).at(-1);
    const index = 1 + options().findIndex(({ kind, id }) => kind === picked?.kind && id === picked.id);
    if (select.selectedIndex !== index) select.selectedIndex = index;
  });
  return select;
}

/** @param {Store} store */
function busyControl(store) {
  const text = el("span", "busy");
  const element = el(
    "div",
    "group",
    text,
    toggle(store, "idle", "Show idle", { title: "Draw the time spent waiting too" }),
  );
  const drawn = memo();
  store.onDraw(() =>
    drawn([store.state.metric, store.state.idle], () => {
      const shares = (store.diff ? [true, false] : [false]).map((ofBase) =>
        busyShare(store.profile, store.state.metric, ofBase),
      );
      element.hidden = shares.every((share) => share === null || (share > NEARLY_ALL && !store.state.idle));
      text.textContent = `busy ${shares.map((share) => formatShare(share ?? 1)).join(" to ")}`;
    }),
  );
  return element;
}

/**
 * The choices that change the figures.
 * @param {Store} store
 */
export function dataControls(store) {
  const { metrics } = store.profile;
  /** @type {[number, string, string?][]} */
  const names = metrics.map(({ name, label }, index) => [index, label, METRIC_HINTS.get(name)]);
  const fitsButtons = names.length <= 6 && names.every(([, label]) => label.length <= 16);

  const title = "Charge the code that called the library's allocation helpers";
  return el(
    "div",
    "group",
    busyControl(store),
    threadPicker(store),
    hasWrappers(store.profile) && toggle(store, "wrappers", "Fold wrappers", { title }),
    names.length > 1 && fieldControl(store, fitsButtons ? segmented : dropDown, "metric", "Metric", names),
  );
}

/** @param {Store} store */
export function viewControls(store) {
  const inView = (/** @type {State["view"]} */ view) => () => store.state.view === view;
  /** @type {[State["order"], string][]} */
  const orders = [
    ["name", "By name"],
    ["heavy", "Heaviest first"],
    ["time", "In time order"],
  ];
  if (!store.profile.timeline.length) orders.pop();
  const tabs = fieldControl(store, segmented, "view", "View", [
    ["graph", "Graph"],
    ["table", "Functions"],
    ["calls", "Callers and callees"],
  ]);
  tabs.className = "tabs";
  const sides = fieldControl(store, segmented, "side", "Side", [
    ["diff", "Diff"],
    ["base", "Base"],
    ["head", "Head"],
  ]);
  /** @type {[boolean, string][]} */
  const directions = [
    [false, "Top-down"],
    [true, "Bottom-up"],
  ];
  const graphOptions = [
    fieldControl(store, dropDown, "inverted", "Shape", [
      [false, "Flame"],
      [true, "Icicle"],
    ]),
    dropDown(
      store,
      "Direction",
      directions,
      () => store.state.reverse,
      (reverse) => setDirection(store, reverse),
    ),
    dropDown(
      store,
      "Order",
      orders,
      () => store.state.order,
      (order) => setOrder(store, order),
    ),
  ];
  const grouping = fieldControl(store, dropDown, "group", "Group", [
    ["function", "Not grouped"],
    ["module", "By module"],
    ["package", "By package"],
    ["file", "By file"],
  ]);
  return [
    tabs,
    shownWhen(store, () => store.diff && store.state.view !== "table", sides),
    ...graphOptions.map((control) => shownWhen(store, inView("graph"), control)),
    shownWhen(store, inView("table"), grouping),
    toggle(store, "recursion", "Fold recursion", { title: "Merge a function's calls of itself (r)" }),
  ];
}

/**
 * @param {Store} store
 * @param {Filter} filter
 */
function filterWords(store, { kind, id }) {
  if (kind === "process" || kind === "thread") return [kind, threadLabels(store.profile, kind)[id]];
  if (kind === "library") return ["hide library", libraryOf(store.profile.functions, id)];
  // Each focus narrows the one before, where a repeated --focus widens it.
  const narrows = kind === "focus" && store.state.filters.find((other) => other.kind === kind)?.id !== id;
  return [narrows ? "and focus" : kind === "ignore" ? "drop" : kind, store.nameOf(id)];
}

/** @param {Store} store */
function chipList(store) {
  const { filters, range, recursion } = store.state;
  /** @type {(words: string[], without: Partial<State>) => HTMLElement} */
  const chip = ([verb, subject], without) =>
    button(
      { class: "chip", title: `Remove: ${verb} ${subject}`, "aria-label": `Remove: ${verb} ${subject}` },
      () => store.update(without),
      el("span", "muted", verb),
      el("span", "name", subject),
      "×",
    );
  const applied = store.profile.messages.filter(({ level }) => level === 2);
  return [
    ...applied.map(({ text }) =>
      el("span", { class: "chip", title: `Applied when the report was made: ${text}` }, el("span", "name", text)),
    ),
    ...filters.map((filter) =>
      chip(filterWords(store, filter), { filters: filters.filter((other) => other !== filter) }),
    ),
    range.length > 0 && chip(["time", formatRange(range)], { range: [] }),
    recursion && chip(["fold", "recursion"], { recursion: false }),
  ];
}

/** @param {Store} store */
export function chips(store) {
  const element = el("div", "chips");
  const drawn = memo();
  store.onDraw(() => {
    const { filters, range, recursion } = store.state;
    drawn([filters, range, recursion], () => fillWith(element, chipList(store)));
  });
  return element;
}

/** @param {Store} store */
function scaleParts(store) {
  const palette = paletteOf(store);
  const { changeScale } = store.profile.view;
  const steps = (/** @type {number} */ sign) =>
    changeScale.map(({ from }, index) => {
      const patch = swatch(cssColor(palette.stepColor(sign * (index + 1))));
      patch.title = `${sign > 0 ? "More" : "Less"} by at least ${formatShare(from)} of the base total`;
      return patch;
    });
  const most = formatShare(changeScale.at(-1)?.from ?? 0).replace(/\.0+%/, "%");
  const noise = swatch(cssColor(palette.stepColor(0)));
  return [
    `−${most}`,
    el("span", "", ...steps(-1).reverse()),
    el("span", "", ...steps(1)),
    `+${most}`,
    noise,
    store.metric.exact ? "no finding" : "within noise",
  ];
}

/**
 * The legend of a diff's colours.
 * @param {Store} store
 */
export function changeLegend(store) {
  const element = el("div", "scale");
  const drawn = memo();
  store.onDraw(() =>
    drawn([isDark(store), store.metric], () =>
      fillWith(element, store.profile.view.diffs.length ? scaleParts(store) : []),
    ),
  );
  return shownWhen(store, () => store.diff && store.state.view !== "table", element);
}
