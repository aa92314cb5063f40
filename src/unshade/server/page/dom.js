// Small helpers for the document. Text only ever goes in as text.

export const $ = (id) => document.getElementById(id);

export function element(tag, properties = {}, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

export function showBlob(image, blob) {
  if (image.blob === blob) return;
  URL.revokeObjectURL(image.src);
  Object.assign(image, { blob, src: URL.createObjectURL(blob) });
}

export const clamp = (value, least = 0, most = 1) => Math.min(Math.max(value, least), most);

/** Call `move` with the pointer's place, as fractions of `area`, until it is let go. */
export function followDrag(start, area, move, end) {
  const follow = ({ clientX, clientY }) => {
    const { left, top, width, height } = area.getBoundingClientRect();
    move(clamp((clientX - left) / width), clamp((clientY - top) / height));
  };
  area.setPointerCapture(start.pointerId);
  area.onpointermove = follow;
  area.onlostpointercapture = () => {
    area.onpointermove = area.onlostpointercapture = null;
    end?.();
  };
  follow(start);
}

/** Unlike `disabled`, this leaves the keyboard's focus where it is. */
export function setUsable(button, usable) {
  button.setAttribute("aria-disabled", !usable);
}
