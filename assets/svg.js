// Zoom, search and details for a standalone SVG. gen/write/picture/frames.c describes the markup.

import { TooSlow, guardedTest } from "./viewer/model/pattern.js";

/** @typedef {{start: number, width: number}} Span  In the file's own unit of weight. */
/** @typedef {"diff" | "base" | "head"} Side */
/**
 * @typedef {object} Frame
 * @property {SVGGElement} group
 * @property {SVGRectElement} rect
 * @property {SVGTextElement | null} label  Made when it is first needed.
 * @property {number} parent  An index. The root, which comes first, is its own parent.
 * @property {string} name
 * @property {string} mark  "+" or "−" when only one side of a diff has the frame.
 * @property {string} fill
 * @property {string} edge  Its stroke, when it is wide enough for one.
 * @property {Record<Side, Span>} spans
 */

const SVG = "http://www.w3.org/2000/svg";
const XHTML = "http://www.w3.org/1999/xhtml";
const MATCH_COLOR = "#ee7ff5";
const LABEL_PADDING_PX = 3;
const MIN_SHORTENED_COLUMNS = 5;
const EDGE_FROM_PX = 3;
const SCROLL_MARGIN_PX = 60;

const STYLE = `#frames g, [data-finding] { cursor: pointer }
#frames g:hover rect { stroke: currentColor; stroke-width: 1 }
#frames .caller { opacity: 0.6 }
[data-finding]:hover, [data-finding]:focus { text-decoration: underline; outline: none }
#controls div { display: flex; gap: 6px; align-items: center; height: 100%; padding: 0 10px; font-size: 12px }
#controls span { overflow: hidden; white-space: nowrap; text-overflow: ellipsis }
#details { flex: 1 }
#controls button, #controls input { padding: 2px 8px; border: 1px solid #8888; border-radius: 4px }
#controls button, #controls input { background: none; color: inherit; font: inherit; white-space: nowrap }
#controls button { cursor: pointer }
#controls [aria-pressed=true] { background: #8884; font-weight: 600 }`;

/**
 * Close to what gen/layout/label.c gets from Unicode's tables.
 * @param {string} character
 */
function columnsOf(character) {
  const code = character.codePointAt(0) ?? 0;
  const wide =
    (code >= 0x1100 && code <= 0x115f) ||
    (code >= 0x2e80 && code <= 0xd7ff) ||
    (code >= 0xf900 && code <= 0xff60) ||
    code >= 0x1f000;
  return wide ? 2 : 1;
}

/**
 * @param {string[]} characters
 * @param {number} columns
 */
function takeColumns(characters, columns) {
  let used = 0;
  const end = characters.findIndex((character) => (used += columnsOf(character)) > columns);
  return end < 0 ? characters : characters.slice(0, end);
}

/**
 * @param {string} name
 * @param {number} columns
 */
function shorten(name, columns) {
  const characters = [...name];
  if (takeColumns(characters, columns).length === characters.length) return name;
  if (columns < MIN_SHORTENED_COLUMNS) return "";
  const start = takeColumns(characters, columns >> 1).join("");
  const end = takeColumns(characters.reverse(), (columns - 1) >> 1);
  return `${start}…${end.reverse().join("")}`;
}

/**
 * A regular expression, or plain text when it is none. Capitals make it heed case.
 * @param {string} query
 * @returns {(name: string) => boolean}
 */
function matcherFor(query) {
  const anyCase = query === query.toLowerCase();
  try {
    const test = guardedTest(new RegExp(query, anyCase ? "i" : ""));
    return (name) => name.includes(query) || test(name);
  } catch {
    return (name) => (anyCase ? name.toLowerCase() : name).includes(query);
  }
}

/**
 * For each frame, whether it matches. Null for a pattern that would freeze the page.
 * @param {string} query
 */
function matchFrames(query) {
  const matches = query ? matcherFor(query) : () => false;
  try {
    return allFrames.map(({ name }, index) => index > 0 && matches(name));
  } catch (error) {
    if (error instanceof TooSlow) return null;
    throw error;
  }
}

/**
 * As in gen/write/picture/frames.c.
 * @param {SVGGElement} group
 */
function edgeOf(group) {
  if (group.dataset.mark) return "currentColor";
  return group.previousElementSibling?.hasAttribute("data-mark") ? "none" : `${graph.dataset.edge}`;
}

/**
 * @param {SVGGElement} group
 * @returns {Frame}
 */
function readFrame(group) {
  const [title, rect, label = null] = /** @type {[Element, SVGRectElement, SVGTextElement?]} */ (
    /** @type {unknown} */ (group.children)
  );
  const [parent, start, width, nameLength, baseStart = 0, baseWidth = 0] = (group.dataset.frame ?? "")
    .split(" ")
    .map(Number);
  return {
    group,
    rect,
    label,
    parent,
    name: [...(title.textContent ?? "")].slice(0, nameLength).join(""),
    mark: group.dataset.mark ?? "",
    fill: rect.getAttribute("fill") ?? "",
    edge: edgeOf(group),
    spans: {
      head: { start, width },
      base: { start: baseStart, width: baseWidth },
      diff: { start: start + baseStart, width: width + baseWidth },
    },
  };
}

/**
 * @param {string} tag
 * @param {Record<string, string>} attributes
 * @param {string} [text]
 */
function control(tag, attributes, text = "") {
  const element = document.createElementNS(XHTML, tag);
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  element.textContent = text;
  return element;
}

const graph = /** @type {SVGGElement} */ (document.querySelector("#frames"));
const strip = /** @type {SVGForeignObjectElement} */ (document.querySelector("#controls"));
const allFrames = [...graph.querySelectorAll("g")].map(readFrame);
const frameIndexes = new Map(allFrames.map((frame, index) => [/** @type {Element} */ (frame.group), index]));
const graphLeftPx = allFrames[0].rect.x.baseVal.value;
const graphWidthPx = allFrames[0].rect.width.baseVal.value;
const columnPx = Number(graph.dataset.columnWidth) || Infinity;
const isDiff = allFrames[0].group.dataset.frame?.split(" ").length === 6;

const HINT = "Click a frame to zoom in.";
const heading = [...document.querySelectorAll(".verdict")].map((line) => line.textContent).join(" ") || document.title;
const details = control("span", { id: "details" }, HINT);
const matched = control("span", { id: "matched", role: "status" });
const reset = control("button", { id: "reset", hidden: "" }, "Reset zoom");
const search = /** @type {HTMLInputElement} */ (
  control("input", { id: "search", type: "search", placeholder: "Search (/)", "aria-label": "Search" })
);
const sides = /** @type {Side[]} */ (isDiff ? ["diff", "base", "head"] : []);
const sideButtons = sides.map((side) => control("button", { id: side, "aria-pressed": `${side === "diff"}` }, side));

/** @type {{zoom: number, side: Side}} */
const shown = { zoom: 0, side: "diff" };

/**
 * @param {Frame} frame
 * @param {number} leftPx
 * @param {number} widthPx
 */
function placeFrame(frame, leftPx, widthPx) {
  frame.rect.setAttribute("x", leftPx.toFixed(2));
  frame.rect.setAttribute("width", widthPx.toFixed(2));
  frame.rect.setAttribute("stroke", widthPx >= EDGE_FROM_PX ? frame.edge : "none");

  const columns = Math.floor((widthPx - 2 * LABEL_PADDING_PX) / columnPx);
  const text = columns > 0 ? frame.mark + shorten(frame.name, columns - frame.mark.length) : "";
  if (text && !frame.label) {
    frame.label = frame.group.appendChild(document.createElementNS(SVG, "text"));
    frame.label.setAttribute("y", `${Number(frame.rect.getAttribute("y")) + Number(graph.dataset.baseline)}`);
  }
  if (!frame.label) return;
  frame.label.setAttribute("x", (leftPx + LABEL_PADDING_PX).toFixed(2));
  frame.label.textContent = text;
}

/** A side that lacks the zoomed frame shows its nearest caller, and the zoom is kept for the way back. */
function drawFrames() {
  let focus = shown.zoom;
  while (focus > 0 && allFrames[focus].spans[shown.side].width === 0) focus = allFrames[focus].parent;
  const view = allFrames[focus].spans[shown.side];
  const pxPerUnit = graphWidthPx / (view.width || 1);
  const callers = new Set();
  for (let index = focus; index > 0; index = allFrames[index].parent) callers.add(allFrames[index].parent);

  const inside = new Uint8Array(allFrames.length);
  allFrames.forEach((frame, index) => {
    const { start, width } = frame.spans[shown.side];
    const isCaller = callers.has(index);
    inside[index] = Number(index === focus || (inside[frame.parent] === 1 && width > 0));
    frame.group.style.display = inside[index] || isCaller ? "" : "none";
    frame.group.classList.toggle("caller", isCaller);
    if (isCaller || index === focus) placeFrame(frame, graphLeftPx, graphWidthPx);
    else if (inside[index]) placeFrame(frame, graphLeftPx + (start - view.start) * pxPerUnit, width * pxPerUnit);
  });
  reset.toggleAttribute("hidden", shown.zoom === 0);
}

/** A stack counts once, however many of its frames match. */
function markMatches() {
  const query = search.value.trim();
  const matches = matchFrames(query);
  const counted = new Uint8Array(allFrames.length);
  let weight = 0;
  allFrames.forEach((frame, index) => {
    const found = matches?.[index] ?? false;
    frame.rect.setAttribute("fill", found ? MATCH_COLOR : frame.fill);
    if (found && !counted[frame.parent]) weight += frame.spans[shown.side].width;
    counted[index] = Number(found) | counted[frame.parent];
  });
  const percent = (100 * weight) / (allFrames[0].spans[shown.side].width || 1);
  const bound = graph.dataset.pruned === "1" ? "at least " : "";
  const share = weight ? `Matched: ${bound}${percent.toFixed(percent < 1 ? 2 : 1)}%` : "No frame matches";
  matched.textContent = query && (matches ? share : "This pattern is too slow to search with");
}

/** A tall graph is mostly empty at the top, so this goes to where the zoomed frame's callees start. */
function scrollToZoom() {
  const { top, bottom } = allFrames[shown.zoom].rect.getBoundingClientRect();
  const stripPx = strip.height.baseVal.value;
  if (top >= stripPx && bottom <= innerHeight) return;
  const hangs = allFrames.length > 1 && allFrames[1].rect.y.baseVal.value > allFrames[0].rect.y.baseVal.value;
  scrollBy(0, hangs ? top - SCROLL_MARGIN_PX : bottom - innerHeight + SCROLL_MARGIN_PX);
}

function draw() {
  for (const button of sideButtons) button.setAttribute("aria-pressed", `${button.id === shown.side}`);
  drawFrames();
  markMatches();
}

/** @param {"pushState" | "replaceState"} how */
function writeAddress(how) {
  const state = new URLSearchParams();
  if (shown.zoom > 0) state.set("zoom", `${shown.zoom}`);
  if (shown.side !== "diff") state.set("side", shown.side);
  if (search.value || location.search) state.set("s", search.value);
  if (`${state}` !== location.hash.slice(1)) history[how](null, "", `#${state}`);
}

function readAddress() {
  const state = new URLSearchParams(location.hash.slice(1));
  const zoom = Number(state.get("zoom"));
  shown.zoom = zoom in allFrames ? zoom : 0;
  shown.side = sides.find((side) => side === state.get("side")) ?? "diff";
  // flamegraph.pl's links carry a search as ?s=PATTERN.
  search.value = state.get("s") ?? new URLSearchParams(location.search).get("s") ?? "";
}

/** @param {Partial<typeof shown>} change */
function show(change) {
  Object.assign(shown, change);
  writeAddress("pushState");
  draw();
  scrollToZoom();
}

function onSearch() {
  writeAddress("replaceState");
  markMatches();
}

function onAddressChange() {
  readAddress();
  draw();
  scrollToZoom();
}

/** @param {Event} event */
function frameUnder(event) {
  const group = /** @type {Element} */ (event.target).closest("g");
  return group ? frameIndexes.get(group) : undefined;
}

/** @param {number | undefined} index */
function showDetails(index) {
  const tooltip = index === undefined ? "" : allFrames[index].group.children[0].textContent;
  const resting = scrollY > strip.y.baseVal.value ? heading : HINT;
  details.textContent = tooltip ? `${graph.dataset.nameType} ${tooltip.replaceAll("\n", " · ")}` : resting;
}

/** Keeps the controls, and with them the verdict or title, in the window while a tall graph scrolls. */
function followScroll() {
  const topPx = Math.max(0, scrollY - strip.y.baseVal.value);
  strip.setAttribute("transform", `translate(0 ${topPx})`);
  strip.style.background = topPx > 0 ? `${graph.dataset.edge}` : "";
  if (details.textContent === HINT || details.textContent === heading) showDetails(undefined);
}

/** @param {KeyboardEvent} event */
function onKey(event) {
  const wantsSearch = event.key === "f" ? event.ctrlKey || event.metaKey : event.key === "/";
  if (wantsSearch && event.target !== search) {
    event.preventDefault();
    search.focus({ preventScroll: true });
    search.select();
  } else if (event.key === "Escape" && search.value) {
    search.value = "";
    onSearch();
  } else if (event.key === "Escape") {
    show({ zoom: 0 });
  }
}

/** @param {SVGElement} row */
function linkFinding(row) {
  const index = Number(row.dataset.finding);
  const open = () => {
    show({ zoom: index, side: allFrames[index].spans[shown.side].width > 0 ? shown.side : "diff" });
    showDetails(index);
  };
  row.setAttribute("tabindex", "0");
  row.setAttribute("role", "button");
  row.addEventListener("click", (event) => /** @type {Element} */ (event.target).closest("a") || open());
  row.addEventListener("keydown", (event) => event.key === "Enter" && open());
}

function start() {
  const style = document.createElementNS(SVG, "style");
  style.textContent = STYLE;
  strip.appendChild(control("div", {})).append(details, matched, reset, ...sideButtons, search);
  document.documentElement.append(style, strip);

  graph.addEventListener("click", (event) => show({ zoom: frameUnder(event) ?? shown.zoom }));
  graph.addEventListener("mouseover", (event) => showDetails(frameUnder(event)));
  graph.addEventListener("mouseleave", () => showDetails(undefined));
  reset.addEventListener("click", () => show({ zoom: 0 }));
  search.addEventListener("input", onSearch);
  sideButtons.forEach((button, index) => button.addEventListener("click", () => show({ side: sides[index] })));
  for (const row of document.querySelectorAll("[data-finding]")) linkFinding(/** @type {SVGElement} */ (row));
  addEventListener("keydown", onKey);
  addEventListener("scroll", followScroll);
  addEventListener("hashchange", onAddressChange);

  history.scrollRestoration = "manual";
  readAddress();
  if (location.hash || search.value) draw();
  scrollToZoom();
}

start();
