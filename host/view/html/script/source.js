// One function's source, with each line's runs, cost, branches and calls.
"use strict";
/* exported sourceView */

/**
 * The copies of a function in several stages have one listing.
 * @param {Sources} sources
 * @param {Func} func
 */
function findListing(sources, func) {
	const all = sources.files.flatMap(file => file.functions.map(listing => ({ file, listing })));
	return all.find(({ listing }) => listing[0] === func.id) || all.find(({ file, listing }) =>
		file.path === func.file && listing[2] === func.line && functions[listing[0]].name === func.name);
}

/**
 * @template {[number, ...unknown[]]} Row
 * @param {Row[]} rows Each starts with its line
 * @returns {(line: number) => Row[]}
 */
function byLine(rows) {
	/** @type {Map<number, Row[]>} */
	const found = new Map();
	for (const row of rows)
		found.set(row[0], [...found.get(row[0]) || [], row]);
	return line => found.get(line) || [];
}

/** @param {SourceFile["branches"]} branches Those of one line */
function branchTag(branches) {
	const ways = branches.reduce((sum, [, runs, taken]) => sum + Number(taken > 0) + Number(runs > taken), 0);
	return ways > 0 && ways < 2 * branches.length &&
		el("span", "tag warning", `went ${ways} of ${2 * branches.length} ways`);
}

/** @param {SourceFile["calls"][0]} call */
function callTag([, callee, calls, total]) {
	return el("span", "call", "→ ", functionLink(functions[callee]),
		calls > 0 && ` ×${count(calls)}`, total > 0 && ` · ${amount(total)}`);
}

/**
 * @param {Sources} sources
 * @param {SourceFile} file
 * @param {Listing} listing
 */
function sourceRows(sources, file, [, , first, last]) {
	const texts = new Map(file.text), linesAt = byLine(file.lines);
	const branchesAt = byLine(file.branches), callsAt = byLine(file.calls);
	const hottest = file.lines.reduce((most, [line, , cost]) =>
		line >= first && line <= last ? Math.max(most, cost) : most, 0);
	const hasCoverage = !sources.no_coverage && !sources.from_records;
	const rows = [];
	for (let line = first; line <= last; line++) {
		const [counts] = linesAt(line), [, runs, cost] = counts || [line, 0, 0];
		if (!texts.has(line) && !counts && !callsAt(line).length)
			continue;
		const crashed = data.journal.crashes.some(crash =>
			crash.file === strings[file.path] && crash.line === line);
		const row = el("tr", { "data-line": String(line) },
			el("td", "number dim line", String(line)),
			!isSampled && el("td", "number runs", counts && (runs > 0 || hasCoverage) && count(runs)),
			hasCost && el("td", "number cost", cost > 0 && amount(cost)),
			el("td", "text", texts.get(line), crashed && el("span", "tag bad", "crashed here"),
				branchTag(branchesAt(line)), callsAt(line).map(callTag)));
		row.style.setProperty("--heat", String(hottest ? cost / hottest : 0));
		if (hasCoverage && counts)
			row.classList.add(runs ? "reached" : "missed");
		row.classList.toggle("hottest", cost > 0 && cost === hottest);
		row.classList.toggle("crashed", crashed);
		rows.push(row);
	}
	return rows;
}

/**
 * What the figures beside the lines are, and what they cannot be.
 * @param {Sources} sources
 * @param {SourceFile} file
 * @param {Listing} listing
 */
function sourceRemarks(sources, file, [, , first, last]) {
	const lines = file.lines.filter(([line]) => line >= first && line <= last);
	return [
		!sources.no_coverage && !sources.from_records &&
			`${lines.filter(([, runs]) => runs).length} of ${counted(lines.length, "line")} reached. `,
		sources.from_records && "The capture has calls but no lines, so the first line has the function's figures. ",
		!sources.from_records && data.about.filters.choose_calls &&
			"Runs and costs of lines include the calls that the filters leave out. ",
		Boolean(part(data.stages)) && "Lines add up all stages. ",
		sources.without_text ? "The source text was left out of this page." :
			!file.found && "The source file was not found; --remap says where it is.",
	];
}

/**
 * @param {Func} func
 * @returns {Child[]}
 */
function sourceView(func) {
	const sources = part(data.sources), found = sources && findListing(sources, func);
	if (!sources || !found)
		return [el("p", "missing", sources ? "The page has no source lines for this function." :
			asSentence(data.sources))];
	if (!found.listing[3])
		return [el("p", "missing", "Its source is not in the page.")];
	const table = el("table", "source code", el("thead", "", el("tr", "",
		el("th", "number", "Line"),
		!isSampled && el("th", "number", sources.from_records ? "Calls" : "Runs"),
		hasCost && el("th", "number", isSampled ? "Samples" : "Self"),
		el("th", { class: "text", title: strings[found.file.path] }, shortPath(strings[found.file.path])))),
	el("tbody", "", sourceRows(sources, found.file, found.listing)));
	moveWithArrows(table);
	return [el("div", { class: "scroller", tabindex: "0", role: "region", "aria-label": "Source" }, table),
		hint(...sourceRemarks(sources, found.file, found.listing))];
}
