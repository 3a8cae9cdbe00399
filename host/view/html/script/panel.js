// The panel at the foot of the window that shows the chosen function's callers, callees and source.
"use strict";
/* exported functionPanel */

/**
 * @param {string} heading
 * @param {Func} func
 * @param {0 | 1} own Which end of a call `func` is: 0 for the caller
 */
function neighbours(heading, func, own) {
	const weight = hasCost ? 3 : 2;
	const calls = data.calls.filter(call => call[own] === func.id).sort((a, b) => b[weight] - a[weight]);
	const whole = calls.reduce((sum, call) => sum + call[weight], 0);
	const list = el("ul", { id: heading.toLowerCase(), class: "shares" }, calls.map(call => el("li", "",
		el("span", "name", functionLink(functions[call[1 - own]])), bar(call[weight] / whole, "heat"),
		el("span", "number", !isSampled && `×${count(call[2])}`),
		el("span", "number dim", hasCost && amount(call[3])))));
	moveWithArrows(list);
	return [el("h3", "", heading), calls.length ? list :
		hint(isSampled ? "No sample shows one. Only samples with stacks can." : "None was recorded.")];
}

/** @param {Func} func */
function functionFigures(func) {
	const { calls, self, total, margin, max } = func;
	return !func.seen ? "No call of it was recorded" : [
		calls !== undefined && (func.inlined ? "about " : "") + counted(calls, "call"),
		self !== undefined && `self ${amountWithUnit(self)} (${percent(self, wholeWeight)}` +
			(margin === undefined ? ")" : ` ± ${margin.toFixed(1)})`),
		total !== undefined && `total ${amount(total)} (${percent(total, wholeWeight)})`,
		max !== undefined && `longest call ${amount(max)}`,
	].filter(Boolean).join(" · ");
}

/**
 * Scrolls to the line of the crash or else to the costliest, if that is out of sight.
 * @param {HTMLElement} source
 */
function scrollToInterest(source) {
	const row = source.querySelector(".crashed") || source.querySelector(".hottest");
	const scroller = source.querySelector(".scroller");
	if (row instanceof HTMLElement && scroller && row.offsetTop + row.offsetHeight > scroller.clientHeight)
		scroller.scrollTop = row.offsetTop - scroller.clientHeight / 2;
}

function functionPanel() {
	const panel = el("aside", { id: "panel", hidden: "", tabindex: "-1", "aria-label": "Chosen function" });
	/** @type {Element | null} */
	let opener = null;

	function hide() {
		if (opener instanceof HTMLElement && panel.contains(document.activeElement))
			opener.focus({ preventScroll: true });
		panel.hidden = true;
		document.documentElement.classList.remove("has-panel");
	}

	function close() {
		if (location.hash.startsWith("#function-"))
			go("#function");
		hide();
	}

	/** @param {Func} func */
	function show(func) {
		const source = el("div", { id: "source" }, sourceView(func));
		if (!panel.contains(document.activeElement))
			opener = document.activeElement;
		fill(panel,
			el("div", "heading", el("h2", { id: "chosen", class: "code" }, func.name), stageTag(func),
				el("span", { id: "figures", class: "dim" }, functionFigures(func)),
				button("close", "Close (Esc)", close)),
			el("div", "neighbours", neighbours("Callers", func, 1), neighbours("Callees", func, 0),
				func.has_short_calls && hint("Its short calls were only added up, so they have no caller " +
					"here and no box in the flame graph.")),
			source);
		panel.hidden = false;
		document.documentElement.classList.add("has-panel");
		scrollToInterest(source);
		if (opener && opener !== document.body)
			opener.scrollIntoView({ block: "nearest" });
		panel.focus();
	}

	routes.set("function", id => functions[id] ? show(functions[id]) : hide());
	routes.set("", hide);
	window.addEventListener("keydown", event => event.key === "Escape" && !panel.hidden && close());
	return panel;
}
