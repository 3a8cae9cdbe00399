// The data that fwtrace put into the page, and its types. Times and costs are in the capture's unit.
"use strict";
/* exported data, unit, isSampled, hasCost, hasTime, strings, functions, wholeWeight, part,
   asSentence, selfWeight */

/**
 * A part that the capture cannot give is a string: the reason, or empty if none is needed. `info`,
 * `stages`, `tasks`, `objects` and `timing` are what those commands write with --json.
 * @typedef {object} Data
 * @property {About} about
 * @property {Info} info
 * @property {Stage[] | string} stages
 * @property {Task[] | string} tasks
 * @property {KernelObject[] | string} objects
 * @property {Timing | string} timing
 * @property {LanesData | string} lanes
 * @property {Journal} journal
 * @property {Flame | string} flame
 * @property {[caller: number, callee: number, calls: number, total: number][]} calls
 * @property {Sources | string} sources
 * @property {Func[]} functions
 *
 * @typedef {object} About
 * @property {string} title
 * @property {string} capture
 * @property {string} version
 * @property {number} [margin] With samples: the largest error of a share, in percentage points
 * @property {{patterns: [string, string][], span?: string, depth?: number, cpu?: number,
 *	from?: number, to?: number, choose_calls: boolean}} filters
 * @property {{cause: string, gaps: number, calls_lost: number, first_line: number}[]} losses
 * @property {string[]} notes
 * @property {number} notes_left_out
 * @property {string[]} strings
 *
 * @typedef {{kind: string, calls: number, instructions: number, gaps: number, functions: number,
 *	starts: number, cores: number, cost?: number, unit?: string, min_ns?: number,
 *	hidden_calls?: number, log_bytes?: number,
 *	images: {build_id: string, path?: string, stage?: string}[],
 *	sources: {id: number, name: string, protocol: string, bytes: number, bytes_lost: number}[]}} Info
 * @typedef {{stage: string, runs: number, calls: number, self: number, start?: number,
 *	duration?: number, untraced_before?: number}} Stage
 * @typedef {{task: string, kind: string, core: number, share: number, total: number,
 *	switches: number}} Task
 * @typedef {{object: string, kind: string, gives?: number, takes?: number, high_water?: number,
 *	waits?: number, longest_wait?: number, longest_wait_at?: number, waiter?: string,
 *	holder?: string, unfinished?: number, failures?: number, caller?: string, blocks?: number,
 *	bytes?: number, blocks_in_doubt?: number, allocations?: number}} KernelObject
 *
 * @typedef {{tracer?: number, ran?: {name: string, time: number}[]}} Shares
 * @typedef {Shares & {count: number, min: number, mean: number, p99: number, max: number,
 *	max_from: number}} Measure
 * @typedef {Shares & {from: number, time: number, finished: boolean}} Episode
 * @typedef {{name: string, core?: number, priority?: number, period?: Measure, jitter?: Measure,
 *	latency?: Measure, response?: Measure, unfinished?: Episode}} Timed
 * @typedef {{waiter: string, holder: string, object: string, count: number, worst: Episode,
 *	time_of_middle_tasks: number}} Inversion
 * @typedef {{tasks: Timed[], interrupts: Timed[], spans: Timed[], inversions: Inversion[]}} Timing
 *
 * @typedef {[from: number, to: number, dropped: number, keptBefore: number]} Hole
 * @typedef {{from: number, width: number, percent: number[]}} Load
 * @typedef {{kind: string, name: string, core?: number, priority?: number, load?: Load}} LaneData
 * @typedef {{incomplete: boolean, list: LaneData[], holes: Hole[],
 *	slices: [lane: number, from: number, length: number, kind: number, label: number][]}} LanesData
 *
 * @typedef {[time: number | null, kind: number, text: string]} Entry
 * @typedef {{entries: Entry[], holes: Hole[]}} Entries
 * @typedef {{kind: string, text: string, function?: number}} CrashRow
 * @typedef {{reason: string, time?: number, function?: number, file?: string, line?: number,
 *	rows: CrashRow[], rows_left_out: number}} Crash
 * @typedef {{text: Entries, marks: Entries, crashes: Crash[], crash_count: number}} Journal
 *
 * @typedef {{least_weight: number, left_out: number, boxes: [row: number,
 *	functionOrName: number | string, weight: number, own: number, calls: number,
 *	isInterrupt?: boolean][]}} Flame Each box is followed by those under it
 *
 * @typedef {[hit: number, found: number]} Covered
 * @typedef {{lines: Covered, functions: Covered, branches: Covered}} Coverage
 * @typedef {[id: number, calls: number, firstLine: number, lastLineIfListed: number]} Listing
 * @typedef {{path: number, found: boolean, coverage?: Coverage, functions: Listing[],
 *	text: [line: number, text: string][], lines: [line: number, runs: number, cost: number][],
 *	branches: [line: number, runs: number, taken: number][],
 *	calls: [line: number, callee: number, calls: number, total: number][]}} SourceFile
 * @typedef {{from_records: boolean, lists_uninstrumented?: true,
 *   without_text: boolean, no_coverage?: string,
 *	files: SourceFile[]}} Sources
 *
 * @typedef {{id: number, name: string, stage?: number, file?: number, line?: number,
 *	seen?: boolean, inlined?: boolean, has_short_calls?: boolean, calls?: number, self?: number,
 *	total?: number, min?: number, mean?: number, max?: number, margin?: number}} Func
 *	`stage` and `file` are indexes of `strings`
 */

/** @type {Data} */
const data = JSON.parse(String(/** @type {Element} */ (document.getElementById("data")).textContent));

const { functions, about: { strings } } = data;
functions.forEach((func, id) => { func.id = id; });

const unit = data.info.unit || "calls";
const isSampled = unit === "samples";
const hasCost = unit !== "calls";
const hasTime = hasCost && !isSampled;

/** What shares are shares of: all the cost or, where there is none, all the calls. */
const wholeWeight = hasCost ? data.info.cost || 0 : data.info.calls;

/** @param {{self?: number, calls?: number}} row */
function selfWeight(row) {
	return (hasCost ? row.self : row.calls) || 0;
}

/**
 * A part of the data, or null if the capture cannot give it.
 * @template T
 * @param {T | string} value
 */
function part(value) {
	return typeof value === "string" ? null : value;
}

/**
 * One of the program's messages, such as the reason why a part is missing, without the capture's
 * name. It gets a capital letter only where it starts with a word, and not with a name or a path.
 * @param {unknown} message
 */
function asSentence(message) {
	return String(message).replace(data.about.capture + ": ", "")
		.replace(/^(also )?has /, "the capture $1has ")
		.replace(/^(a|the|no|none|nothing|gaps|left|counts) /, word => word[0].toUpperCase() + word.slice(1)) + ".";
}
