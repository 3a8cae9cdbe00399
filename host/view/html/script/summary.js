// The top of the page: what was captured and lost, and where the time went.
"use strict";
/* exported summarySection */

const SUMMARY_ROWS = 8;

/**
 * @param {string} id
 * @param {string} value
 * @param {string} label
 * @param {string} [kind]
 */
function tile(id, value, label, kind = "") {
	return el("div", { id, class: `tile ${kind}` }, el("strong", "", value), el("span", "", label));
}

function tiles() {
	const { info, about } = data, tasks = part(data.tasks) || [], coverage = coverageTotals();
	// With no function traced, the time that the tasks ran is all that is known.
	const cost = info.functions ? wholeWeight : tasks.reduce((sum, task) => sum + task.total, 0);
	const switches = tasks.reduce((sum, task) => sum + (task.kind === "task" ? task.switches : 0), 0);
	const callsLost = about.losses.reduce((sum, loss) => sum + loss.calls_lost, 0);
	const lacksShortCalls = info.hidden_calls && !functions.some(func => func.has_short_calls);
	const covered = coverage && (coverage.lines[1] && !coverage.onlyFunctions ? "lines" : "functions");
	return el("div", "tiles",
		hasCost && tile("cost", amount(cost), unit !== "ns" ? unit :
			info.functions ? "in traced functions" : "of traced time"),
		about.margin !== undefined &&
			tile("margin", `± ${about.margin.toFixed(1)}`, "points at most, with 95% confidence"),
		!isSampled && info.calls > 0 && tile("calls", count(info.calls), lacksShortCalls ?
			`calls kept, of ${count(info.calls + Number(info.hidden_calls))}` : "calls"),
		info.functions > 0 && tile("function-count", count(info.functions), "functions seen"),
		hasTime && switches > 0 && tile("switches", count(switches), "task switches"),
		coverage && covered && tile("covered", coveredPercent(coverage[covered]), `of ${covered} reached`),
		inversionCases.length && tile("inversions", count(inversionCases.length),
			inversionCases.length > 1 ? "priority inversions" : "priority inversion", "warning"),
		info.gaps ?
			tile("gaps", counted(info.gaps, "gap"),
				callsLost ? `${counted(callsLost, "call")} known to be lost` : "in the capture", "warning") :
			tile("gaps", "No gaps", "were found", "good"));
}

/**
 * Rows of a name, a bar and figures.
 * @param {{name: Child[], share: number, whole: number, figure: string, kind?: string}[]} rows
 */
function shareList(rows) {
	return el("ul", rows.length > SUMMARY_ROWS ? "shares long" : "shares", rows.map(row => el("li", "",
		el("span", "name", row.name), bar(row.share / row.whole, row.kind),
		el("span", "number", percent(row.share, row.whole)), el("span", "number dim", row.figure))));
}

function stagesCard() {
	const stages = part(data.stages);
	if (!stages)
		return null;
	const whole = stages.reduce((sum, stage) => sum + stage.self, 0) || 1;
	const untraced = stages.reduce((sum, stage) => sum + (stage.untraced_before || 0), 0);
	return card("stages", "Stages", shareList(stages.map(stage => ({
		name: [hasTime && stage.runs === 1 ?
			timeLink(stage.start || 0, stage.duration || 0, stage.stage) : stage.stage,
		stage.runs > 1 && el("span", "tag", `${stage.runs} runs`)],
		share: stage.self,
		whole,
		figure: amount(stage.self),
		kind: "stage",
	}))), hasTime && hint("These leave out the tracer's own work, which the timeline includes. ",
		untraced && `Another ${amountWithUnit(untraced)} before and between the stages was not traced.`));
}

function tasksCard() {
	const tasks = part(data.tasks) || [];
	if (tasks.length < 2)
		return null;
	return card("tasks", "Tasks and interrupts", shareList(tasks.map(task => ({
		name: [task.task, data.info.cores > 1 && el("span", "tag", `core ${task.core}`)],
		share: task.share,
		whole: 100,
		figure: amount(task.total),
		kind: task.kind,
	}))), hasTime && hint("Shares of a core's time, with the tracer's own work."));
}

function hottestCard() {
	const hottest = functions.filter(selfWeight).sort((a, b) => selfWeight(b) - selfWeight(a));
	return hottest.length && card("hottest", hasCost ? "Hottest functions" : "Most called functions",
		shareList(hottest.slice(0, SUMMARY_ROWS).map(func => ({
			name: [functionLink(func), stageTag(func)],
			share: selfWeight(func),
			whole: wholeWeight,
			figure: isSampled ? `± ${Number(func.margin).toFixed(1)} points` : amount(selfWeight(func)),
			kind: "heat",
		}))));
}

function worstCard() {
	const responses = timedRows.flatMap(row => row.worst.unfinished || row.worst.response || []);
	const cases = [...inversionCases.map(inversion => inversion.link),
		...responses.sort((a, b) => b.value - a.value)].slice(0, SUMMARY_ROWS);
	return cases.length && card("worst", "Worst cases", el("ul", "cases", cases.map((worst, index) =>
		el("li", index < inversionCases.length ? "warning" : "",
			el("span", "", worst.title), el("span", "number", caseLink(worst))))));
}

function filterWords() {
	const { patterns, span, depth, cpu, from, to } = data.about.filters;
	return [
		...patterns.map(pattern => pattern.join(" ")),
		span !== undefined && `--span ${span}`,
		depth !== undefined && `--depth ${depth}`,
		cpu !== undefined && `--cpu ${cpu}`,
		from !== undefined && `--from ${moment(from, 1)}`,
		to !== undefined && `--to ${moment(to, 1)}`,
	].filter(Boolean).join("  ");
}

function sourceOfFigures() {
	if (isSampled)
		return "PC samples";
	if (data.info.instructions)
		return `instruction trace (${counted(data.info.instructions, "instruction")})`;
	return hasCost ? "timed events" : "function records without time";
}

/** @param {Info["sources"][0]} source */
function describeTraceSource({ name, id, protocol, bytes, bytes_lost: lost }) {
	return `${name || `ID ${id}`} (${protocol}, ${counted(bytes, "byte")}${lost ? `, ${count(lost)} lost` : ""})`;
}

function capturedCard() {
	const { info, about } = data, filters = filterWords();
	/** @type {[string, Child][]} */
	const facts = [
		["Capture", `${about.capture} (${info.kind}${info.log_bytes ? `, ${counted(info.log_bytes, "byte")}` : ""})`],
		["Holds", sourceOfFigures() + (info.cores > 1 ? `, from ${info.cores} cores` : "") +
			(info.starts > 1 ? `, in ${count(info.starts)} starts` : "")],
		[info.images.length > 1 ? "Images" : "Image", info.images.map(image => (image.path || "not given") +
			(image.build_id ? ` (build ID ${image.build_id.slice(0, 12)})` : "")).join(", ")],
		["Trace", info.sources.map(describeTraceSource).join(", ")],
		["Filters", filters && el("span", "code", filters)],
	];
	return card("captured", "What was captured", el("dl", "", facts.filter(fact => fact[1]).flatMap(
		([term, text]) => [el("dt", "", term), el("dd", "", text)])));
}

function lostCard() {
	const { losses, capture, notes_left_out: leftOut } = data.about;
	// The note for a cause in function records says no more than its line of the ledger.
	const notes = data.about.notes.map(note => note.replace(capture + ": ", "")).filter(note =>
		!losses.some(loss => note.replace(/^line \d+: /, "").startsWith(loss.cause)));
	return card("lost", "What was lost, and what to keep in mind", el("ul", "notes",
		losses.map(loss => el("li", "warning", el("strong", "", counted(loss.gaps, "gap")), `: ${loss.cause}`,
			loss.calls_lost && `; ${counted(loss.calls_lost, "call")} lost`,
			loss.first_line && ` (first at line ${loss.first_line})`)),
		!losses.length && el("li", "", "No gap was found."),
		notes.map(note => el("li", "", asSentence(note))),
		leftOut && el("li", "", `${counted(leftOut, "more note")} left out.`)));
}

function summarySection() {
	return el("section", { id: "summary", "aria-label": "Summary", tabindex: "-1" },
		crashCards(), tiles(),
		isSampled && el("p", { id: "sampled", class: "notice" },
			"These figures are numbers of samples, not times. A share of them only estimates the ",
			"share of the time, and they cannot tell how often a function was called or what never ran."),
		el("div", "cards", stagesCard(), tasksCard(), hottestCard(), worstCard()),
		el("div", "cards", capturedCard(), lostCard()));
}
