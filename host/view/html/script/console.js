// The console's text, and the marks and gaps, as lists whose times are links into the lanes.
"use strict";
/* exported consoleSection */

/** The browser lays a group out only when it comes into sight. */
const ENTRIES_IN_A_GROUP = 200;

/** @param {Entry} entry */
function entryRow([time, kind, text]) {
	return el("li", ["", "", "warning", "bad"][kind],
		el("span", "number", hasTime && time !== null && timeLink(time, 0, moment(time))),
		el("span", "", ["", "", "gap: ", "crash: "][kind], text));
}

/**
 * @param {string} id
 * @param {string} heading
 * @param {Entries} source
 */
function entryList(id, heading, { entries, holes }) {
	const rows = entries.map(entryRow);
	for (const [, , dropped, keptBefore] of holes.slice().reverse())
		rows.splice(keptBefore, 0, el("li", "left-out", `${counted(dropped, "line")} left out`));
	const list = el("div", { class: "entries code scroller", tabindex: "0", role: "region",
		"aria-label": heading });
	while (rows.length)
		list.append(el("ul", "", rows.splice(0, ENTRIES_IN_A_GROUP)));
	list.classList.toggle("timeless", !list.querySelector("a"));
	moveWithArrows(list);
	return entries.length && card(id, heading, list);
}

function consoleSection() {
	const { text, marks } = data.journal;
	if (!text.entries.length && !marks.entries.length)
		return null;
	return section("console", "Console", [],
		el("div", "cards", entryList("text", "Text", text), entryList("marks", "Marks and gaps", marks)),
		hasTime && text.entries.some(([time]) => time === null) &&
			hint("The capture does not say when the lines without a time were printed, so they are not in ",
				"the timeline. The ring records that with CONFIG_TRACE_RING_CONSOLE_LINES=y."));
}
