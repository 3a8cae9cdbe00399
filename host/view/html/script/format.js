// Numbers and names as text.
"use strict";
/* exported count, counted, amount, amountWithUnit, moment, percent, baseName, shortPath, printable */

const grouped = new Intl.NumberFormat("en-US");

/** @param {number} value */
function count(value) {
	return grouped.format(value);
}

/**
 * Such as "1 call" or "2 calls".
 * @param {number} value
 * @param {string} noun
 */
function counted(value, noun) {
	return `${count(value)} ${noun}${value === 1 ? "" : "s"}`;
}

/**
 * A time with four digits, as the text views give it; any other cost as its number.
 * @param {number} cost
 */
function amount(cost) {
	if (unit !== "ns")
		return count(cost);
	if (cost < 1000)
		return `${cost} ns`;
	let step = 0;
	while (Math.round(cost / 10 ** step) >= 10000 && step < 8)
		step++;
	const decimals = 3 - step % 3, digits = Math.round(cost / 10 ** step);
	return `${(digits / 10 ** decimals).toFixed(decimals)} ${["µs", "ms", "s"][Math.floor(step / 3)]}`;
}

/** @param {number} cost */
function amountWithUnit(cost) {
	return unit === "ns" ? amount(cost) : counted(cost, unit.slice(0, -1));
}

/**
 * A point in time, in the form that --from takes.
 * @param {number} time
 * @param {number} [resolution] A power of ten
 */
function moment(time, resolution = 1000) {
	if (unit !== "ns")
		return count(time);
	const decimals = Math.max(0, 6 - Math.floor(Math.log10(resolution)));
	return `${(Math.floor(time / 10 ** (6 - decimals)) / 10 ** decimals).toFixed(decimals)} ms`;
}

/**
 * @param {number} share
 * @param {number} whole
 */
function percent(share, whole) {
	const value = whole ? 100 * share / whole : 0;
	// The text views round an exact tie to the even digit, and toFixed() would round it up.
	return `${(value % 1 === 0.25 ? value - 0.01 : value).toFixed(1)}%`;
}

/** @param {string} path */
function baseName(path) {
	return path.slice(path.lastIndexOf("/") + 1);
}

/** @param {string} path */
function shortPath(path) {
	return path.split("/").slice(-3).join("/");
}

/**
 * Control characters would be invisible, and those that set the direction would garble a line.
 * @param {string} text
 */
function printable(text) {
	return text.replace(/(?!\t)[\p{Cc}\u202a-\u202e\u2066-\u2069]/gu, "\ufffd");
}
