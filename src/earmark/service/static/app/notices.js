// A place that tells one outcome at a time.

import { element } from "../dom.js";
import { tryAgainIn } from "../durations.js";
import { button, paragraph } from "./markup.js";

const TITLES = {
  unusable_speech: "Try again",
  locked: "Locked",
  over_quota: "Too many attempts",
  too_many_prompts: "Too many requests for digits",
  unknown_speaker: "Not enrolled",
  attempt_expired: "The attempt has expired",
  no_microphone: "No microphone",
  silent_microphone: "Nothing was heard",
  bad_audio: "That file cannot be used",
  unreachable: "No answer",
  no_service: "No answer",
  cancelled: "Cancelled",
};
const MILD = ["unusable_speech", "cancelled"];

/** It fires `told` at each outcome. */
export class Notices extends EventTarget {
  #loads = 0;
  #scrolls;

  /** Unless it `scrolls`, an outcome is not brought into view. */
  constructor(area = element("div", { className: "result" }), { scrolls = true } = {}) {
    super();
    this.#scrolls = scrolls;
    this.area = Object.assign(area, { role: "status", tabIndex: -1 });
  }

  /** For when the control that had the focus is gone. */
  focus() {
    this.area.focus({ preventScroll: true });
  }

  clear() {
    if (this.area.contains(document.activeElement)) this.focus();
    this.area.replaceChildren();
  }

  /** `tone` is a verdict, or "info" or "error". */
  tell(tone, title, ...lines) {
    const notice = element("div", { className: `notice ${tone}` }, element("h2", {}, title), ...lines);
    this.clear();
    this.area.append(notice);
    if (this.#scrolls) this.reveal();
    this.dispatchEvent(new Event("told"));
  }

  reveal() {
    this.area.firstElementChild?.scrollIntoView({ block: "nearest" });
  }

  tellError(error, ...lines) {
    const tone = MILD.includes(error.code) ? "retry" : "error";
    const wait = error.waitSeconds ? [paragraph(tryAgainIn(error.waitSeconds))] : [];
    this.tell(tone, TITLES[error.code] ?? "That did not work", paragraph(error.message), ...wait, ...lines);
  }

  /** Run some work in place of the last outcome. Tell what goes wrong, and offer `again` if that may help. */
  async attempt(work, again = button("Try again", () => this.attempt(work))) {
    this.clear();
    try {
      await work();
    } catch (error) {
      this.tellError(error, ...(error.isTransient ? [again] : []));
    }
  }

  /** `show` what `get` gives, unless a later load has begun by then. */
  load(get, show) {
    const turn = ++this.#loads;
    return this.attempt(async () => {
      try {
        const loaded = await get();
        if (turn === this.#loads) show(loaded);
      } catch (error) {
        if (turn === this.#loads) throw error;
      }
    });
  }
}
