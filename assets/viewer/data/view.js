/**
 * The section `view`: UTF-8 JSON from view_json.c and view_diffs.c in gen/write/html. It says how to start, and holds
 * every result and sentence that C has made. In those, names stand in Markdown code spans and the rest is plain text.
 * Functions are given by their index in the section `functions`, and amounts in the metric's unit, per run.
 *
 * @typedef {object} ViewOptions
 * @property {string} title
 * @property {string} subtitle
 * @property {string} commit  Shortened, as is the next.
 * @property {string} baseCommit
 * @property {string} version
 * @property {number} metric  The one shown first.
 * @property {MetricFacts[]} metrics
 * @property {boolean} inverted
 * @property {boolean} reverse
 * @property {"name" | "heavy" | "time"} order
 * @property {boolean} showIdle
 * @property {boolean} foldWrappers
 * @property {string} countName  Replaces the unit, unless it is empty.
 * @property {string} nameType  Replaces the word "Function", likewise.
 * @property {string} sourceUrl  A line's address is this, its function's link, "#L" and its number.
 * @property {string[]} advice
 * @property {string} noiseColor
 * @property {{from: number, more: string, less: string}[]} changeScale  `from` is a share of the base total.
 * @property {Diff[]} diffs  One for each metric that was compared.
 * @property {History | null} history
 *
 * @typedef {object} MetricFacts
 * @property {string} label
 * @property {boolean} periods  Its unit says samples, but its weights are no counts.
 * @property {boolean} memory
 * @property {number[]} factors  For each run: what its rows are multiplied by, or 0 if it lacks the metric. They make
 *   figures per run, and in a diff put head on base's scale.
 *
 * @typedef {object} Diff
 * @property {number} metric
 * @property {string} verdict  Only for the headline's colour.
 * @property {string} headline
 * @property {string} gate  Empty without a gate.
 * @property {boolean} gateFailed
 * @property {string[]} remarks
 * @property {number} cautions  The first remarks, which are reasons to doubt the verdict.
 * @property {number} inView  The next ones, which always show. The rest say how sure the test is.
 * @property {Table | null} table  A row for each finding.
 * @property {Table | null} totals  What `bench` measured of whole runs.
 * @property {string} basis
 * @property {number} scale
 * @property {number | null} detectable
 * @property {number} baseTotal
 * @property {Finding[]} findings  The section `marks` says which rows each consists of.
 * @property {{base: string, head: string}[]} renames
 *
 * @typedef {object} Table
 * @property {{key: string, title: string, figure: boolean}[]} columns
 * @property {Cell[][]} rows
 *
 * @typedef {object} Cell
 * @property {string} text
 * @property {string} [url]
 * @property {number} bar  The length of a bar behind the text, from -1 to 1.
 * @property {(number | null)[]} [series]  A finding's cost at each point of the history, then in base and head.
 *
 * @typedef {object} Finding
 * @property {number | null} function  Null for a change of the whole program.
 * @property {number | null} caller  Null unless the change is under this caller only.
 * @property {number} delta
 * @property {{function: number, line: number | null} | null} source
 * @property {string} summary  Its size and name.
 *
 * @typedef {object} History
 * @property {number} metric
 * @property {{label: string, url: string | null}[]} points  Oldest first. The last is this report's own run.
 * @property {Series} total
 * @property {(Series & {function: number, cost: "self" | "total"})[]} functions
 * @property {{at: number, until: number, function: number | null, change: number, text: string}[]} changes
 *
 * @typedef {object} Series  One entry for each point. Noise reaches from a level that far up and down.
 * @property {(number | null)[]} values
 * @property {(number | null)[]} [levels]
 * @property {(number | null)[]} [noise]
 */

/**
 * @param {Uint8Array} bytes
 * @returns {ViewOptions}
 */
export function readView(bytes) {
  return JSON.parse(new TextDecoder().decode(bytes));
}

/**
 * A finding's past, or nothing without a history.
 * @param {Diff} diff
 * @param {Finding} finding
 */
export function pastOf({ table, findings }, finding) {
  return table?.rows[findings.indexOf(finding)].find(({ series }) => series)?.series;
}
