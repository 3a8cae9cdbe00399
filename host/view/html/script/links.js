// Links to functions and times. They are in the address, so Back works and they can be passed on.
"use strict";
/* exported routes, go, functionLink, stageTag, timeLink, followLinks */

/**
 * By the first word of an address such as "#function-12": what to do with its numbers.
 * @type {Map<string, (...numbers: number[]) => void>}
 */
const routes = new Map();
let followedHash = "";

function followAddress() {
	followedHash = location.hash;
	const [kind, ...words] = followedHash.slice(1).split("-");
	const route = routes.get(kind), numbers = words.map(Number);
	if (route && numbers.every(Number.isFinite))
		route(...numbers);
}

/** @param {string} hash */
function go(hash) {
	location.hash = hash;
	followAddress();
}

/** @param {Func} func */
function stageTag(func) {
	return func.stage ? el("span", "tag", strings[func.stage]) : null;
}

/**
 * @param {Func} func
 * @param {string} [text]
 */
function functionLink(func, text = func.name) {
	return el("a", { href: `#function-${func.id}`, class: "code", title: func.name }, text);
}

/**
 * @param {number} from
 * @param {number} length
 * @param {string} text
 */
function timeLink(from, length, text) {
	return el("a", { href: `#time-${from}-${length}` }, text);
}

function followLinks() {
	// A link to where the page already is must work too, and that changes no address.
	document.addEventListener("click", event => {
		const link = event.target instanceof Element && event.target.closest("a");
		const isPlain = !event.ctrlKey && !event.metaKey && !event.shiftKey;
		if (link && isPlain && routes.has(link.hash.slice(1).split("-")[0])) {
			event.preventDefault();
			go(link.hash);
		}
	});
	window.addEventListener("hashchange", () => location.hash !== followedHash && followAddress());
	followAddress();
}
