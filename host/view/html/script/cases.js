// The worst cases that `fwtrace timing` found, each of which is a link into the lanes.
"use strict";
/* exported worstCases, timedRows, inversionCases, caseLink, describeCase */

/**
 * @typedef {object} WorstCase
 * @property {number} id
 * @property {string} title
 * @property {string[]} lanes The names of those that it is about
 * @property {number} from
 * @property {number} length
 * @property {number} value
 * @property {number} around How much time to show on either side
 * @property {Shares} shares
 *
 * @typedef {Timed & {kind: string, worst: Record<string, WorstCase | undefined>}} TimedRow
 */

/** @type {WorstCase[]} */
const worstCases = [];

/**
 * @param {string} title
 * @param {string[]} lanes
 * @param {number} from
 * @param {number} length
 * @param {Shares} shares
 */
function addCase(title, lanes, from, length, shares) {
	const id = worstCases.length;
	worstCases.push({ id, title, lanes, from, length, value: length, around: length / 4, shares });
	return worstCases[id];
}

/**
 * @param {string} kind
 * @param {Timed} timed
 * @returns {TimedRow}
 */
function withCases(kind, timed) {
	/** @type {TimedRow["worst"]} */
	const worst = {};
	const { name, unfinished, response, period } = timed;
	for (const key of /** @type {const} */ (["period", "jitter", "latency", "response"])) {
		const measure = timed[key];
		if (measure)
			worst[key] = addCase(`${key === "period" ? "Longest" : "Worst"} ${key} of ${name}`, [name],
				measure.max_from, measure.max, measure);
	}
	// Jitter is no stretch of time: it is how the periods before and after that moment differ.
	if (worst.jitter && period)
		Object.assign(worst.jitter, { length: 0, around: 1.25 * period.max });
	if (unfinished && unfinished.time > (response ? response.max : 0))
		worst.unfinished = addCase(`Unfinished response of ${name}`, [name], unfinished.from,
			unfinished.time, unfinished);
	return { ...timed, kind, worst };
}

const timing = part(data.timing) || { tasks: [], interrupts: [], spans: [], inversions: [] };

const timedRows = [
	...timing.tasks.map(timed => withCases("task", timed)),
	...timing.interrupts.map(timed => withCases("interrupt", timed)),
	...timing.spans.map(timed => withCases("span", timed)),
];

const inversionCases = timing.inversions.map(inversion => {
	const { waiter, holder, object, worst } = inversion;
	const title = `Priority inversion: ${waiter} waited for ${object}, held by ${holder}` +
		(worst.finished ? "" : ", and was still waiting");
	return { ...inversion, link: addCase(title, [waiter, holder], worst.from, worst.time, worst) };
});

/** @param {WorstCase} worst */
function caseLink(worst) {
	return el("a", { href: `#case-${worst.id}`, title: `${worst.title}, from ${moment(worst.from)}` },
		amount(worst.value));
}

/**
 * @param {WorstCase} worst
 * @returns {Child[]}
 */
function describeCase(worst) {
	const { ran = [], tracer } = worst.shares;
	const shares = ran.map(share => `${share.name} ${amount(share.time)}`);
	const rest = ran.reduce((left, share) => left - share.time, worst.length);
	if (ran.length && rest > 0)
		shares.push(`others ${amount(rest)}`);
	return [
		el("strong", "", worst.title),
		` · ${amountWithUnit(worst.value)}, from ${moment(worst.from)}.`,
		shares.length && ` In it ran ${shares.join(", ")}.`,
		tracer && ` The tracer's part was ${amount(tracer)}.`,
	];
}
