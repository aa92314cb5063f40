// The picture on the stage: one image, or two with a slider between them.

import { $, followDrag, showBlob } from "./dom.js";

const frame = $("frame");

function slide() {
  frame.style.setProperty("--split", `${$("split").value}%`);
  $("split").setAttribute("aria-valuetext", `${$("split").value}% ${$("left").alt}`);
}

/** Put the slider at a fraction of the width. */
export function slideTo(across) {
  $("split").value = across * 100;
  slide();
}

/** Show `right`, and `left` over its left part if given. Each is a name and an image file. */
export function showImages(right, left) {
  for (const [side, { name, file }] of Object.entries(left ? { left, right } : { right })) {
    showBlob($(side), file);
    $(side).alt = $(`${side}-name`).textContent = name;
  }
  frame.classList.toggle("paired", Boolean(left));
  if ($("right").complete) reveal();
  slide();
}

export function hideImages() {
  frame.hidden = true;
}

function reveal() {
  const { naturalWidth, naturalHeight } = $("right");
  if (!naturalWidth) return;
  frame.style.setProperty("--shape", naturalWidth / naturalHeight);
  frame.hidden = false;
}

$("right").onload = reveal;
$("split").oninput = slide;
frame.onpointerdown = (event) => {
  if (!frame.classList.contains("paired")) return;
  followDrag(event, frame, slideTo);
};
