// One of the user's files, and the latest of each thing that the server has made from it.

import { post } from "./api.js";

const SHOWN_BY_BROWSERS = /^image\/(jpeg|png|webp|avif|gif|bmp)$/;

export class Photo {
  page = 1;
  pages = 0; // until the server has seen it
  password = "";
  boxes = [];
  #latest = new Map();

  constructor(file) {
    this.file = file;
  }

  /** Post, unless `slot` already holds that request. Another request in it is given up. */
  #ask(slot, path, fields, activity) {
    const asked = Object.values(fields);
    const earlier = this.#latest.get(slot);
    if (earlier?.asked.every((value, index) => value === asked[index])) return earlier.answer;
    earlier?.stopper.abort();
    const stopper = new AbortController();
    const answer = post(path, fields, activity, stopper.signal);
    this.#latest.set(slot, { asked, answer, stopper });
    answer.catch(() => stopper.signal.aborted || this.#latest.delete(slot));
    return answer;
  }

  get #upload() {
    return { file: this.file, password: this.password };
  }

  /** The current page as it was photographed, at the size of a screen. */
  async still(activity) {
    const fields = { ...this.#upload, page: this.page };
    const { file, header } = await this.#ask("still", "preview", fields, activity);
    this.pages = Number(header("Unshade-Pages"));
    this.isPdf = header("Unshade-Format") === "PDF";
    this.thumbnail ??= file;
    return file;
  }

  /** The whole file without its shadows: what is downloaded. */
  async cleaned(options) {
    const fields = { ...this.#upload, ...options };
    return (await this.#ask("cleaned", "remove", fields, "Removing shadows")).file;
  }

  async cleanedStill(options) {
    const file = await this.cleaned(options);
    if (this.pages === 1 && SHOWN_BY_BROWSERS.test(file.type)) return file;
    const fields = { file, password: this.password, page: this.page };
    return (await this.#ask("cleaned still", "preview", fields, "Drawing the page")).file;
  }

  /** The current page as an image file, which a mask needs. */
  async pageImage() {
    const still = await this.still();
    if (this.pages === 1 && !this.isPdf) return this.file;
    const name = this.file.name.replace(/(\.[^.]*)?$/, `-${this.page}.jpg`);
    if (this.named?.still !== still) this.named = { still, file: new File([still], name) };
    return this.named.file;
  }

  async overlay(options, slot = "overlay") {
    const fields = { file: await this.pageImage(), ...options, overlay: true, format: "jpg" };
    return (await this.#ask(slot, "mask", fields, "Finding shadows")).file;
  }

  async text(options) {
    const fields = { ...this.#upload, ...options };
    const { file } = await this.#ask("text", "read", fields, "Reading the text");
    return JSON.parse(await file.text()).pages.map((page) => page.text).join("\n\n");
  }
}
