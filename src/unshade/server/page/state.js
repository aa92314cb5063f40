// What the page shows. Every part redraws itself after any change.

export const state = { photos: [], photo: null, view: "compare", lesson: null };

const watchers = [];

export const watch = (redraw) => watchers.push(redraw);

export function update(changes = {}) {
  Object.assign(state, changes);
  for (const redraw of watchers) redraw();
}
