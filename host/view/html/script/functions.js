// The table of functions, with the figures of `fwtrace report`.
"use strict";
/* exported functionsSection */

/** @returns {Column<Func>[]} */
function functionColumns() {
	return [
		textColumn("Function", func => func.name,
			func => [functionLink(func), func.inlined && el("span", "tag", "inlined")]),
		textColumn("Stage", func => func.stage ? strings[func.stage] : undefined),
		hasCost ? numberColumn("Calls", func => func.calls) :
			shareColumn("Calls", func => func.calls, wholeWeight),
		shareColumn("Self", func => func.self, wholeWeight),
		numberColumn("Margin", func => func.margin, margin => `± ${margin.toFixed(1)}`),
		shareColumn("Total", func => func.total, wholeWeight),
		numberColumn("Min", func => func.min, amount),
		numberColumn("Mean", func => func.mean, amount),
		numberColumn("Max", func => func.max, amount),
		textColumn("File", func => func.file ? baseName(strings[func.file]) : undefined,
			func => el("span", { class: "dim file", title: strings[func.file || 0] },
				`${baseName(strings[func.file || 0])}:${func.line}`)),
	];
}

/** @param {HTMLInputElement} search */
function functionsSection(search) {
	const seen = functions.filter(func => func.seen);
	const table = new Table("function-table", functionColumns(), seen, hasCost ? "Self" : "Calls");
	const shown = el("span", { class: "dim", role: "status" });
	search.addEventListener("input", () => {
		const query = search.value.toLowerCase();
		table.show(seen.filter(func => func.name.toLowerCase().includes(query)));
		fill(shown, query && `${count(table.rows.length)} of ${count(seen.length)} match`);
	});
	search.addEventListener("keydown", event => {
		const first = table.body.querySelector("a");
		if (event.key === "Enter" && first) {
			event.preventDefault();
			first.focus();
			first.click();
		}
	});
	return section("functions", "Functions", [shown], el("div", "card flush", table.element),
		hasTime && hint("Self is a function's own cost, and Total includes what it calls. Both leave out ",
			"interrupts, other tasks and the tracer. Min, Mean and Max are of the calls that were seen whole."),
		isSampled && hint("Margin is how far the share of Self may be from the true one, in percentage points, ",
			"with 95% confidence."),
		!hasCost && hint("The capture counts calls, and cannot tell how long they took."));
}
