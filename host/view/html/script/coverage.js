// What ran and what did not, file by file, with the figures of `fwtrace coverage --summary`.
"use strict";
/* exported coverageTotals, coveredPercent, coverageSection */

/** Files whose source is missing, such as the C library's, count only if all are missing. */
function coveredFiles() {
	const sources = part(data.sources);
	const files = sources && data.info.functions ? sources.files.filter(file => file.coverage) : [];
	return files.some(file => file.found) ? files.filter(file => file.found) : files;
}

function coverageTotals() {
	const sources = part(data.sources), files = coveredFiles();
	/**
	 * @param {keyof Coverage} key
	 * @returns {Covered}
	 */
	const sum = key => files.reduce(([hit, found], { coverage }) =>
		coverage ? [hit + coverage[key][0], found + coverage[key][1]] : [hit, found], [0, 0]);
	return sources && files.length ? { lines: sum("lines"), functions: sum("functions"),
		branches: sum("branches"), onlyFunctions: sources.from_records,
		hasUninstrumented: sources.lists_uninstrumented } : null;
}

/**
 * Rounded down, so that 100% means all.
 * @param {Covered} covered
 */
function coveredPercent([hit, found]) {
	return found ? `${Math.floor(100 * hit / found)}%` : "–";
}

/**
 * @param {string} heading
 * @param {keyof Coverage} key
 * @returns {Column<SourceFile>}
 */
function coveredColumn(heading, key) {
	/** @type {(file: SourceFile) => Covered} */
	const of = file => file.coverage ? file.coverage[key] : [0, 0];
	return numberColumn(heading, file => of(file)[1] ? of(file)[0] / of(file)[1] : undefined,
		(share, file) => [of(file).join("/"), el("span", "percent", coveredPercent(of(file))),
			bar(share, "good")]);
}

/** @param {SourceFile} file */
function neverCalled(file) {
	return file.functions.filter(([, calls]) => !calls).map(([id]) => functions[id]);
}

function coverageSection() {
	const sources = part(data.sources), totals = coverageTotals(), files = coveredFiles();
	if (!sources || !totals)
		return section("coverage", "Coverage", [], el("p", "missing", sources ?
			`${sources.no_coverage}, so the page cannot tell what never ran.` : asSentence(data.sources)));
	/** @type {(keyof Coverage)[]} */
	const keys = totals.onlyFunctions ? ["functions"] : ["lines", "functions", "branches"];
	const table = new Table("coverage-table", [
		textColumn("File", file => strings[file.path], file =>
			el("span", { title: strings[file.path] }, shortPath(strings[file.path]))),
		...keys.map(key => coveredColumn(key[0].toUpperCase() + key.slice(1), key)),
		{ heading: "Never called", kind: "wide", value: file => neverCalled(file).length || undefined,
			cell: file => neverCalled(file).flatMap(func => [functionLink(func), " "]) },
	], files, "File");
	const reached = keys.map(key => `${totals[key][0]} of ${totals[key][1]} ${key}`).join(", ");
	const missing = sources.files.length - files.length;
	return section("coverage", "Coverage", [el("span", { id: "reached", class: "dim" }, `Reached ${reached}`)],
		el("div", "card flush", table.element),
		hint(totals.onlyFunctions && "Function records have no lines, and no calls of uninstrumented code. ",
			totals.hasUninstrumented && "Such code counts as never called here, although it may have run. ",
			"Code that ran before tracing started, or in a gap or a pause, shows as not reached. ",
			missing && `Not counted: ${counted(missing, "file")} whose source was not found.`));
}
