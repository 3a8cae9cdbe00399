// Makes elements. A string only ever becomes text, so nothing in a capture can become markup.
"use strict";
/* exported el, fill, button, bar, section, card, hint, moveWithArrows */

/** @typedef {Node | string | false | null | undefined | 0} Child What is falsy is skipped */

/**
 * @param {Element} parent
 * @param {(Child | Child[])[]} children
 */
function fill(parent, ...children) {
	parent.replaceChildren();
	for (const child of children.flat())
		if (child)
			parent.append(typeof child === "string" ? printable(child) : child);
}

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {string | Record<string, string>} attributes A string is the class
 * @param {(Child | Child[])[]} children
 */
function el(tag, attributes = "", ...children) {
	const element = document.createElement(tag);
	if (typeof attributes !== "string")
		Object.entries(attributes).forEach(([name, value]) => element.setAttribute(name, value));
	else if (attributes)
		element.className = attributes;
	fill(element, ...children);
	return element;
}

/**
 * @param {string} id
 * @param {string} label
 * @param {() => void} action
 */
function button(id, label, action) {
	const element = el("button", { id, type: "button" }, label);
	element.addEventListener("click", action);
	return element;
}

/**
 * @param {number} share From 0 to 1
 * @param {string} [kind] A class that gives the colour
 */
function bar(share, kind = "") {
	const filled = el("span");
	filled.style.width = `${100 * Math.min(share, 1)}%`;
	return el("span", { class: `bar ${kind}`, "aria-hidden": "true" }, share > 0 && filled);
}

/**
 * A part of the page, which the navigation bar lists.
 * @param {string} id
 * @param {string} heading
 * @param {Child[]} controls
 * @param {(Child | Child[])[]} children
 */
function section(id, heading, controls, ...children) {
	return el("section", { id, "aria-label": heading, tabindex: "-1" },
		el("div", "heading", el("h2", "", heading), controls), ...children);
}

/**
 * @param {string} id
 * @param {string} heading
 * @param {(Child | Child[])[]} children
 */
function card(id, heading, ...children) {
	return el("div", { id, class: "card" }, el("h3", "", heading), ...children);
}

/** @param {Child[]} children */
function hint(...children) {
	return el("p", "hint", children);
}

/**
 * Makes a long list one stop for the Tab key, within which the up and down keys move.
 * @param {HTMLElement} list
 */
function moveWithArrows(list) {
	const links = Array.from(list.querySelectorAll("a"));
	let current = 0;
	links.forEach((link, index) => { link.tabIndex = index ? -1 : 0; });
	list.onkeydown = event => {
		/** @type {Record<string, number>} */
		const steps = { ArrowDown: 1, ArrowUp: -1, PageDown: 10, PageUp: -10, Home: -Infinity,
			End: Infinity };
		const focused = links.findIndex(link => link === event.target);
		if (!(event.key in steps) || focused < 0)
			return;
		event.preventDefault();
		links[current].tabIndex = -1;
		current = Math.max(0, Math.min(focused + steps[event.key], links.length - 1));
		links[current].tabIndex = 0;
		links[current].focus();
	};
}
