// The flame graph. Only the boxes that are wide enough to see at the present zoom are elements.
"use strict";
/* exported flameSection */

/**
 * @typedef {object} Box
 * @property {Func | null} func Null for the whole, a stage, a task or an interrupt
 * @property {string} name
 * @property {number} row
 * @property {number} start
 * @property {number} weight
 * @property {number} own
 * @property {number} calls
 * @property {boolean} inInterrupt
 * @property {Box | null} parent
 * @property {Box[]} children
 */

const FLAME_ROW_HEIGHT = 20;
const FLAME_NARROWEST = 0.001;

/**
 * @param {Flame} flame
 * @returns {Box[]} Parents come before their children
 */
function readBoxes(flame) {
	/** @type {Box[]} */
	const path = [];
	return flame.boxes.map(([row, what, weight, own, calls, isInterrupt]) => {
		const parent = row ? path[row - 1] : null;
		const before = parent && parent.children[parent.children.length - 1];
		const func = typeof what === "number" ? functions[what] : null;
		path[row] = {
			func, row, weight, own, calls, parent,
			name: func ? func.name : String(what),
			start: before ? before.start + before.weight : parent ? parent.start : 0,
			inInterrupt: Boolean(isInterrupt || (parent && parent.inInterrupt)),
			children: [],
		};
		if (parent)
			parent.children.push(path[row]);
		return path[row];
	});
}

/** @param {string} text */
function hashFraction(text) {
	let hash = 2166136261;
	for (let i = 0; i < text.length; i++)
		hash = Math.imul(hash ^ text.charCodeAt(i), 16777619);
	return (Math.imul(hash, 2654435761) >>> 16) / 65535;
}

class FlameGraph {
	/** @param {Flame} flame */
	constructor(flame) {
		this.boxes = readBoxes(flame);
		this.root = this.zoomed = this.current = this.boxes[0];
		this.query = "";
		/** @type {Map<Box, HTMLElement>} */
		this.drawn = new Map();
		this.picture = el("div", { id: "flame-boxes", role: "group", "aria-label": "Flame graph" });
		this.status = el("p", { id: "flame-status", class: "status" });
		this.found = el("span", { id: "flame-found", class: "dim", role: "status" });
		this.reset = button("flame-reset", "Reset zoom", () => this.zoom(this.root));
		this.picture.addEventListener("keydown", event => this.onKey(event));
		this.picture.addEventListener("mouseleave", () => this.describe(this.current));
		this.draw();
	}

	/** @param {Box} box */
	details(box) {
		const { func, weight, own, calls } = box;
		return `${amountWithUnit(weight)} (${percent(weight, this.root.weight)})` +
			(func && hasCost ? `, self ${amount(own)}` : "") +
			(calls && hasTime ? `, ${counted(calls, "call")}` : "") +
			(func && func.file ? `, ${baseName(strings[func.file])}:${func.line}` : "");
	}

	/** @param {Box} box */
	describe(box) {
		fill(this.status, el("strong", "code", box.name), " ", this.details(box));
	}

	/** @param {Box} box */
	matches(box) {
		return this.query !== "" && box !== this.root && box.name.toLowerCase().includes(this.query);
	}

	/**
	 * The functions of one file share a hue: warm ones, or cool ones in interrupts.
	 * @param {Box} box
	 */
	element(box) {
		const { func } = box, { start, weight, row } = this.zoomed;
		const share = Math.min(box.weight / weight, 1);
		const element = el("button", { type: "button", tabindex: box === this.current ? "0" : "-1",
			"data-name": box.name, "aria-label": `${box.name}: ${this.details(box)}` },
		share > 0.02 && box.name);
		element.classList.toggle("group", !func);
		element.classList.toggle("above", box.row < row);
		element.classList.toggle("match", this.matches(box));
		element.style.left = `${100 * Math.max(box.start - start, 0) / weight}%`;
		element.style.width = `${100 * share}%`;
		element.style.top = `${box.row * FLAME_ROW_HEIGHT}px`;
		if (func)
			element.style.setProperty("--hue", String((box.inInterrupt ? 165 : 10) +
				38 * hashFraction(func.file ? baseName(strings[func.file]) : func.name)));
		element.addEventListener("mouseenter", () => this.describe(box));
		element.addEventListener("click", () => this.choose(box));
		return element;
	}

	draw() {
		const shown = [this.zoomed], least = FLAME_NARROWEST * this.zoomed.weight;
		for (const box of shown)
			shown.push(...box.children.filter(child => child.weight >= least));
		const rows = shown[shown.length - 1].row + 1;
		for (let box = this.zoomed.parent; box; box = box.parent)
			shown.push(box);
		this.drawn = new Map(shown.map(box => [box, this.element(box)]));
		fill(this.picture, Array.from(this.drawn.values()));
		// It never shrinks, so that zooming does not move the rest of the page.
		this.picture.style.height =
			`${Math.max(rows * FLAME_ROW_HEIGHT, parseInt(this.picture.style.height) || 0)}px`;
		this.reset.disabled = this.zoomed === this.root;
		this.describe(this.current);
	}

	/** @param {Box | null | undefined} box */
	focus(box) {
		const from = this.drawn.get(this.current), to = box && this.drawn.get(box);
		if (!box || !from || !to)
			return;
		from.tabIndex = -1;
		to.tabIndex = 0;
		to.focus();
		this.current = box;
		this.describe(box);
	}

	/** @param {Box} box */
	zoom(box) {
		this.zoomed = this.current = box;
		this.draw();
		this.focus(box);
	}

	/** @param {Box} box */
	choose(box) {
		this.zoom(box);
		if (box.func)
			go(`#function-${box.func.id}`);
	}

	/** @param {KeyboardEvent} event */
	onKey(event) {
		const { current } = this;
		const row = Array.from(this.drawn.keys()).filter(box => box.row === current.row);
		/** @type {Record<string, Box | null | undefined>} */
		const targets = {
			ArrowUp: current.parent,
			ArrowDown: current.children.slice().sort((a, b) => b.weight - a.weight)[0],
			ArrowLeft: row[row.indexOf(current) - 1],
			ArrowRight: row[row.indexOf(current) + 1],
		};
		if (event.key === "0")
			this.zoom(this.root);
		else if (event.key in targets && !event.altKey)
			this.focus(targets[event.key]);
		else
			return;
		event.preventDefault();
	}

	/** @param {string} query In lower case */
	search(query) {
		this.query = query;
		let weight = 0, coveredTo = 0;
		for (const box of this.boxes) {
			if (box.start >= coveredTo && this.matches(box)) {
				weight += box.weight;
				coveredTo = box.start + box.weight;
			}
		}
		fill(this.found, query && (weight ? `Matches ${percent(weight, this.root.weight)}` : "No match"));
		this.drawn.forEach((element, box) => element.classList.toggle("match", this.matches(box)));
	}
}

/** @param {HTMLInputElement} search */
function flameSection(search) {
	const flame = part(data.flame);
	if (!flame)
		return section("flame", "Flame graph", [], el("p", "missing", asSentence(data.flame)));
	const graph = new FlameGraph(flame);
	search.addEventListener("input", () => graph.search(search.value.toLowerCase()));
	return section("flame", "Flame graph", [graph.found, graph.reset],
		el("div", "card", el("div", "scroller", graph.picture), graph.status),
		hint(`Width is ${hasCost ? unit.replace(/^ns$/, "time") : "the number of calls, not time"}. `,
			"Click a box, or use the arrow keys and Enter, to zoom in and see the function. 0 zooms out. ",
			flame.left_out && `${count(flame.left_out)} boxes of less than ${amountWithUnit(flame.least_weight)} ` +
				"are left out, and count in their callers; --function brings them back."));
}
