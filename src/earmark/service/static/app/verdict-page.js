// What the pages that end in a verdict share. They may stand in a kiosk, so they clear when left alone.

import { detail } from "./markup.js";
import { Page } from "./page.js";
import { evidence, seconds } from "./wording.js";

const IDLE_MS = 60_000;
// A verdict that came while another tab was in front has not been read yet.
const UNSEEN_MS = 10 * 60_000;

export class VerdictPage extends Page {
  #timer;

  constructor(name) {
    super(name);
    const wait = () => this.#wait();
    for (const kind of ["input", "keydown", "pointerdown", "pointermove", "wheel", "earmark-state"]) {
      this.section.addEventListener(kind, wait);
    }
    this.result.addEventListener("told", wait);
    document.addEventListener("visibilitychange", wait);
  }

  enter() {
    this.#wait();
  }

  leave() {
    if (!this.input.isBusy) this.form.reset();
    super.leave();
  }

  #wait() {
    clearTimeout(this.#timer);
    const isInView = !document.hidden && !this.section.hidden;
    this.#timer = setTimeout(() => this.#forget(), isInView ? IDLE_MS : UNSEEN_MS);
  }

  #forget() {
    if (this.input.isBusy) return this.#wait();
    const hadFocus = this.section.matches(":focus-within");
    this.leave();
    if (hadFocus) this.focus();
  }
}

/** Only an admin key is told more than the length. */
export function figures({ speech_seconds, llr, method }) {
  const more = typeof llr === "number" ? [evidence(llr), method] : [];
  return detail([`${seconds(speech_seconds)} of speech`, ...more].join(" · "));
}
