// The server's token: from the link, or typed in. It lasts as long as the tab.

import { $ } from "./dom.js";

function takeFromLink() {
  const [, linked] = location.hash.match(/^#token=([!-~]+)$/) ?? [];
  if (!linked) return;
  sessionStorage.token = linked;
  history.replaceState(null, "", location.pathname);
  $("token-dialog").close();
}

takeFromLink();
addEventListener("hashchange", takeFromLink);

export const token = () => sessionStorage.token;

$("token-dialog").onsubmit = () => (sessionStorage.token = $("token").value.trim());

export function askForToken() {
  const dialog = $("token-dialog");
  if (!dialog.open) {
    $("token-title").textContent = token() ? "That token is wrong" : "This server needs its token";
    $("token").value = "";
    dialog.showModal();
  }
  return new Promise((resolve) => dialog.addEventListener("close", resolve, { once: true }));
}
