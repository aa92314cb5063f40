// Fetch and show what the chosen view needs, or why it cannot be shown.

import { $ } from "./dom.js";
import { hideImages, showImages } from "./frame.js";
import { detection, reading, removal } from "./settings.js";
import { state, update, watch } from "./state.js";
import { announce, sentence } from "./status.js";
import { redrawStrip } from "./strip.js";

const overlay = async (photo) => [{ name: "Shadows in red", file: await photo.overlay(detection()) }];

// Each resolves to the arguments of `showImages`.
const VIEWS = {
  compare: async (photo, still) => [
    { name: "After", file: await photo.cleanedStill(removal()) },
    { name: "Before", file: still },
  ],
  shadows: async (photo) => {
    const options = detection();
    if (!(options.guard instanceof File)) return overlay(photo);
    const [taught, untaught] = await Promise.all([
      photo.overlay(options),
      photo.overlay({ ...options, guard: true }, "untaught"),
    ]);
    return [
      { name: "Taught", file: taught },
      { name: "Untaught", file: untaught },
    ];
  },
  text: async (photo, still) => [{ name: "The photo", file: still }],
  teach: overlay,
};

let turn = 0;
let shown = {};

function showText(text, placeholder) {
  $("text").placeholder = placeholder;
  $("copy").disabled = !text;
  if (shown.text !== text) $("text").value = shown.text = text; // else the user's corrections stay
}

async function load({ photo, view }, isCurrent) {
  const fresh = shown.photo !== photo || shown.page !== photo.page;
  if (shown.photo !== photo) {
    hideImages();
    showText("", "Reading…");
  }
  Object.assign(shown, { photo, page: photo.page });
  const still = await photo.still("Opening");
  if (!isCurrent()) return;
  photo.failed = false;
  redrawStrip();
  if (fresh || $("frame").hidden) showImages({ name: "The photo", file: still });
  const images = await VIEWS[view](photo, still);
  if (!isCurrent()) return;
  showImages(...images);
  const text = view === "text" && (await photo.text(reading()));
  if (!isCurrent()) return;
  if (view === "text") showText(text.trim(), "No text was found.");
  announce("Ready");
}

function showTrouble(error, photo) {
  const locked = /^(it is encrypted|the password is wrong)/.test(error.message);
  photo.failed = !photo.pages;
  redrawStrip();
  hideImages();
  $("trouble").hidden = false;
  $("password").hidden = !locked;
  $("password").value = photo.password;
  $("trouble-cause").textContent =
    locked && !photo.password ? "This PDF needs its password" : sentence(error);
}

async function redraw() {
  const { photo, view } = state;
  document.body.dataset.view = view;
  $("views").querySelector(`[value=${view}]`).checked = true;
  for (const part of document.querySelectorAll("[data-views]")) {
    part.hidden = part.dataset.views !== view;
  }
  const mine = ++turn;
  const isCurrent = () => mine === turn;
  $("trouble").hidden = true;
  if (!photo) return;
  await load(state, isCurrent).catch((error) => isCurrent() && showTrouble(error, photo));
}

$("views").onchange = ({ target }) => update({ view: target.value });
$("retry").onsubmit = (event) => {
  event.preventDefault();
  state.photo.password = $("password").value;
  update();
};
watch(redraw);
