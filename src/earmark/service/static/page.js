// A page, and how it tells an outcome. Nothing here parses text as markup.

import { element } from "./dom.js";

const TITLES = {
  unusable_speech: "Try again",
  locked: "Locked",
  over_quota: "Too many attempts",
  too_many_prompts: "Too many requests for digits",
  unauthorized: "That key is not valid",
  unknown_speaker: "Not enrolled",
  attempt_expired: "The attempt has expired",
  no_microphone: "No microphone",
  silent_microphone: "Nothing was heard",
  bad_audio: "That file cannot be used",
};

/** A name, whose writing direction must not reorder the sentence around it. */
export const isolated = (name) => element("bdi", {}, name);
export const paragraph = (...children) => element("p", {}, ...children);
export const detail = (...children) => element("p", { className: "detail" }, ...children);
export const seconds = (value) => `${value.toFixed(1)} s`;
export const day = (time) => new Date(time).toLocaleDateString(undefined, { dateStyle: "medium" });
export const consentNote = (note) => detail("Consent: ", element("span", { dir: "auto" }, note));

/** The note and the expiry of a voiceprint. That there is none is said too. */
export const terms = ({ consent, expires }) => [
  consent ? consentNote(consent) : detail("No consent note"),
  detail(expires ? `Expires ${day(expires)}` : "No expiry"),
];

export class Page {
  constructor(name) {
    this.section = document.querySelector(`[data-page="${name}"]`);
    this.form = this.find("form");
    this.fields = this.form.elements;
  }

  find(selector) {
    return this.section.querySelector(selector);
  }

  /** Called as the page is shown, with the scope of the key. */
  enter() {}

  leave() {
    this.input?.reset();
    this.clear();
  }

  clear() {
    this.find(".result").replaceChildren();
  }

  /** `tone` is a verdict, or "error". */
  tell(tone, title, ...lines) {
    const heading = element("h2", {}, title);
    const notice = element("div", { className: `notice ${tone}` }, heading, ...lines);
    this.find(".result").replaceChildren(notice);
    notice.scrollIntoView({ block: "nearest" });
  }

  tellError(error) {
    const tone = error.code === "unusable_speech" ? "retry" : "error";
    const wait = error.waitSeconds ? [detail(`Try again in ${error.waitSeconds} s.`)] : [];
    this.tell(tone, TITLES[error.code] ?? "That did not work", paragraph(error.message), ...wait);
  }

  /** Run some work in place of the last outcome, and tell whatever goes wrong with it. */
  async attempt(work) {
    this.clear();
    try {
      await work();
    } catch (error) {
      this.tellError(error);
    }
  }

  onSubmit(work) {
    this.form.addEventListener("submit", (event) => {
      event.preventDefault();
      this.attempt(work);
    });
  }
}
