// Draw, move and resize boxes on the photo, by pointer or keyboard. Edges are fractions of it.

import { $, clamp, element, followDrag } from "./dom.js";
import { state, update, watch } from "./state.js";
import { onPress, showError } from "./status.js";

const LEAST = 0.01;
const STEP = 0.01;
const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };

const layer = $("boxes");
const outlines = new WeakMap();

function place(box) {
  const percent = (fraction) => `${fraction * 100}%`;
  Object.assign(outlines.get(box).style, {
    left: percent(box.x),
    top: percent(box.y),
    width: percent(box.width),
    height: percent(box.height),
  });
}

function moveTo(box, x, y) {
  Object.assign(box, { x: clamp(x, 0, 1 - box.width), y: clamp(y, 0, 1 - box.height) });
  place(box);
}

function remove(box) {
  state.photo.boxes = state.photo.boxes.filter((other) => other !== box);
  update();
}

function steer(box, event) {
  if (event.key === "Delete" || event.key === "Backspace") {
    remove(box);
    $("add-box").focus();
  }
  if (!(event.key in ARROWS)) return;
  event.preventDefault();
  const [across, down] = ARROWS[event.key].map((sign) => sign * STEP);
  if (!event.shiftKey) return moveTo(box, box.x + across, box.y + down);
  box.width = clamp(box.width + across, LEAST, 1 - box.x);
  box.height = clamp(box.height + down, LEAST, 1 - box.y);
  place(box);
}

function grab(box, event) {
  event.stopPropagation();
  if (event.target.closest("button")) return;
  let held;
  followDrag(event, layer, (x, y) => {
    held ??= [x - box.x, y - box.y];
    moveTo(box, x - held[0], y - held[1]);
  });
}

function outline(box) {
  const cross = element("button", { tabIndex: -1, ariaLabel: "Remove this box" }, "×");
  cross.onclick = () => remove(box);
  const name = `Box round a ${box.label}`;
  const made = element("div", { className: "box", tabIndex: 0, role: "application" }, cross);
  Object.assign(made, { title: box.label, ariaLabel: name });
  made.setAttribute("aria-describedby", "box-keys");
  made.onkeydown = (event) => steer(box, event);
  made.onpointerdown = (event) => grab(box, event);
  return made;
}

/** Add a box, which keeps the picture that it was drawn on. */
function add(edges) {
  const { photo } = state;
  const label = $("label").value.trim() || $("label").defaultValue;
  const box = { ...edges, label, page: photo.page };
  photo.still().then((still) => (box.still = still), showError);
  outlines.set(box, outline(box));
  photo.boxes.push(box);
  place(box);
  update();
  return box;
}

layer.onpointerdown = (event) => {
  const box = add({ x: 0, y: 0, width: 0, height: 0 });
  let corner;
  const stretch = (x, y) => {
    corner ??= [x, y];
    Object.assign(box, { width: Math.abs(x - corner[0]), height: Math.abs(y - corner[1]) });
    moveTo(box, Math.min(x, corner[0]), Math.min(y, corner[1]));
  };
  followDrag(event, layer, stretch, () => Math.min(box.width, box.height) < LEAST && remove(box));
};

onPress($("add-box"), () => outlines.get(add({ x: 0.4, y: 0.4, width: 0.2, height: 0.2 })).focus());

watch(() => {
  const boxes = state.photo?.boxes.filter((box) => box.page === state.photo.page) ?? [];
  const wanted = boxes.map((box) => outlines.get(box));
  for (const child of [...layer.children]) if (!wanted.includes(child)) child.remove();
  layer.append(...wanted.filter((child) => !child.isConnected));
});
