// Copy the recognised text.

import { $ } from "./dom.js";
import { announce, onPress } from "./status.js";

const SHOWN_MS = 1500;
const button = $("copy");
const label = button.textContent;

onPress(button, () => {
  $("text").select();
  // navigator.clipboard is missing where a phone reaches the server over plain HTTP.
  if (!document.execCommand("copy")) throw new Error("the browser would not copy the text");
  $("text").setSelectionRange(0, 0);
  button.focus();
  announce((button.textContent = "Copied"));
  setTimeout(() => (button.textContent = label), SHOWN_MS);
});
