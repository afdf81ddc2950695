/** Which frames are on screen and where, and the labels that fit them. */

import { ancestry, childrenOf } from "./graph.js";

/**
 * @typedef {import("./graph.js").Frame} Frame
 * @typedef {import("./graph.js").Graph} Graph
 * @typedef {{frame: Frame, leftPx: number, widthPx: number}} Box
 *
 * @typedef {object} Layout
 * @property {Box[]} boxes
 * @property {number} rows  How many rows there are to scroll through.
 */

export const ROW_PX = 18;

const NARROWEST_PX = 0.5;

/** Off screen, frames are followed only to learn the graph's height, and slivers are not worth scrolling to. */
const NARROWEST_OFF_SCREEN_PX = 4;

/**
 * Positions count from the zoomed frame, so that they stay fine however small a share of the graph it is. Its
 * ancestors fill the width.
 * @param {Graph} graph
 * @param {{frame: Frame, part: number[]}} zoomed  The part is as in a Zoom.
 * @param {number} canvasPx
 * @param {number} firstRow
 * @param {number} lastRow
 * @returns {Layout}
 */
export function layOut(graph, { frame: top, part: [from = 0, to = 1] }, canvasPx, firstRow, lastRow) {
  /** @type {Box[]} */
  const boxes = [];
  /** @type {(frame: Frame, leftPx: number, widthPx: number) => unknown} */
  const place = (frame, leftPx, widthPx) =>
    frame.depth >= firstRow && frame.depth <= lastRow && boxes.push({ frame, leftPx, widthPx });
  for (const { parent } of ancestry(top)) if (parent) place(parent, 0, canvasPx);

  const pxPerUnit = canvasPx / ((to - from) * top.weight);
  const pending = top.weight > 0 ? [{ frame: top, edgePx: -from * top.weight * pxPerUnit }] : [];
  let rows = 0;
  for (let next = pending.pop(); next; next = pending.pop()) {
    const { frame, edgePx } = next;
    const leftPx = Math.max(edgePx, 0);
    const widthPx = Math.min(edgePx + frame.weight * pxPerUnit, canvasPx) - leftPx;
    if (widthPx < NARROWEST_PX) continue;
    const wide = widthPx >= NARROWEST_OFF_SCREEN_PX;
    if (wide) rows = Math.max(rows, frame.depth + 1);
    place(frame, leftPx, widthPx);
    if (!wide && frame.depth >= lastRow) continue;
    for (const child of childrenOf(graph, frame)) {
      if (child.weight * pxPerUnit < NARROWEST_PX) continue;
      pending.push({ frame: child, edgePx: edgePx + child.offset * pxPerUnit });
    }
  }
  return { boxes, rows };
}

/** What follows the last namespace, class or package: the part of a name that says most. */
const LAST_PART = /(?<=::|[./])[A-Za-z_~$][\w$]{3,}(?:<[^:]*>)?$/;
const LONGEST_LAST_PART = 80;

/** @param {string} name */
export function lastPartOf(name) {
  return LAST_PART.exec(name.slice(-LONGEST_LAST_PART))?.[0] ?? "";
}

/**
 * `sort<iterator<int>, less<int>>` as `sort<…>`. A bracket that follows no name, as in Rust's `<T as Drop>`, stays.
 * @param {string} name
 */
export function withoutTemplates(name) {
  let [short, depth, from] = ["", 0, 0];
  for (const { 0: bracket, index } of name.matchAll(/operator ?[<>]+|->|[<>]/g)) {
    if (bracket === "<" && (depth || /\w/.test(name[index - 1] ?? "")) && !depth++) short += name.slice(from, index);
    if (bracket === ">" && depth && !--depth) [short, from] = [`${short}<…>`, index + 1];
  }
  return depth ? name : short + name.slice(from);
}

/**
 * Template arguments go first. Then it shortens in the middle, as names differ at their ends. The last part is kept before anything else.
 * @param {string} text
 * @param {number} roomPx
 * @param {(character: string) => number} widthOf
 * @returns {{text: string, widthPx: number}}  Empty when too little would be left to read.
 */
export function fitText(text, roomPx, widthOf) {
  let widthPx = 0;
  for (const character of text) if ((widthPx += widthOf(character)) > roomPx) break;
  if (widthPx <= roomPx) return { text, widthPx };

  const plain = text.includes("<…>") ? text.replaceAll("<…>", "") : withoutTemplates(text);
  if (plain.length < text.length) return fitText(plain, roomPx, widthOf);
  const lastPart = lastPartOf(text);
  const lastPx = [...lastPart].reduce((sum, character) => sum + widthOf(character), 0);
  if (lastPart && lastPx + widthOf("…") > roomPx) return fitText(lastPart, roomPx, widthOf);

  // No character is narrower than a pixel, which bounds the work for names of many kilobytes.
  const reach = Math.ceil(roomPx);
  const characters = [...(text.length > 4 * reach ? text.slice(0, reach) + text.slice(-reach) : text)];
  let front = 0;
  let back = characters.length;
  widthPx = widthOf("…");
  while (front < back) {
    const behind = characters.length - back;
    const takeFront = front <= behind && behind >= lastPart.length;
    const nextPx = widthOf(characters[takeFront ? front : back - 1]);
    if (widthPx + nextPx > roomPx) break;
    widthPx += nextPx;
    if (takeFront) front++;
    else back--;
  }
  if (front + characters.length - back < 4) return { text: "", widthPx: 0 };
  return { text: `${characters.slice(0, front).join("")}…${characters.slice(back).join("")}`, widthPx };
}
