// Zoom and search. The controls are made here, so that the file is a clean picture without scripts.
"use strict";
(() => {
	const svg = /** @type {SVGSVGElement} */ (document.querySelector("svg"));
	const group = /** @type {SVGGElement} */ (svg.querySelector("#frames"));
	const [left, width, padding, character] =
		["left", "width", "padding", "character"].map(key => Number(group.dataset[key]));
	const HINT = "Click a function to zoom in. Press / to search, and Esc to start again.";

	// Parents come before their children, and children from left to right.
	const frames = Array.from(group.querySelectorAll("g"), element => ({
		element,
		name: String(element.dataset.name),
		row: Number(element.dataset.row),
		start: Number(element.dataset.offset),
		weight: Number(element.dataset.weight),
	}));
	/** @typedef {typeof frames[0]} Frame */
	/** @type {Map<Node | null, Frame>} */
	const frameOf = new Map(frames.map(frame => [frame.element, frame]));
	const all = frames[0];

	/**
	 * @param {string} tag
	 * @param {Record<string, string | number>} attributes
	 * @param {Element} parent
	 */
	function add(tag, attributes, parent = svg, space = svg.namespaceURI) {
		const element = parent.appendChild(document.createElementNS(space, tag));
		for (const [key, value] of Object.entries(attributes))
			element.setAttribute(key, String(value));
		return element;
	}

	const right = left + width;
	const details = add("text", { id: "details", x: left, y: 65 });
	const reset = add("text", { id: "reset", x: right, y: 65, "text-anchor": "end" });
	const found = add("text", { id: "found", x: right - 250, y: 24, "text-anchor": "end" });
	const input = /** @type {HTMLInputElement} */ (add("input", {
		id: "search",
		placeholder: "Search (regular expression)",
		"aria-label": "Search",
		style: "box-sizing: border-box; width: 236px; height: 24px; margin: 2px",
	}, add("foreignObject", { x: right - 238, y: 6, width: 240, height: 30 }),
	"http://www.w3.org/1999/xhtml"));

	/**
	 * @param {string} name
	 * @param {number} pixels
	 */
	function label(name, pixels) {
		const room = Math.floor((pixels - 2 * padding) / character);
		const characters = Array.from(name);
		if (characters.length <= room)
			return name;
		return room < 3 ? "" : characters.slice(0, room - 1).join("") + "…";
	}

	/** @param {Frame} target */
	function zoom(target) {
		const scale = width / target.weight;
		const targetEnd = target.start + target.weight;
		for (const frame of frames) {
			const start = Math.max(frame.start, target.start);
			const pixels = (Math.min(frame.start + frame.weight, targetEnd) - start) * scale;
			frame.element.classList.toggle("hidden", pixels <= 0);
			frame.element.classList.toggle("above", frame.row < target.row);
			if (pixels <= 0)
				continue;
			const [, box, text] = frame.element.children;
			const x = left + (start - target.start) * scale;
			box.setAttribute("x", String(x));
			box.setAttribute("width", String(pixels - Math.min(pixels / 4, 1)));
			text.setAttribute("x", String(x + padding));
			text.textContent = label(frame.name, pixels);
		}
		reset.textContent = target === all ? "" : "Reset zoom";
	}

	/**
	 * What was typed also matches as it stands, for names such as operator[].
	 * @param {string} query
	 * @returns {(name: string) => boolean}
	 */
	function matcher(query) {
		/** @type {RegExp | null} */
		let expression = null;
		try {
			expression = new RegExp(query, "i");
		} catch {
			// It may be half typed.
		}
		return name => name.includes(query) || (expression !== null && expression.test(name));
	}

	function search() {
		const matches = matcher(input.value);
		let weight = 0, coveredTo = 0;
		for (const frame of frames) {
			const match = input.value !== "" && frame !== all && matches(frame.name);
			frame.element.classList.toggle("match", match);
			if (match && frame.start >= coveredTo) {
				weight += frame.weight;
				coveredTo = frame.start + frame.weight;
			}
		}
		found.textContent = input.value === "" ? "" :
			weight === 0 ? "No match" : `Matched ${(100 * weight / all.weight).toFixed(1)}%`;
	}

	/** @param {Frame} [frame] */
	function describe(frame) {
		details.textContent =
			frame ? label(String(frame.element.children[0].textContent), width - 90) : HINT;
	}

	/** @param {Event} event */
	const frameAt = event => frameOf.get(/** @type {Node} */ (event.target).parentNode);
	group.addEventListener("click", event => {
		const frame = frameAt(event);
		if (frame)
			zoom(frame);
	});
	group.addEventListener("mouseover", event => describe(frameAt(event)));
	group.addEventListener("mouseout", () => describe());
	reset.addEventListener("click", () => zoom(all));
	input.addEventListener("input", search);
	window.addEventListener("keydown", event => {
		const find = event.key === "f" && (event.ctrlKey || event.metaKey);
		if (event.key === "Escape") {
			input.value = "";
			input.blur();
			search();
			zoom(all);
		} else if (find || (event.key === "/" && event.target !== input)) {
			event.preventDefault();
			input.focus();
		}
	});
	describe();
})();
