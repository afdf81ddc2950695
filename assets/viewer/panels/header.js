/** The title with what was recorded, the buttons that open dialogs, and the first warning. */

import { button, el, fillWith, linkOrText, withCodeSpans } from "../ui/dom.js";
import { formatDuration, plural, webAddress } from "../ui/format.js";
import { openHelp } from "./help.js";
import { recordedFacts } from "./recording.js";
import { isDark, switchTheme } from "../ui/theme.js";

/**
 * @typedef {import("../model/store.js").Store} Store
 * @typedef {import("../ui/dialog.js").Dialog} Dialog
 */

/** @param {import("../data/profile.js").Profile} profile */
function glanceFacts({ captures, labels, isBaseRun, view }) {
  const formats = [...new Set(captures.map(({ format }) => format))].join(", ");
  const durationNs = captures.reduce((longest, capture) => Math.max(longest, capture.durationNs), 0);
  const run = labels.get("run") ?? "";
  const base = [labels.get("base branch"), view.baseCommit].filter(Boolean).join(" ");
  const head = [labels.get("branch"), view.commit].filter(Boolean).join(" ");
  const baseRuns = isBaseRun.filter(Boolean).length;
  const runs = baseRuns
    ? `${baseRuns} base and ${isBaseRun.length - baseRuns} head runs`
    : plural(isBaseRun.length, "run");
  const facts = [
    formats,
    isBaseRun.length > (baseRuns ? 2 : 1) && runs,
    durationNs > 0 && formatDuration(durationNs),
    base ? `${base} → ${head || "head"}` : head,
    webAddress(run) && linkOrText(run, "CI run"),
  ];
  return facts.filter(Boolean).flatMap((fact, index) => [index > 0 && " · ", fact]);
}

/**
 * @param {Store} store
 * @param {Dialog} dialog
 * @param {Element | null} notes  Rendered from Markdown, in safe mode, when the report was made.
 * @param {() => void} save
 */
export function pageHeader(store, dialog, notes, save) {
  const { profile } = store;
  const theme = button({ title: "Switch between light and dark (t)" }, () => switchTheme(store));
  store.onDraw(() => {
    const text = isDark(store) ? "Light" : "Dark";
    if (theme.textContent !== text) theme.textContent = text;
  });
  return el(
    "header",
    "",
    el(
      "div",
      "titles",
      el("h1", { title: profile.view.title }, profile.view.title || "Flame graph"),
      profile.view.subtitle && el("p", "subtitle", profile.view.subtitle),
      el("p", "facts", ...glanceFacts(profile)),
    ),
    el(
      "div",
      "menu",
      notes && button("marked", () => dialog.open("Notes", [notes]), "Notes"),
      button("", () => dialog.open("What was recorded", recordedFacts(store)), "Recording"),
      button("", save, "Save"),
      theme,
      button("", () => openHelp(store, dialog), "How to read this"),
    ),
  );
}

/**
 * The first warning, or else the first advice, on one line that opens them all.
 * @param {Store} store
 * @param {Dialog} dialog
 */
export function noticeLine({ profile }, dialog) {
  const notices = [
    ...profile.warnings.map(({ file, line, text }) => ({
      kind: "Warning",
      text: (file && `${file}${line ? `:${line}` : ""}: `) + text,
    })),
    ...profile.view.advice.map((text) => ({ kind: "Advice", text })),
  ];
  const [first, ...others] = notices;
  if (!first) return null;
  const items = () =>
    notices.map(({ kind, text }) => el("li", "", el("strong", "", `${kind}: `), ...withCodeSpans(text)));
  return button(
    `notice ${first.kind.toLowerCase()}`,
    () => dialog.open("Warnings and advice", [fillWith(el("ul"), items())]),
    el("strong", "", first.kind),
    el("span", "name", ...withCodeSpans(first.text)),
    others.length > 0 && el("strong", "", `+${others.length} more`),
  );
}
