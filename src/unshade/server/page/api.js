// Requests to the server, with progress, waiting while it is busy, and errors that give the cause.

import { showProgress } from "./status.js";
import { askForToken, token } from "./token.js";

const MOST_TRIES = 30;

// XMLHttpRequest, since fetch cannot report an upload's progress.
function exchange(path, body, report, signal) {
  return new Promise((resolve, reject) => {
    signal?.throwIfAborted();
    const request = new XMLHttpRequest();
    request.open(body ? "POST" : "GET", path);
    request.responseType = "blob";
    if (token()) request.setRequestHeader("Authorization", `Bearer ${token()}`);
    request.upload.onprogress = ({ loaded, total }) => report?.({ sent: loaded / total });
    request.onload = () => resolve(request);
    request.onabort = () => reject(new Error("the settings changed before it was done"));
    request.onerror = () =>
      reject(new Error("the server does not answer, or the file can no longer be read"));
    signal?.addEventListener("abort", () => request.abort());
    request.send(body);
  });
}

async function causeOf({ response, status }) {
  try {
    return JSON.parse(await response.text()).detail;
  } catch {
    return `the server answered with status ${status}`;
  }
}

async function send(path, body, report, signal) {
  for (let tries = 1; ; tries++) {
    const answer = await exchange(path, body, report, signal);
    if (answer.status === 200) return answer;
    if (answer.status === 401) {
      await askForToken();
    } else if (answer.status === 503 && tries < MOST_TRIES) {
      report?.({ waiting: true });
      const seconds = Number(answer.getResponseHeader("Retry-After")) || 1;
      await new Promise((resolve) => setTimeout(resolve, seconds * 1000));
    } else {
      throw new Error(await causeOf(answer));
    }
  }
}

export const get = async (path) => JSON.parse(await (await send(path)).response.text());

let limits;

async function formOf(fields) {
  const form = new FormData();
  let bytes = 0;
  for (const [name, values] of Object.entries(fields)) {
    for (const value of [values].flat().filter((value) => (value ?? "") !== "")) {
      form.append(name, value);
      bytes += value.size ?? 0;
    }
  }
  limits ??= await get("limits");
  if (bytes > limits.megabytes * 1e6) {
    throw new Error(`${Math.ceil(bytes / 1e6)} MB is over the limit of ${limits.megabytes} MB`);
  }
  return form;
}

function fileName(disposition) {
  const [, encoded, plain] = disposition?.match(/filename(?:\*=utf-8''(.*)|="(.*)")/) ?? [];
  return encoded ? decodeURIComponent(encoded) : (plain ?? "result");
}

/** Post `fields`, showing progress as `activity`. Resolves to the answer as a file, and its headers. */
export async function post(path, fields, activity, signal) {
  const run = async (report) => send(path, await formOf(fields), report, signal);
  const answer = await (activity ? showProgress(activity, run) : run());
  const header = (name) => answer.getResponseHeader(name);
  const name = fileName(header("Content-Disposition"));
  return { file: new File([answer.response], name, { type: answer.response.type }), header };
}
