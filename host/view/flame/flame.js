// Zoom and search. The controls are made here, so that the file is a clean picture without scripts.
"use strict";
(() => {
	const svg = document.querySelector("svg");
	const group = document.getElementById("frames");
	const [left, width, padding, character] =
		["left", "width", "padding", "character"].map(key => Number(group.dataset[key]));
	const HINT = "Click a function to zoom in. Press / to search, and Esc to start again.";

	// Parents come before their children, and children from left to right.
	const frames = Array.from(group.children, element => ({
		element,
		name: element.dataset.name,
		row: Number(element.dataset.row),
		start: Number(element.dataset.offset),
		weight: Number(element.dataset.weight),
	}));
	const frameOf = new Map(frames.map(frame => [frame.element, frame]));
	const all = frames[0];

	function add(tag, attributes, parent = svg, space = svg.namespaceURI) {
		const element = parent.appendChild(document.createElementNS(space, tag));
		for (const [key, value] of Object.entries(attributes))
			element.setAttribute(key, value);
		return element;
	}

	const right = left + width;
	const details = add("text", { id: "details", x: left, y: 65 });
	const reset = add("text", { id: "reset", x: right, y: 65, "text-anchor": "end" });
	const found = add("text", { id: "found", x: right - 250, y: 24, "text-anchor": "end" });
	const input = add("input", {
		id: "search",
		placeholder: "Search (regular expression)",
		"aria-label": "Search",
		style: "box-sizing: border-box; width: 236px; height: 24px; margin: 2px",
	}, add("foreignObject", { x: right - 238, y: 6, width: 240, height: 30 }),
	"http://www.w3.org/1999/xhtml");

	function label(name, pixels) {
		const room = Math.floor((pixels - 2 * padding) / character);
		const characters = Array.from(name);
		if (characters.length <= room)
			return name;
		return room < 3 ? "" : characters.slice(0, room - 1).join("") + "…";
	}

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
			box.setAttribute("x", x);
			box.setAttribute("width", pixels - Math.min(pixels / 4, 1));
			text.setAttribute("x", x + padding);
			text.textContent = label(frame.name, pixels);
		}
		reset.textContent = target === all ? "" : "Reset zoom";
	}

	// What was typed also matches as it stands, for names such as operator[].
	function matcher(query) {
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

	function describe(frame) {
		details.textContent = frame ? label(frame.element.firstChild.textContent, width - 90) : HINT;
	}

	const frameAt = event => frameOf.get(event.target.parentNode);
	group.addEventListener("click", event => frameAt(event) && zoom(frameAt(event)));
	group.addEventListener("mouseover", event => describe(frameAt(event)));
	group.addEventListener("mouseout", () => describe(null));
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
	describe(null);
})();
