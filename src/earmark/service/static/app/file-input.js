// Sending files, or other audio that is already in hand, with a way to cancel and to send again.

import { button } from "./markup.js";

export class FileInput {
  #page;
  #steps;
  #choose;
  #chooseLabel;
  #cancel = button("Cancel", () => this.cancel(), { hidden: true, slot: "action" });
  #request = null;

  /**
   * `steps.send(audio, how)` does the work, and heeds `how.signal`. Nothing starts while
   * `steps.isBlocked()`, and `steps.onChange()` runs as the work starts and ends.
   */
  constructor(page, steps) {
    this.#page = page;
    this.#steps = steps;
    this.#choose = page.find(".upload");
    this.#chooseLabel = this.#choose.textContent;
    this.#choose.after(this.#cancel);
    const chooser = page.find("input[type=file]");
    chooser.addEventListener("change", () => {
      const files = [...chooser.files];
      chooser.value = ""; // so that the same file can be chosen again
      if (files.length) this.send(files);
    });
    this.#choose.addEventListener("click", () => {
      if (this.#mayStart && page.form.reportValidity()) chooser.click();
    });
    page.section.addEventListener("keydown", (event) => event.key === "Escape" && this.cancel());
  }

  get isBusy() {
    return this.#request !== null;
  }

  async send(audio, how = {}) {
    if (!this.#mayStart) return;
    const { signal } = this.#setRequest(new AbortController());
    const again = button("Send again", () => this.send(audio, how));
    await this.#page.result.attempt(() => this.#steps.send(audio, { ...how, signal }), again);
    this.#setRequest(null);
  }

  cancel() {
    this.#request?.abort();
  }

  get #mayStart() {
    return !this.isBusy && !this.#steps.isBlocked?.();
  }

  #setRequest(request) {
    this.#request = request;
    this.#choose.textContent = request ? "Checking…" : this.#chooseLabel;
    // Not `disabled`, which would drop the keyboard's focus.
    this.#choose.ariaDisabled = this.isBusy;
    if (document.activeElement === this.#cancel) this.#choose.focus();
    this.#cancel.hidden = !request;
    this.#steps.onChange?.();
    return request;
  }
}
