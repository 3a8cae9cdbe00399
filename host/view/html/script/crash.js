// A crash: its backtrace, its registers, and what the other tasks were doing.
"use strict";
/* exported crashCards */

/**
 * Such as "called by main (main.c:12)", with the name as a link.
 * @param {CrashRow} row
 */
function crashRow(row) {
	const func = row.function === undefined ? null : functions[row.function];
	const verb = /^(called by|in|under) /.exec(row.text);
	if (!func || !verb || !row.text.startsWith(func.name, verb[0].length))
		return el("li", row.kind, row.text);
	return el("li", row.kind, el("span", "dim", verb[0]), functionLink(func),
		el("span", "dim", row.text.slice(verb[0].length + func.name.length)));
}

/**
 * @param {string} heading
 * @param {CrashRow[]} rows
 */
function crashColumn(heading, rows) {
	const list = el("ul", "code", rows.map(crashRow));
	moveWithArrows(list);
	return rows.length && el("div", "", el("h4", "", heading), list);
}

/**
 * @param {Crash} crash
 * @param {number} index
 */
function crashCard(crash, index) {
	/** @param {string[]} kinds */
	const rowsOf = (...kinds) => crash.rows.filter(row => kinds.includes(row.kind));
	const { crash_count: all } = data.journal;
	const details = el("details", "card crash",
		el("summary", "", el("h3", "", all > 1 ? `Crash ${index + 1} of ${all}: ` : "Crash: ",
			crash.reason, crash.function !== undefined && ` in ${functions[crash.function].name}`)),
		rowsOf("deadlock").map(row => el("p", "deadlock", row.text)),
		el("div", "columns",
			crashColumn("Backtrace", rowsOf("frame")),
			crashColumn("Registers", rowsOf("registers")),
			crashColumn("Tasks", rowsOf("task", "task_frame"))),
		crash.rows_left_out && hint(`${counted(crash.rows_left_out, "more line")} left out. `,
			"fwtrace tree --last 20 gives them all."),
		hasTime && crash.time !== undefined &&
			el("p", "", timeLink(crash.time, 0, `Show the crash in the timeline, at ${moment(crash.time)}`)));
	details.open = index === 0;
	return details;
}

function crashCards() {
	const { crashes, crash_count: all } = data.journal;
	return [
		...crashes.map(crashCard),
		all > crashes.length && hint(`Only the first ${crashes.length} of ${count(all)} crashes are described.`),
	];
}
