// The lanes as something to zoom and move in, with the mouse, the keys and links.
"use strict";
/* exported timelineSection */

/** In the capture's unit. */
const NARROWEST_VIEW = 20;

class Timeline {
	constructor() {
		const margin = Math.max((timeRange.to - timeRange.from) / 200, NARROWEST_VIEW);
		this.limits = { from: Math.max(timeRange.from - margin, 0), to: timeRange.to + margin };
		this.view = this.limits;
		/** @type {Interval | null} */
		this.marked = null;
		/** @type {{lane: number, slice?: LaneSlice}} */
		this.cursor = { lane: 0 };
		this.canvas = el("canvas", { id: "lanes", tabindex: "0", role: "application",
			"aria-label": "Lanes over time", "aria-describedby": "lanes-keys" });
		this.canvas.style.height = `${RULER_HEIGHT + lanes.length * LANE_HEIGHT}px`;
		this.names = lanes.map(lane => el("li", { title: `${lane.kind} ${lane.name}` },
			el("span", `swatch ${lane.kind}`), el("span", "name", lane.name),
			lane.core !== undefined && data.info.cores > 1 && el("span", "dim", `core ${lane.core}`),
			lane.priority !== undefined && el("span", { class: "dim", title: "priority" }, `P${lane.priority}`)));
		this.caption = el("p", { id: "caption", class: "status", role: "status" });
		this.range = el("span", { id: "range", class: "dim" });
		this.tooltip = el("div", { id: "tooltip", hidden: "" });
		this.mergedNotice = el("p", { id: "merged", class: "hint", hidden: "" },
			"The capture is too long to keep whole. On a grey ground, slices are merged: the height shows ",
			"how busy a lane was. The start, the end, the worst cases and crashes are kept first; ",
			"--from and --to give any other part in full.");
		this.element = el("div", "card",
			el("div", "lanes", el("ul", "", this.names), this.canvas), this.caption, this.tooltip);
		this.listen();
	}

	listen() {
		const { canvas } = this;
		new ResizeObserver(() => this.draw()).observe(canvas);
		window.addEventListener("themechange", () => this.draw());
		canvas.addEventListener("keydown", event => this.onKey(event));
		canvas.addEventListener("pointerdown", event => event.button === 0 && this.drag(event));
		canvas.addEventListener("pointermove", event => this.showTooltip(event));
		canvas.addEventListener("pointerleave", () => { this.tooltip.hidden = true; });
		canvas.addEventListener("dblclick", event => this.zoom(1 / 4, this.timeAt(event)));
		canvas.addEventListener("wheel", event => this.onWheel(event), { passive: false });
	}

	get span() {
		return this.view.to - this.view.from;
	}

	draw() {
		const { from, to } = this.view;
		if (this.canvas.isConnected)
			new LanesPainter(this.canvas, this.view).paint(this.marked);
		fill(this.range, `${moment(Math.round(from))} to ${moment(Math.round(to))}`);
		this.mergedNotice.hidden = !isMerged(sliceHoles, from, to);
	}

	/**
	 * @param {number} from
	 * @param {number} span
	 */
	setView(from, span) {
		const { limits } = this;
		const width = Math.min(Math.max(span, NARROWEST_VIEW), limits.to - limits.from);
		const start = Math.max(limits.from, Math.min(from - Math.max(width - span, 0) / 2, limits.to - width));
		this.view = { from: start, to: start + width };
		this.draw();
	}

	/**
	 * @param {number} factor Below 1 zooms in
	 * @param {number} [fixed] The time that stays in its place
	 */
	zoom(factor, fixed = this.centre()) {
		this.setView(fixed - (fixed - this.view.from) * factor, this.span * factor);
	}

	showAll() {
		this.setView(0, Infinity);
	}

	centre() {
		const { marked, view } = this, middle = marked ? (marked.from + marked.to) / 2 : -1;
		return middle >= view.from && middle <= view.to ? middle : (view.from + view.to) / 2;
	}

	/** @param {MouseEvent} event */
	timeAt(event) {
		const box = this.canvas.getBoundingClientRect();
		return this.view.from + this.span * Math.max(0, Math.min((event.clientX - box.left) / box.width, 1));
	}

	/**
	 * @param {Interval | null} marked
	 * @param {Child[]} caption
	 * @param {(lane: Lane) => boolean} isAbout
	 */
	mark(marked, caption, isAbout) {
		this.marked = marked;
		fill(this.caption, caption);
		lanes.forEach((lane, index) => this.names[index].classList.toggle("current", isAbout(lane)));
		this.draw();
	}

	/**
	 * Follows a link.
	 * @param {Interval} marked
	 * @param {number} around
	 * @param {Child[]} caption
	 * @param {string[]} names Of the lanes that it is about
	 */
	reveal(marked, around, caption, names) {
		this.cursor = { lane: Math.max(lanes.findIndex(lane => lane.name === names[0]), 0) };
		this.mark(marked, [...caption, isMerged(sliceHoles, marked.from, marked.to) &&
			el("span", "warning", " Part of it is merged: --from and --to give it in full.")],
		lane => names.includes(lane.name));
		this.setView(marked.from - around, marked.to - marked.from + 2 * around);
		this.element.scrollIntoView({ block: "nearest" });
		this.canvas.focus({ preventScroll: true });
	}

	/**
	 * @param {number} index Of a lane
	 * @param {LaneSlice} [slice]
	 */
	choose(index, slice) {
		const lane = lanes[index];
		this.cursor = { lane: index, slice };
		this.mark(slice || null, slice ? describeSlice(lane, slice) : [el("strong", "", lane.name)],
			other => other === lane);
	}

	/** @param {MouseEvent} event */
	pointedAt(event) {
		const y = event.clientY - this.canvas.getBoundingClientRect().top;
		const index = Math.floor((y - RULER_HEIGHT) / LANE_HEIGHT), time = this.timeAt(event);
		if (!lanes[index])
			return null;
		const lane = lanes[index], merged = lane.load && isMerged(lane.holes, time, time);
		return { index, lane, time, merged,
			slice: merged ? undefined : sliceAt(lane, time, 3 * this.span / this.canvas.clientWidth) };
	}

	/** @param {PointerEvent} event */
	showTooltip(event) {
		const at = event.buttons ? null : this.pointedAt(event), { tooltip } = this;
		fill(tooltip, at && at.slice && describeSlice(at.lane, at.slice),
			at && at.merged && at.lane.load && [el("strong", "", at.lane.name),
				` merged: busy about ${Math.round(100 * loadIn(at.lane.load, at.time, at.time))}% of the time`]);
		tooltip.hidden = !tooltip.firstChild;
		tooltip.style.left = `${Math.max(0, Math.min(event.clientX + 12, innerWidth - tooltip.offsetWidth - 24))}px`;
		tooltip.style.top = `${event.clientY + 16}px`;
	}

	/**
	 * Dragging moves the lanes. In the ruler, or with Shift, it chooses a time to zoom to.
	 * @param {PointerEvent} down
	 */
	drag(down) {
		const { canvas, span, view } = this, start = this.timeAt(down), at = this.pointedAt(down);
		const selects = !at || down.shiftKey;
		let moved = false;
		canvas.setPointerCapture(down.pointerId);
		canvas.onpointermove = event => {
			moved = moved || Math.abs(event.clientX - down.clientX) > 3;
			const from = Math.min(start, this.timeAt(event)), to = Math.max(start, this.timeAt(event));
			if (moved && selects)
				this.mark({ from, to }, [`${amountWithUnit(Math.round(to - from))}, from ${moment(Math.round(from))}`],
					() => false);
			else if (moved)
				this.setView(view.from - (event.clientX - down.clientX) * span / canvas.clientWidth, span);
		};
		canvas.onpointerup = canvas.onpointercancel = () => {
			canvas.onpointermove = canvas.onpointerup = canvas.onpointercancel = null;
			if (moved && selects && this.marked)
				this.setView(this.marked.from, this.marked.to - this.marked.from);
			else if (!moved && at)
				this.choose(at.index, at.slice);
		};
	}

	/**
	 * The wheel alone is left to scroll the page.
	 * @param {WheelEvent} event
	 */
	onWheel(event) {
		if (event.ctrlKey || event.metaKey)
			this.zoom(2 ** Math.max(-1, Math.min(event.deltaY / 100, 1)), this.timeAt(event));
		else if (Math.abs(event.deltaX) > Math.abs(event.deltaY))
			this.setView(this.view.from + event.deltaX * this.span / this.canvas.clientWidth, this.span);
		else
			return;
		event.preventDefault();
	}

	/** @param {1 | -1} step */
	stepInLane(step) {
		const { lane, slice } = this.cursor, { slices } = lanes[lane];
		const start = Math.max(this.marked ? this.marked.from : 0, this.view.from);
		const before = slices.filter(other => other.from < start).length;
		const next = slices[slice ? slices.indexOf(slice) + step : before - Number(step < 0)];
		if (!next)
			return;
		this.choose(lane, next);
		if (next.from < this.view.from || next.from > this.view.to)
			this.setView(next.from - this.span / 4, this.span);
	}

	/** @param {KeyboardEvent} event */
	onKey(event) {
		const { from } = this.view, { span, cursor } = this;
		/** @type {Record<string, () => void>} */
		const actions = {
			"+": () => this.zoom(1 / 2),
			"=": () => this.zoom(1 / 2),
			"-": () => this.zoom(2),
			"0": () => this.showAll(),
			"ArrowLeft": () => this.setView(from - span / 5, span),
			"ArrowRight": () => this.setView(from + span / 5, span),
			"ArrowUp": () => this.choose(Math.max(cursor.lane - 1, 0)),
			"ArrowDown": () => this.choose(Math.min(cursor.lane + 1, lanes.length - 1)),
			"n": () => this.stepInLane(1),
			"p": () => this.stepInLane(-1),
		};
		if (event.key in actions && !event.ctrlKey && !event.metaKey && !event.altKey) {
			event.preventDefault();
			actions[event.key]();
		}
	}
}

function legend() {
	/** @type {[number, string, string][]} */
	const states = [[Slice.READY, "ready", "ready to run"], [Slice.WAITING, "waiting", "blocked"],
		[Slice.DELAYED, "delayed", "delayed"]];
	return states.filter(([kind]) => lanes.some(lane => lane.slices.some(slice => slice.kind === kind)))
		.map(([, name, text]) => el("span", "legend", el("span", `swatch ${name}`), text));
}

function timelineSection() {
	if (!lanes.length)
		return section("timeline", "Timeline", [], el("p", "missing", isSampled ?
			"Samples do not say when anything ran, so there are no lanes and no worst cases." :
			hasTime ? "No time passed in what was captured." : asSentence(data.lanes)));
	const timeline = new Timeline();
	routes.set("case", id => {
		const worst = worstCases[id];
		if (worst)
			timeline.reveal({ from: worst.from, to: worst.from + worst.length }, worst.around,
				describeCase(worst), worst.lanes);
	});
	routes.set("time", (from = 0, length = 0) => {
		// A moment is shown with the time around it, but not so much that it is lost in merged parts.
		const clear = sliceHoles.reduce((least, hole) =>
			Math.min(least, Math.max(hole[0] - from, from - hole[1], 0) || least), Infinity);
		const around = length / 8 || Math.min((timeRange.to - timeRange.from) / 20, clear);
		const points = length ? [] : lanes.flatMap(lane => lane.slices.filter(slice =>
			slice.kind === Slice.POINT && slice.from === from).map(slice => describeSlice(lane, slice)));
		timeline.reveal({ from, to: from + length }, around, points[0] ||
			[length ? `${amountWithUnit(length)}, from ${moment(from)}` : moment(from)], []);
	});
	return section("timeline", "Timeline", [...legend(), timeline.range,
		button("zoom-in", "Zoom in", () => timeline.zoom(1 / 2)),
		button("zoom-out", "Zoom out", () => timeline.zoom(2)),
		button("zoom-all", "Show all", () => timeline.showAll())],
	timeline.element,
	el("p", { id: "lanes-keys", class: "hint" }, unit !== "ns" && `The scale is ${unit}. `,
		"Drag to move, and drag in the ruler or use Ctrl and the wheel to zoom. ",
		"Keys: + − 0 zoom, ← → move, ↑ ↓ choose a lane, n p step through it. For each call, use fwtrace timeline."),
	timeline.mergedNotice,
	lanesData.incomplete && hint(`Only the first ${lanesData.list.length} lanes are drawn; --task chooses others.`));
}
