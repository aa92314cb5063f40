// Progress and errors, for the eye and for screen readers.

import { $ } from "./dom.js";

const activities = new Set();

export function announce(message) {
  $("spoken").textContent = message;
}

function redraw() {
  const latest = [...activities].at(-1);
  $("activity").hidden = !latest;
  $("stage").setAttribute("aria-busy", Boolean(latest));
  if (!latest) return;
  const bar = $("activity").querySelector("progress");
  const uploading = latest.sent < 1;
  $("activity-name").textContent = latest.waiting
    ? "Waiting for the server…"
    : uploading
      ? `Uploading… ${Math.round(latest.sent * 100)}%`
      : `${latest.name}…`;
  if (uploading) bar.value = latest.sent;
  else bar.removeAttribute("value");
}

/** Show `name` while `work` runs. It is given a function that takes `sent` or `waiting`. */
export async function showProgress(name, work) {
  const activity = { name };
  activities.add(activity);
  announce(name);
  redraw();
  try {
    return await work((news) => {
      Object.assign(activity, { waiting: false }, news);
      redraw();
    });
  } finally {
    activities.delete(activity);
    redraw();
  }
}

export const sentence = ({ message }) => message.replace(/^[a-z](?![^:]*\.\w+:)/, (c) => c.toUpperCase());

export function showError(error) {
  $("notice").hidden = false;
  $("notice-text").textContent = sentence(error);
}

/** Run `action` on a click, one at a time, and show its error if it fails. */
export function onPress(button, action) {
  let running = false;
  button.addEventListener("click", async () => {
    if (running || button.getAttribute("aria-disabled") === "true") return;
    running = $("notice").hidden = true;
    try {
      await action();
    } catch (error) {
      showError(error);
    }
    running = false;
  });
}

$("dismiss").onclick = () => ($("notice").hidden = true);
