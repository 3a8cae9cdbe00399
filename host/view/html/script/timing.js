// The tables of `fwtrace timing` and `report --by object`, with each worst case as a link.
"use strict";
/* exported timingSection */

/**
 * @param {string} heading
 * @param {string} key
 * @returns {Column<TimedRow>}
 */
function worstColumn(heading, key) {
	return numberColumn(heading, ({ worst: { [key]: worst } }) => worst && worst.value,
		(_, { worst: { [key]: worst } }) => worst && caseLink(worst));
}

function timingTable() {
	return new Table("timing-table", [
		textColumn("Name", row => row.name, row => [el("span", `swatch ${row.kind}`), row.name,
			el("span", "tag", row.kind),
			row.core !== undefined && data.info.cores > 1 && el("span", "tag", `core ${row.core}`)]),
		numberColumn("Priority", row => row.priority, String),
		numberColumn("Runs", row => row.response && row.response.count),
		numberColumn("Period mean", row => row.period && row.period.mean, amount),
		worstColumn("Period max", "period"),
		worstColumn("Jitter max", "jitter"),
		numberColumn("Latency mean", row => row.latency && row.latency.mean, amount),
		worstColumn("Latency max", "latency"),
		numberColumn("Response mean", row => row.response && row.response.mean, amount),
		numberColumn("Response 99%", row => row.response && row.response.p99, amount),
		worstColumn("Response max", "response"),
		worstColumn("Unfinished after", "unfinished"),
	], timedRows);
}

/** @param {typeof inversionCases[0]} inversion */
function inversionNotice({ link, count: times, time_of_middle_tasks: middle }) {
	return el("p", "notice warning", el("strong", "", link.title),
		times === 1 ? ". This happened once, for " : `. This happened ${count(times)} times, for up to `,
		caseLink(link), ". ",
		middle && `Tasks with priorities between the two took ${amountWithUnit(middle)} of that.`);
}

/** @param {KernelObject[]} objects */
function objectTable(objects) {
	return new Table("object-table", [
		textColumn("Object", row => row.object, row => [row.object, el("span", "tag", row.kind)]),
		numberColumn("Gives", row => row.gives),
		numberColumn("Takes", row => row.takes),
		numberColumn("Failures", row => row.failures),
		numberColumn("High water", row => row.high_water),
		numberColumn("Waits", row => row.waits),
		numberColumn("Longest wait", row => row.longest_wait, (wait, row) =>
			timeLink(row.longest_wait_at || 0, wait, (row.unfinished ? "over " : "") + amount(wait))),
		textColumn("Waiter", row => row.waiter),
		textColumn("Holder", row => row.holder),
	], objects, "Longest wait");
}

/** @param {KernelObject[]} callers */
function heapTable(callers) {
	return new Table("heap-table", [
		textColumn("Heap, by caller", row => row.caller, row => {
			const named = functions.filter(func => func.name === row.caller);
			return named.length === 1 ? functionLink(named[0]) : row.caller;
		}),
		numberColumn("Allocations", row => row.allocations),
		numberColumn("Failures", row => row.failures),
		numberColumn("Blocks still allocated", row => row.blocks),
		numberColumn("Bytes", row => row.bytes),
		numberColumn("Blocks in doubt", row => row.blocks_in_doubt),
	], callers, "Bytes");
}

function timingSection() {
	const all = part(data.objects) || [];
	const objects = all.filter(row => row.kind !== "heap"), heap = all.filter(row => row.kind === "heap");
	if (!timedRows.length && !all.length)
		return null;
	return section("timing", "Timing", [], inversionCases.map(inversionNotice),
		timedRows.length > 0 && [el("div", "card flush", timingTable().element),
			hint("Each maximum is a link into the timeline. Latency is from a wake-up until the task runs, and ",
				"a response until it next waits for work. They include whatever else ran, and the tracer.")],
		objects.length && el("div", "card flush", objectTable(objects).element),
		heap.length && el("div", "card flush", heapTable(heap).element));
}
