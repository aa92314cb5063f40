// The options' controls. Their choices and defaults come from the server's own description.

import { get } from "./api.js";
import { $, element } from "./dom.js";
import { state, update, watch } from "./state.js";

const NAMES = { auto: "Automatic", rapidocr: "RapidOCR" };
const LOOK_HINTS = {
  natural: "As if the photo had been evenly lit.",
  scan: "White paper and dark ink, with colours kept.",
};
const SETTLE_MS = 200;

const nameOf = (value) => NAMES[value] ?? value[0].toUpperCase() + value.slice(1);
const look = () => $("look").querySelector(":checked")?.value;

export const detection = () => ({
  subject: $("subject").value,
  guard: $("guard").checked && (state.lesson?.file ?? true),
});
export const removal = () => ({ ...detection(), look: look(), strength: $("strength").value });
export const reading = () => ({
  ...detection(),
  engine: $("engine").value,
  lang: $("language").hidden ? "" : $("lang").value.trim(),
});

function redraw() {
  const percent = `${Math.round($("strength").value * 100)}%`;
  $("strength-value").textContent = percent;
  $("strength").setAttribute("aria-valuetext", percent);
  $("look-hint").textContent = LOOK_HINTS[look()] ?? "";
  $("language").hidden = $("engine").value !== "tesseract";
}

export async function loadChoices() {
  const { paths } = await get("openapi.json");
  const fieldsOf = (path) =>
    paths[path].post.requestBody.content["multipart/form-data"].schema.properties;
  const fields = { ...fieldsOf("/read"), ...fieldsOf("/remove") };
  for (const name of ["subject", "engine"]) {
    $(name).append(...fields[name].enum.map((value) => new Option(nameOf(value), value)));
    $(name).value = fields[name].default;
  }
  for (const value of fields.look.enum) {
    const checked = value === fields.look.default;
    const input = element("input", { type: "radio", name: "look", value, checked });
    $("look").append(element("label", {}, input, nameOf(value)));
  }
  $("strength").value = fields.strength.default;
}

let settling;
$("strength").oninput = () => {
  redraw();
  clearTimeout(settling);
  settling = setTimeout(update, SETTLE_MS);
};
for (const id of ["look", "subject", "guard", "engine", "lang"]) $(id).onchange = () => update();
watch(redraw);
