// Paints one stretch of time of all the lanes onto a canvas.
"use strict";
/* exported LanesPainter, LANE_HEIGHT, RULER_HEIGHT */

const LANE_HEIGHT = 26;
const RULER_HEIGHT = 24;
const LANE_FONT = "11px system-ui, sans-serif";

/** @typedef {{from: number, to: number}} Interval */

class LanesPainter {
	/**
	 * Clears the canvas.
	 * @param {HTMLCanvasElement} canvas
	 * @param {Interval} view
	 */
	constructor(canvas, view) {
		this.view = view;
		this.width = canvas.clientWidth;
		this.height = RULER_HEIGHT + lanes.length * LANE_HEIGHT;
		this.scale = this.width / (view.to - view.from);
		canvas.width = Math.round(this.width * devicePixelRatio);
		canvas.height = Math.round(this.height * devicePixelRatio);
		this.style = getComputedStyle(canvas);
		this.pen = /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d"));
		this.pen.scale(devicePixelRatio, devicePixelRatio);
		this.pen.font = LANE_FONT;
		this.pen.textBaseline = "middle";
		/** @type {Map<string, string>} */
		this.colours = new Map();
	}

	/**
	 * Clamped to a little beyond the canvas, whose arithmetic is too coarse for more.
	 * @param {number} time
	 */
	x(time) {
		return Math.max(-10, Math.min((time - this.view.from) * this.scale, this.width + 10));
	}

	/**
	 * @param {string} name Of a colour in the style sheet
	 * @param {number} [opacity]
	 */
	use(name, opacity = 1) {
		const colour = this.colours.get(name) || this.style.getPropertyValue(`--${name}`);
		this.colours.set(name, colour);
		this.pen.fillStyle = this.pen.strokeStyle = colour;
		this.pen.globalAlpha = opacity;
	}

	/**
	 * Writes as much of a text as fits between two places.
	 * @param {string} text
	 * @param {number} left
	 * @param {number} right
	 * @param {number} y
	 * @param {string} colour
	 */
	label(text, left, right, y, colour) {
		const start = Math.max(left, 0) + 5, room = Math.min(right, this.width) - start - 3;
		if (room < 24)
			return;
		const whole = printable(text), width = this.pen.measureText(whole).width;
		this.use(colour);
		this.pen.fillText(width <= room ? whole :
			whole.slice(0, Math.max(1, Math.floor(whole.length * room / width) - 2)) + "…", start, y, room);
	}

	ruler() {
		const least = Math.max(120 / this.scale, 1), power = 10 ** Math.floor(Math.log10(least));
		const step = power * ([1, 2, 5].find(factor => factor * power >= least) || 10);
		for (let i = Math.ceil(this.view.from / step); i <= this.view.to / step; i++) {
			const x = Math.round(this.x(i * step));
			this.use("line");
			this.pen.fillRect(x, 4, 1, this.height);
			this.label(moment(i * step, step), x, x + 200, RULER_HEIGHT / 2, "dim");
		}
		this.use("line");
		this.pen.fillRect(0, RULER_HEIGHT - 1, this.width, 1);
	}

	/**
	 * A pixel with slices narrower than itself is pale, and solid to the height of their share.
	 * @param {LaneSlice[]} slices
	 * @param {string} colour
	 * @param {number} y
	 * @param {number} height
	 */
	boxes(slices, colour, y, height) {
		const filled = new Float32Array(Math.ceil(this.width) + 1);
		this.use(colour);
		for (const slice of slices) {
			const left = this.x(slice.from), width = this.x(slice.to) - left;
			if (width >= 1)
				this.pen.fillRect(left, y, width > 4 ? width - 0.5 : width, height);
			else
				filled[Math.max(Math.floor(left), 0)] += width;
		}
		filled.forEach((share, x) => {
			if (share) {
				this.pen.globalAlpha = 0.4;
				this.pen.fillRect(x, y, 1, height);
				this.pen.globalAlpha = 1;
				this.pen.fillRect(x, y + height, 1, -height * Math.min(share, 1));
			}
		});
	}

	/**
	 * @param {Lane} lane
	 * @param {LaneSlice[]} slices
	 * @param {number} top
	 */
	states(lane, slices, top) {
		/** @param {number} kind */
		const of = kind => slices.filter(slice => slice.kind === kind);
		const middle = top + LANE_HEIGHT / 2;
		this.boxes(of(Slice.DELAYED), "line", middle - 1, 2);
		this.boxes(of(Slice.WAITING), "waiting", middle - 7, 14);
		this.boxes(of(Slice.READY), "ready", middle - 7, 14);
		this.boxes(of(Slice.UNFINISHED), "unfinished", middle - 7, 14);
		this.boxes(of(Slice.RUNNING), lane.kind, middle - 9, 18);
		for (const slice of slices) {
			const left = this.x(slice.from), right = this.x(slice.to);
			if (right - left < 30 || slice.kind === Slice.DELAYED)
				continue;
			const isRun = slice.kind === Slice.RUNNING;
			const text = isRun ? amount(slice.to - slice.from) : slice.label ||
				(slice.kind === Slice.READY ? "ready" : "no end seen");
			if (right - left > (isRun ? 7 * text.length : 70))
				this.label(text, left, right, middle + 0.5, isRun ? "on-lane" : "text");
		}
	}

	/**
	 * Gaps and crashes also get a line across all lanes.
	 * @param {LaneSlice[]} points
	 * @param {Hole[]} holes
	 * @param {number} top
	 */
	points(points, holes, top) {
		points.forEach((point, index) => {
			const x = Math.min(Math.round(this.x(point.from)), this.width - 2);
			const next = index + 1 < points.length ? this.x(points[index + 1].from) : this.width;
			const kind = point.entryKind || EntryKind.TEXT, colour = ["dim", "span", "warning", "bad"][kind];
			if (kind === EntryKind.CRASH || (kind === EntryKind.GAP && next - x >= 1)) {
				this.use(colour, kind === EntryKind.CRASH ? 1 : 0.4);
				this.pen.fillRect(x, RULER_HEIGHT, kind === EntryKind.CRASH ? 2 : 1, this.height);
			}
			this.use(colour);
			this.pen.fillRect(x, top + 5, 2, LANE_HEIGHT - 10);
			const hole = holes.find(([from]) => from >= point.from);
			this.label(point.label, x, hole ? Math.min(this.x(hole[0]), next) : next, top + LANE_HEIGHT / 2,
				kind >= EntryKind.GAP ? colour : "text");
		});
	}

	/**
	 * Where slices were dropped, the height of the lane shows how busy it was.
	 * @param {Lane} lane
	 * @param {Hole} hole
	 * @param {number} top
	 */
	hole({ load, kind }, hole, top) {
		const left = Math.max(this.x(hole[0]), 0), right = Math.min(this.x(hole[1]), this.width);
		if (left >= right)
			return;
		this.use("merged");
		this.pen.fillRect(left, top, right - left, LANE_HEIGHT);
		if (!load) {
			this.label(`${count(hole[2])} left out`, left, right, top + LANE_HEIGHT / 2, "dim");
			return;
		}
		this.use(kind, 0.6);
		for (let x = Math.floor(left); x < right; x++) {
			const time = this.view.from + x / this.scale, share = loadIn(load, time, time + 1 / this.scale);
			const height = share && Math.max(1, share * (LANE_HEIGHT - 8));
			this.pen.fillRect(x, top + LANE_HEIGHT - 4 - height, 1, height);
		}
	}

	/**
	 * @param {Lane} lane
	 * @param {number} top
	 */
	lane(lane, top) {
		const slices = lane.slices.filter(slice => slice.to >= this.view.from && slice.from <= this.view.to);
		if (lane.kind !== "events")
			this.states(lane, slices, top);
		for (const hole of lane.holes)
			this.hole(lane, hole, top);
		if (lane.kind === "events")
			this.points(slices, lane.holes, top);
	}

	/** @param {Interval | null} marked */
	paint(marked) {
		const left = marked ? this.x(marked.from) : 0, right = marked ? this.x(marked.to) : 0;
		if (marked) {
			this.use("accent", 0.09);
			this.pen.fillRect(left, 0, right - left, this.height);
		}
		this.ruler();
		lanes.forEach((lane, index) => this.lane(lane, RULER_HEIGHT + index * LANE_HEIGHT));
		this.use("accent");
		for (const x of marked ? [left, right] : [])
			this.pen.fillRect(Math.round(x) - 0.5, RULER_HEIGHT - 5, 1, this.height);
	}
}
