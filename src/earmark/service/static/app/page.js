// One of the pages that the tabs lead to.

import { Notices } from "./notices.js";

export class Page {
  /** `tab` is the one that is marked while this page is shown. */
  constructor(name, tab = name) {
    this.tab = tab;
    this.section = document.querySelector(`[data-page="${name}"]`);
    this.title = this.find("h1").textContent;
    this.form = this.find("form");
    this.fields = this.form.elements;
    this.result = new Notices(this.find(":scope > .result"));
  }

  find(selector) {
    return this.section.querySelector(selector);
  }

  /** Called as the page is shown, with what follows its name in the address, and the page before. */
  enter() {}

  /** An outcome that comes after this is kept for the next visit. */
  leave() {
    this.input?.leave();
    this.result.clear();
  }

  /** Called once it is shown. */
  focus() {
    scrollTo(0, 0);
    this.find("[data-first]").focus({ preventScroll: true });
    this.result.reveal();
  }

  onSubmit(act) {
    this.form.addEventListener("submit", (event) => {
      event.preventDefault();
      act();
    });
  }
}
