// A plane with equal scales on both axes, whose points move by pointer or keyboard.
import { fill, h, setAttribute, svg } from "./parts.js";
import { paintRegions } from "./regions.js";

const MARGIN = { left: 52, right: 14, top: 10, bottom: 42 };
const CANVAS_DENSITY = 1.5;
const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, 1], ArrowDown: [0, -1] };

export class Plane {
  /**
   * axes: {x: [min, max], y: [min, max], tick, xLabel, yLabel}. `format` writes a coordinate, `snap` is the grid
   * that moved points land on, and `onPress(point)` hears a press, then a drag, on the background. A `bare`
   * plane has no axes; a `crowded` one keeps its regions plain, since a pattern would pass for more points.
   */
  constructor(axes, { label, width = 420, snap = 1, format = String, onPress, bare = false, crowded = false }) {
    Object.assign(this, { axes, width, snap, format, bare, crowded, markers: new Map() });
    const margin = bare ? { left: 0, right: 0, top: 0, bottom: 0 } : MARGIN;
    this.height = Math.round((width * (axes.y[1] - axes.y[0])) / (axes.x[1] - axes.x[0]));
    const whole = [width + margin.left + margin.right, this.height + margin.top + margin.bottom];
    const share = (length, side) => `${(100 * length) / whole[side]}%`;
    const place = `left:${share(margin.left, 0)};top:${share(margin.top, 1)};`
      + `width:${share(width, 0)};height:${share(this.height, 1)}`;
    this.canvas = h("canvas", {
      width: Math.round(width * CANVAS_DENSITY), height: Math.round(this.height * CANVAS_DENSITY), style: place,
    });
    this.grid = svg("g", { class: "vs-grid", "aria-hidden": "true" });
    const clipped = () => svg("svg", { width, height: this.height, class: "vs-drawing", "aria-hidden": "true" });
    this.errors = clipped();
    this.drawing = clipped();
    this.pointLayer = svg("g");
    const ground = svg("rect", { width, height: this.height, class: `vs-ground ${onPress ? "vs-pressable" : ""}` });
    this.picture = svg("svg",
      { viewBox: [-margin.left, -margin.top, ...whole].join(" "), role: "group", "aria-label": label },
      this.grid, ground, this.drawing, this.pointLayer, this.errors);
    this.element = h("div", { class: "vs-plane", style: `--ratio:${whole[0] / whole[1]}` }, this.canvas, this.picture);
    if (onPress) {
      ground.addEventListener("pointerdown", (event) => {
        if (event.button !== 0) return;
        const onDrag = onPress(this.pointAt(event));
        if (onDrag) this.follow(ground, event, onDrag);
        // The browser moves the focus after a press: give it back, so that the arrows fine-tune a click.
        const refocus = () => this.markers.get(this.focused)?.focus({ preventScroll: true });
        window.addEventListener("pointerup", refocus, { once: true });
      });
    }
    this.look(axes);
  }

  /** Show another window of the plane, of the same proportions. */
  look({ x, y, tick }) {
    Object.assign(this, { x, y, scale: this.width / (x[1] - x[0]), painted: null });
    if (this.bare) return;
    const ticks = ([low, high]) => Array.from(
      { length: Math.floor(high / tick) - Math.ceil(low / tick) + 1 }, (_, i) => (Math.ceil(low / tick) + i) * tick);
    fill(this.grid,
      ticks(x).map((value) => [
        svg("path", { d: `M${this.left(value)} 0V${this.height}` }),
        svg("text", { x: this.left(value), y: this.height + 18, "text-anchor": "middle" }, this.format(value))]),
      ticks(y).map((value) => [
        svg("path", { d: `M0 ${this.top(value)}H${this.width}` }),
        svg("text", { x: -5, y: this.top(value) + 4, "text-anchor": "end" }, this.format(value))]),
      svg("text", { x: this.width / 2, y: this.height + 37, "text-anchor": "middle" }, this.axes.xLabel),
      svg("text", { transform: `translate(-40 ${this.height / 2}) rotate(-90)`, "text-anchor": "middle" },
        this.axes.yLabel));
  }

  left(x) {
    return (x - this.x[0]) * this.scale;
  }

  top(y) {
    return (this.y[1] - y) * this.scale;
  }

  /** A point as SVG paths write it. */
  at({ x, y }) {
    return `${this.left(x)} ${this.top(y)}`;
  }

  settle(x, y) {
    const onGrid = (value, [low, high]) =>
      Math.min(Math.floor(high), Math.max(Math.ceil(low), Math.round(value / this.snap) * this.snap));
    return { x: onGrid(x, this.x), y: onGrid(y, this.y) };
  }

  pointAt(event) {
    const { x, y } = new DOMPoint(event.clientX, event.clientY).matrixTransform(this.picture.getScreenCTM().inverse());
    return this.settle(this.x[0] + x / this.scale, this.y[1] - y / this.scale);
  }

  /** Report each new grid point under the pointer until it is released. */
  follow(element, press, onDrag) {
    let last = this.pointAt(press);
    element.setPointerCapture(press.pointerId);
    element.onlostpointercapture = () => (element.onpointermove = null);
    element.onpointermove = (event) => {
      const point = this.pointAt(event);
      if (point.x !== last.x || point.y !== last.y) onDrag((last = point));
    };
  }

  /**
   * Show points: {key, x, y, shape, colour, size, name, caption, captionBelow, kind, extra, onTop} and the
   * handlers {onMove, onPress, onRemove}.
   * A key keeps its element, so a drag and the keyboard focus outlive every redraw.
   */
  points(points) {
    for (const [key, marker] of this.markers) {
      if (points.some((point) => point.key === key)) continue;
      marker.remove();
      this.markers.delete(key);
    }
    for (const point of points) {
      if (!this.markers.has(point.key)) this.markers.set(point.key, this.newMarker(point));
      this.dress(this.markers.get(point.key), point);
    }
  }

  newMarker({ key, onTop }) {
    const marker = svg("g", { "data-point": key, "data-top": onTop && "" }, svg("title"), svg("circle"), svg("g"));
    marker.addEventListener("pointerdown", (event) => {
      if (event.button !== 0) return;
      marker.point.onPress?.();
      if (marker.isConnected && marker.point.onMove) this.follow(marker, event, (to) => marker.point.onMove(to));
    });
    marker.addEventListener("keydown", (event) => {
      const { x, y, onMove, onPress, onRemove } = marker.point;
      const stride = this.snap * (event.shiftKey ? 5 : 1);
      const arrow = ARROWS[event.key];
      const next = marker.nextSibling;
      if (arrow && onMove) onMove(this.settle(x + arrow[0] * stride, y + arrow[1] * stride));
      else if (onRemove && ["Delete", "Backspace"].includes(event.key)) onRemove();
      else if (["Enter", " "].includes(event.key) && !event.shiftKey && !event.ctrlKey) onPress?.();
      else return;
      if (!marker.isConnected) next?.focus({ preventScroll: true });
      event.preventDefault();
    });
    this.pointLayer.insertBefore(marker, onTop ? null : this.pointLayer.querySelector("[data-top]"));
    return marker;
  }

  dress(marker, point) {
    const { x, y, shape, colour, size = 7, name, caption, kind = "", extra, onMove } = point;
    const [title, target, body] = marker.children;
    const inView = x >= this.x[0] && x <= this.x[1] && y >= this.y[0] && y <= this.y[1];
    marker.point = point;
    fill(title, `${name} (${this.format(x)} ; ${this.format(y)})`);
    setAttribute(target, "r", onMove ? size + 8 : size + 1);
    setAttribute(marker, "transform", `translate(${this.at(point)})`);
    setAttribute(marker, "class", `vs-point ${kind} ${onMove ? "vs-movable" : ""} ${inView ? "" : "vs-outside"}`);
    setAttribute(marker, "role", onMove ? "application" : "img");
    if (onMove) setAttribute(marker, "tabindex", 0);
    const above = !point.captionBelow && this.top(y) > size + 24;
    // A drag moves one point among dozens: the others keep their elements.
    const look = [shape, colour, size, caption, caption && above, [extra].flat().map((part) => part?.outerHTML)].join();
    if (look === marker.look) return;
    marker.look = look;
    fill(body,
      svg("path", { class: "vs-shape", d: shape, fill: colour, transform: `scale(${size})` }), extra,
      caption && svg("text", { y: above ? -size * 1.4 - 7 : size * 1.4 + 15 }, caption));
  }

  focus(key) {
    this.focused = key;
    this.markers.get(key).focus({ preventScroll: true });
  }

  /** Replace the lines and balls drawn under the points. */
  draw(...shapes) {
    fill(this.drawing, shapes);
  }

  /** All the points at `radius` from `centre`: a circle, or a diamond for Manhattan. */
  ball(centre, radius, metric, kind = "") {
    const r = radius * this.scale;
    const outline = metric === "manhattan"
      ? `m${-r} 0l${r} ${-r}l${r} ${r}l${-r} ${r}Z`
      : `m${-r} 0a${r} ${r} 0 1 0 ${2 * r} 0a${r} ${r} 0 1 0 ${-2 * r} 0Z`;
    return svg("path", { class: `vs-ball ${kind}`, "data-ball": metric, d: `M${this.at(centre)}${outline}` });
  }

  /** The way from a to b that the metric measures. */
  route(a, b, metric, attributes) {
    const corner = metric === "manhattan" ? `H${this.left(b.x)}` : "";
    return svg("path", { d: `M${this.at(a)}${corner}L${this.at(b)}`, ...attributes });
  }

  /** Shade by `leaders(x, y)`, or clear with null. Nothing is painted again while `subject` and `variant` stay. */
  regions(classes, leaders, subject, variant = null) {
    const key = JSON.stringify([Boolean(leaders), subject, variant]);
    this.subject = subject;
    if (key === this.painted) return;
    this.painted = key;
    this.canvas.getContext("2d").clearRect(0, 0, this.canvas.width, this.canvas.height);
    if (!leaders) return;
    // Binary fractions keep whole areas of Manhattan ties from breaking up into rounding noise.
    const exact = (pixels) => Math.round((pixels / CANVAS_DENSITY / this.scale) * 256) / 256;
    paintRegions(this.canvas, classes, (x, y) => leaders(this.x[0] + exact(x), this.y[1] - exact(y)), !this.crowded);
  }

  cross(points) {
    const strokes = points.map((point) => `M${this.at(point)}m-2.5-2.5l5 5m0-5l-5 5`);
    fill(this.errors, points.length > 0 && svg("path", { class: "vs-crosses", d: strokes.join("") }));
  }
}
