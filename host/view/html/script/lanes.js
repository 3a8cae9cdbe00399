// The rows of the timeline, and what lies where in them.
"use strict";
/* exported Slice, EntryKind, lanes, sliceHoles, timeRange, isMerged, sliceAt, loadIn, describeSlice */

/** As in lanes.c, and one more for an entry of the journal. */
const Slice = { RUNNING: 0, READY: 1, WAITING: 2, DELAYED: 3, UNFINISHED: 4, POINT: 5 };
/** As in journal.c. */
const EntryKind = { TEXT: 0, MARK: 1, GAP: 2, CRASH: 3 };

/**
 * @typedef {{from: number, to: number, kind: number, label: string, entryKind?: number}} LaneSlice
 * @typedef {LaneData & {slices: LaneSlice[], holes: Hole[]}} Lane Slices are in order of their starts
 */

const lanesData = part(data.lanes) || { incomplete: false, list: [], slices: [], holes: [] };
const sliceHoles = lanesData.holes;

/**
 * @param {string} name
 * @param {Entries} source
 * @returns {Lane}
 */
function laneOfEntries(name, { entries, holes }) {
	const slices = entries.flatMap(([time, entryKind, label]) => time === null || !hasTime ? [] :
		{ from: time, to: time, kind: Slice.POINT, entryKind, label });
	return { kind: "events", name, slices, holes };
}

function readLanes() {
	const order = ["stage", "interrupt", "task", "sleep", "span", "events"];
	/** @type {Lane[]} */
	const all = lanesData.list.map(lane => ({ ...lane, slices: [], holes: sliceHoles }));
	for (const [lane, from, length, kind, label] of lanesData.slices)
		all[lane].slices.push({ from, to: from + length, kind, label: strings[label] });
	all.push(...[laneOfEntries("Marks and gaps", data.journal.marks),
		laneOfEntries("Console", data.journal.text)].filter(lane => lane.slices.length));
	all.forEach(lane => lane.slices.sort((a, b) => a.from - b.from));
	/** @param {Lane} lane */
	const urgency = lane => lane.priority === undefined ? -(2 ** 53) : lane.priority;
	return all.sort((a, b) => order.indexOf(a.kind) - order.indexOf(b.kind) || urgency(b) - urgency(a));
}

const lanes = readLanes();

const timeRange = { from: Infinity, to: 0 };
for (const lane of lanes) {
	for (const { from, to } of [...lane.slices, ...lane.holes.map(hole => ({ from: hole[0], to: hole[1] }))]) {
		timeRange.from = Math.min(timeRange.from, from);
		timeRange.to = Math.max(timeRange.to, to);
	}
}

/**
 * Whether slices were dropped anywhere between these times.
 * @param {Hole[]} holes
 * @param {number} from
 * @param {number} to
 */
function isMerged(holes, from, to) {
	return holes.some(hole => hole[0] < to && from < hole[1]);
}

/**
 * The slice at a time. One that runs is found also from `slack` away, as it may be very narrow.
 * @param {Lane} lane
 * @param {number} time
 * @param {number} slack
 */
function sliceAt(lane, time, slack) {
	/** @param {LaneSlice} slice */
	const distance = slice => Math.max(slice.from - time, time - slice.to, 0);
	const near = lane.slices.filter(slice => distance(slice) <= slack).sort((a, b) => distance(a) - distance(b));
	return near.find(slice => slice.kind === Slice.RUNNING && (slice.to - slice.from < slack || !distance(slice))) ||
		near[0];
}

/**
 * The share of the time that a lane was busy, in the buckets that these times touch.
 * @param {Load} load
 * @param {number} from
 * @param {number} to
 */
function loadIn(load, from, to) {
	const first = Math.floor((from - load.from) / load.width), last = Math.floor((to - load.from) / load.width);
	let sum = 0;
	for (let i = Math.max(first, 0); i <= Math.min(last, load.percent.length - 1); i++)
		sum += load.percent[i];
	return sum / (last - first + 1) / 100;
}

/**
 * @param {Lane} lane
 * @param {LaneSlice} slice
 * @returns {Child[]}
 */
function describeSlice(lane, slice) {
	if (slice.entryKind !== undefined)
		return [`${moment(slice.from)} `, ["", "mark: ", "gap: ", "crash: "][slice.entryKind],
			el("strong", "code", slice.label)];
	const state = slice.label || (slice.kind === Slice.READY ? "ready" :
		slice.kind === Slice.UNFINISHED ? "had not ended" : lane.kind === "sleep" ? "asleep" : "running");
	return [el("strong", "", lane.name),
		` ${state} · ${amountWithUnit(slice.to - slice.from)}, from ${moment(slice.from)}`];
}
