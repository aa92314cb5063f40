// Teach a guard from the boxes, and use, save or load one.

import { post } from "./api.js";
import { $, setUsable } from "./dom.js";
import { save } from "./downloads.js";
import { slideTo } from "./frame.js";
import { state, update, watch } from "./state.js";
import { onPress } from "./status.js";

const allBoxes = () => state.photos.flatMap((photo) => photo.boxes);

/** Return each page that has boxes, as an image and its boxes in that image's pixels. */
async function labelledPages() {
  const pages = [];
  for (const { boxes, file } of state.photos) {
    for (const page of new Set(boxes.map((box) => box.page))) {
      const drawn = boxes.filter((box) => box.page === page);
      const bitmap = await createImageBitmap(drawn[0].still);
      const { width, height } = bitmap;
      bitmap.close();
      const inPixels = ({ label, x, y, ...size }) => ({
        label,
        box: [x * width, y * height, (x + size.width) * width, (y + size.height) * height].map(Math.round),
      });
      pages.push({ file: new File([drawn[0].still], file.name), boxes: drawn.map(inPixels) });
    }
  }
  return pages;
}

function use(lesson) {
  $("guard").checked = true;
  update({ lesson, view: "shadows" });
  $("download-guard").focus({ preventScroll: true });
  scrollTo({ top: 0 });
}

onPress($("teach"), async () => {
  const pages = await labelledPages();
  const boxes = JSON.stringify(pages.map((page) => page.boxes));
  const fields = { file: pages.map((page) => page.file), boxes };
  const { file, header } = await post("teach", fields, "Learning");
  const [before, after] = ["Before", "After"].map((when) => Math.round(header(`Unshade-${when}`)));
  const box = state.photo?.boxes.find((box) => box.page === state.photo.page);
  if (box) slideTo(box.x + box.width / 4); // so that the difference is in sight
  use({ file, effect: `${before}% of what is in your boxes was taken for shadow. Now ${after}% is.` });
});

$("load-guard").onclick = () => $("guard-file").click();
$("guard-file").onchange = ({ target }) => {
  const [file] = target.files;
  target.value = "";
  if (file) use({ file, effect: file.name });
};
onPress($("download-guard"), () => save(state.lesson.file));
onPress($("forget-guard"), () => update({ lesson: null }));

watch(() => {
  const count = allBoxes().length;
  $("teach").textContent = count ? `Teach from ${count} box${count > 1 ? "es" : ""}` : "Teach";
  setUsable($("teach"), count > 0);
  $("lesson").hidden = !state.lesson;
  $("lesson-effect").textContent = state.lesson?.effect ?? "";
});
