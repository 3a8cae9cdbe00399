// Tables that sort by any column.
"use strict";
/* exported Table, numberColumn, shareColumn, textColumn */

/**
 * @template Row
 * @typedef {object} Column
 * @property {string} heading
 * @property {(row: Row) => number | string | undefined} value To sort by; undefined if unknown
 * @property {(row: Row) => Child | Child[]} cell Called only where the value is known
 * @property {string} kind The class of its cells
 */

/**
 * @template Row
 * @param {string} heading
 * @param {(row: Row) => number | undefined} value
 * @param {(value: number, row: Row) => Child | Child[]} [format]
 * @returns {Column<Row>}
 */
function numberColumn(heading, value, format = count) {
	return { heading, value, kind: "number", cell: row => format(Number(value(row)), row) };
}

/**
 * A cost, with its share of the whole as a number and a bar.
 * @template Row
 * @param {string} heading
 * @param {(row: Row) => number | undefined} value
 * @param {number} whole
 * @returns {Column<Row>}
 */
function shareColumn(heading, value, whole) {
	return numberColumn(heading, value, cost =>
		[amount(cost), el("span", "percent", percent(cost, whole)), bar(cost / whole)]);
}

/**
 * @template Row
 * @param {string} heading
 * @param {(row: Row) => string | undefined} value
 * @param {(row: Row) => Child | Child[]} [cell]
 * @returns {Column<Row>}
 */
function textColumn(heading, value, cell = value) {
	return { heading, value, cell, kind: "text" };
}

/** More rows than this are drawn only when asked for. */
const TABLE_ROWS_AT_ONCE = 200;

/** @template Row */
class Table {
	/**
	 * Columns in which nothing is known are left out.
	 * @param {string} id
	 * @param {Column<Row>[]} columns
	 * @param {Row[]} rows
	 * @param {string} [sortedBy] A heading
	 */
	constructor(id, columns, rows, sortedBy) {
		this.columns = columns.filter(column => rows.some(row => column.value(row) !== undefined));
		this.rows = rows;
		this.limit = TABLE_ROWS_AT_ONCE;
		this.sorted = this.columns.find(column => column.heading === sortedBy);
		this.ascends = Boolean(this.sorted && this.sorted.kind === "text");
		this.headings = this.columns.map(column => this.heading(id, column));
		this.body = el("tbody");
		this.more = button(`${id}-more`, "", () => {
			this.limit *= 4;
			this.draw();
		});
		this.element = el("div", { id, class: "table" },
			el("table", "", el("thead", "", el("tr", "", this.headings)), this.body), this.more);
		this.draw();
	}

	/**
	 * @param {string} id
	 * @param {Column<Row>} column
	 */
	heading(id, column) {
		const name = column.heading.toLowerCase().replace(/\W+/g, "-");
		return el("th", { class: column.kind, scope: "col" },
			button(`${id}-by-${name}`, column.heading, () => {
				this.ascends = this.sorted === column ? !this.ascends : column.kind === "text";
				this.sorted = column;
				this.draw();
			}));
	}

	/** @param {Row[]} rows */
	show(rows) {
		this.rows = rows;
		this.draw();
	}

	/** Unknown values come last, whichever the direction. */
	sortedRows() {
		const column = this.sorted, sign = this.ascends ? 1 : -1;
		return !column ? this.rows : this.rows.slice().sort((left, right) => {
			const a = column.value(left), b = column.value(right);
			if (a === undefined || b === undefined)
				return Number(a === undefined) - Number(b === undefined);
			return sign * (Number(a > b) - Number(a < b));
		});
	}

	draw() {
		const direction = this.ascends ? "ascending" : "descending";
		this.columns.forEach((column, index) => this.headings[index].setAttribute(
			"aria-sort", column === this.sorted ? direction : "none"));
		fill(this.body, this.sortedRows().slice(0, this.limit).map(row =>
			el("tr", "", this.columns.map(column =>
				el("td", column.kind, column.value(row) === undefined ? "–" : column.cell(row))))));
		moveWithArrows(this.body);
		this.more.hidden = this.rows.length <= this.limit;
		this.more.textContent = `Show more of the ${count(this.rows.length)} rows`;
	}
}
