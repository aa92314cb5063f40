// The list of files, and the buttons that turn pages, reorder and remove.

import { $, element, setUsable, showBlob } from "./dom.js";
import { state, update, watch } from "./state.js";
import { announce, onPress } from "./status.js";

const tiles = new WeakMap();

function tileOf(photo) {
  if (!tiles.has(photo)) {
    const input = element("input", { type: "radio", name: "photo", ariaLabel: photo.file.name });
    input.onchange = () => update({ photo });
    const image = element("img", { alt: "", loading: "lazy" });
    tiles.set(photo, element("label", { title: photo.file.name }, input, image));
  }
  const tile = tiles.get(photo);
  tile.firstChild.checked = photo === state.photo;
  tile.classList.toggle("failed", Boolean(photo.failed));
  if (photo.thumbnail) showBlob(tile.lastChild, photo.thumbnail);
  return tile;
}

export function redrawStrip() {
  const { photos, photo } = state;
  document.body.classList.toggle("has-photos", photos.length > 0);
  const wanted = photos.map(tileOf);
  const shown = [...$("strip").children];
  if (wanted.length !== shown.length || wanted.some((tile, index) => tile !== shown[index])) {
    $("strip").replaceChildren(...wanted);
    $("strip").scrollLeft = (tiles.get(photo)?.offsetLeft ?? 0) - $("strip").clientWidth / 2;
  }
  $("strip").hidden = $("order").hidden = photos.length < 2;
  if (!photo) return;
  $("name").textContent = photo.file.name;
  $("pager").hidden = photo.pages < 2;
  $("page-number").textContent = `${photo.page} / ${photo.pages}`;
  setUsable($("previous-page"), photo.page > 1);
  setUsable($("next-page"), photo.page < photo.pages);
  setUsable($("earlier"), photo !== photos[0]);
  setUsable($("later"), photo !== photos.at(-1));
}

function turn(by) {
  state.photo.page += by;
  update();
}

function move(by) {
  const from = state.photos.indexOf(state.photo);
  state.photos.splice(from + by, 0, ...state.photos.splice(from, 1));
  update();
  announce(`Now ${from + by + 1} of ${state.photos.length}`);
}

function discard() {
  const index = state.photos.indexOf(state.photo);
  const [removed] = state.photos.splice(index, 1);
  URL.revokeObjectURL(tiles.get(removed).lastChild.src);
  update({ photo: state.photos[index] ?? state.photos.at(-1) ?? null });
  if (!state.photo) $("choose").focus();
}

onPress($("previous-page"), () => turn(-1));
onPress($("next-page"), () => turn(1));
onPress($("earlier"), () => move(-1));
onPress($("later"), () => move(1));
onPress($("discard"), discard);
watch(redrawStrip);
