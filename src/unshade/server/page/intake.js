// Files come in: chosen, photographed, dropped or pasted.

import { $ } from "./dom.js";
import { Photo } from "./photo.js";
import { state, update } from "./state.js";
import { announce } from "./status.js";
import { redrawStrip } from "./strip.js";

let ready;
let opening = Promise.resolve();

/** Make thumbnails one at a time, so that the photo on show is not kept waiting. */
function openInTurn(photo) {
  opening = opening.then(async () => {
    if (!state.photos.includes(photo)) return;
    photo.failed = await photo.still().then(() => false, () => true);
    redrawStrip();
  });
}

async function add(files, fromCamera = false) {
  const byName = (a, b) => a.name.localeCompare(b.name, undefined, { numeric: true });
  const added = [...files].sort(byName).map((file) => Object.assign(new Photo(file), { fromCamera }));
  if (!added.length) return;
  await ready;
  const first = !state.photos.length;
  update({ photos: [...state.photos, ...added], photo: added[0] });
  if (first) $("views").querySelector(":checked").focus();
  announce(`${added.length} added`);
  added.forEach(openInTurn);
}

/** Take files from now on, and show them once the promise `settingsLoaded` is kept. */
export function acceptFiles(settingsLoaded) {
  ready = settingsLoaded;
  for (const button of document.querySelectorAll("[data-pick]")) {
    button.onclick = () => $(button.dataset.pick).click();
  }
  for (const id of ["files", "camera"]) {
    $(id).onchange = ({ target }) => {
      add(target.files, id === "camera");
      target.value = "";
    };
  }
  document.onpaste = ({ clipboardData }) => add(clipboardData.files);

  const showTarget = (shown) => document.body.classList.toggle("dragging", shown);
  document.ondragleave = () => showTarget(false);
  document.ondragover = document.ondrop = (event) => {
    if (!event.dataTransfer.types.includes("Files")) return;
    event.preventDefault();
    showTarget(event.type === "dragover");
    if (event.type === "drop") add(event.dataTransfer.files);
  };

  // Boxes, and photos taken just now, exist nowhere else.
  addEventListener("beforeunload", (event) => {
    if (state.photos.some((photo) => photo.fromCamera || photo.boxes.length)) event.preventDefault();
  });
}
