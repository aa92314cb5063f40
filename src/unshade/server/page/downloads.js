// Save results: one file, its mask, or everything as one PDF.

import { post } from "./api.js";
import { $, element } from "./dom.js";
import { detection, removal } from "./settings.js";
import { state, update, watch } from "./state.js";
import { announce, onPress } from "./status.js";

const KEPT_MS = 60_000; // for the browser to start the download

export function save(file) {
  const href = URL.createObjectURL(file);
  element("a", { href, download: file.name }).click();
  setTimeout(() => URL.revokeObjectURL(href), KEPT_MS);
  announce(`Downloaded ${file.name}`);
}

const searchable = () => ($("ocr").checked ? { ocr: true, lang: $("ocr-lang").value.trim() } : null);
const saveAnswer = async (...request) => save((await post(...request)).file);

onPress($("download"), async () => {
  const { photo } = state;
  const format = photo.isPdf ? "" : $("format").value;
  const ocr = (photo.isPdf || format === "pdf") && searchable();
  if (!format && !ocr) return save(await photo.cleaned(removal()));
  const { file, password } = photo;
  await saveAnswer("remove", { file, password, format, ...ocr, ...removal() }, "Making the file");
});

onPress($("download-all"), () => {
  const file = state.photos.map((photo) => photo.file);
  return saveAnswer("book", { file, ...searchable(), ...removal() }, "Making the PDF");
});

onPress($("download-mask"), async () =>
  saveAnswer("mask", { file: await state.photo.pageImage(), ...detection() }, "Making the mask"),
);

$("ocr").onchange = () => update();
watch(() => {
  $("ocr-language").hidden = !$("ocr").checked;
  $("download-all").hidden = state.photos.length < 2;
  $("download-all").textContent = `All ${state.photos.length} as a PDF`;
});
