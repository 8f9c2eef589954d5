// A picture that can be zoomed, dragged, and walked with the keyboard.

import { h } from "../dom.js";
import { parseSvg } from "./svg.js";

const SMALLEST_FIT = 0.75;
const DIRECTIONS = { ArrowUp: [0, -1], ArrowDown: [0, 1], ArrowLeft: [-1, 0], ArrowRight: [1, 0] };

const idOf = (element) => element?.dataset.node ?? element?.dataset.edge ?? null;

/** Calls `onselect` with the id of a node or an edge, or with null. `mark(id)` shows one as chosen. */
export function canvas(text, onselect) {
  const svg = parseSvg(text);
  const parts = [...svg.querySelectorAll(".node"), ...svg.querySelectorAll(".edge")];
  for (const part of parts) {
    part.setAttribute("tabindex", "0");
    part.setAttribute("role", "button");
  }
  const view = h(".viewport", svg);
  const choose = (event) => onselect(idOf(event.target.closest(".node, .edge")));
  const isDrag = draggable(view);
  view.addEventListener("click", (event) => isDrag() || choose(event));
  view.addEventListener("keydown", (event) => {
    if (event.key === "Enter" || event.key === " ") choose(event);
    else if (event.key === "Escape") onselect(null);
    else if (event.key in DIRECTIONS) nearest(event.target, parts, DIRECTIONS[event.key])?.focus();
    else return;
    event.preventDefault();
  });
  const find = (id) => parts.find((part) => idOf(part) === id);
  const mark = (id) => parts.forEach((part) => (part.ariaPressed = String(idOf(part) === id)));
  return { element: h(".canvas", view, zoomer(view, svg)), mark, find };
}

function centre(element) {
  const box = element.getBoundingClientRect();
  return [box.x + box.width / 2, box.y + box.height / 2];
}

function nearest(from, parts, [dx, dy]) {
  const [x, y] = centre(from);
  const ahead = parts
    .filter((part) => part.dataset.node)
    .flatMap((part) => {
      const [px, py] = centre(part);
      const along = (px - x) * dx + (py - y) * dy;
      return along > 4 ? [[along + 2 * Math.abs((px - x) * dy + (py - y) * dx), part]] : [];
    });
  return ahead.sort((a, b) => a[0] - b[0])[0]?.[1];
}

/** Returns a function that says whether the last press was a drag. */
function draggable(view) {
  let travelled = 0;
  view.addEventListener("pointerdown", () => (travelled = 0));
  view.addEventListener("pointermove", ({ buttons, pointerType, movementX, movementY }) => {
    if (buttons !== 1 || pointerType !== "mouse") return;
    travelled += Math.abs(movementX) + Math.abs(movementY);
    view.scrollBy(-movementX, -movementY);
  });
  return () => travelled > 5;
}

function zoomer(view, svg) {
  const { width, height } = svg.viewBox.baseVal;
  let scale = 1;
  const zoom = (to) => {
    scale = Math.min(Math.max(to, 0.05), 2.5);
    svg.setAttribute("width", Math.floor(width * scale));
    svg.setAttribute("height", Math.floor(height * scale));
  };
  const fit = () => zoom(Math.min(view.clientWidth / width, view.clientHeight / height, 1));
  const shown = new ResizeObserver(() => {
    if (!view.clientWidth) return;
    shown.disconnect();
    zoom(Math.min(Math.max(view.clientWidth / width, SMALLEST_FIT), 1));
    reveal(view, svg.querySelector("[aria-pressed=true]") ?? svg.querySelector(".start"));
  });
  shown.observe(view);
  const button = (text, label, onclick) => h("button", { "aria-label": label, onclick }, text);
  return h(
    ".zoom.choice",
    button("−", "Zoom out", () => zoom(scale / 1.25)),
    button("Fit", "Fit the picture", fit),
    button("+", "Zoom in", () => zoom(scale * 1.25)),
  );
}

/** Scrolls the picture alone, and not the page as `scrollIntoView` would. */
function reveal(view, part) {
  if (!part) return;
  const [[x, y], [viewX, viewY]] = [centre(part), centre(view)];
  // Centring a part that is in sight anyway would cut off the picture's left edge.
  const isInSight = part.getBoundingClientRect().right <= view.getBoundingClientRect().right;
  view.scrollBy(isInSight ? 0 : x - viewX, y - viewY);
}
