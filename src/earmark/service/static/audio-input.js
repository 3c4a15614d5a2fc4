// How a page gets audio: its recorder joined to its form, with a way to choose files instead.

import "./earmark.js";

export class AudioInput {
  #page;
  #steps;
  #recorder;
  #upload;
  #uploadLabel;
  #isUploading = false;

  /**
   * `steps.send(audio, how)` gets files, or a recording with `how.spoken`. With `steps.getAttempt`,
   * recordings go to that attempt instead, and `steps.conclude(id)` runs at its end.
   * `steps.prepare()` runs before a recording, and `steps.isDone(heard)` ends one.
   * `steps.finish()` runs last, whatever happened.
   */
  constructor(page, steps) {
    this.#page = page;
    this.#steps = steps;
    this.#recorder = page.find("earmark-recorder");
    this.#upload = page.find(".upload");
    this.#uploadLabel = this.#upload.textContent;
    this.#joinRecorder();
    this.#joinForm();
    this.#joinChooser();
  }

  reset() {
    this.#recorder.reset();
  }

  focus() {
    this.#recorder.focus();
  }

  /** Send audio that is already in hand. */
  async send(audio, how) {
    if (this.#isBusy) return;
    this.reset();
    this.#isUploading = true;
    this.#update();
    await this.#page.attempt(() => this.#steps.send(audio, how));
    this.#isUploading = false;
    this.#update();
  }

  get #isBusy() {
    return this.#isUploading || this.#recorder.state !== "idle";
  }

  #joinRecorder() {
    const [page, steps, recorder] = [this.#page, this.#steps, this.#recorder];
    const takeRecording = (recording) => steps.send([recording], { spoken: true });
    const { getAttempt, isDone } = steps;
    Object.assign(recorder, getAttempt ? { getAttempt } : { takeRecording, isDone });
    recorder.addEventListener("earmark-start", (event) => {
      if (!page.form.reportValidity()) return event.preventDefault();
      page.clear();
      steps.prepare?.();
    });
    recorder.addEventListener("earmark-state", () => this.#update());
    recorder.addEventListener("earmark-error", (event) => {
      event.preventDefault();
      page.tellError(event.detail);
    });
    recorder.addEventListener("earmark-end", (event) => {
      event.preventDefault();
      page.attempt(() => steps.conclude(event.detail.id));
    });
  }

  #joinForm() {
    const [{ form }, recorder] = [this.#page, this.#recorder];
    form.addEventListener("keydown", (event) => event.key === "Escape" && recorder.cancel());
    form.addEventListener("submit", (event) => {
      event.preventDefault();
      if (recorder.state === "recording") recorder.stop();
      else recorder.start();
    });
  }

  #joinChooser() {
    const chooser = this.#page.find("input[type=file]");
    chooser.addEventListener("change", () => {
      const files = [...chooser.files];
      chooser.value = ""; // so that the same file can be chosen again
      if (files.length) this.send(files);
    });
    this.#upload.addEventListener("click", () => {
      if (!this.#isBusy && this.#page.form.reportValidity()) chooser.click();
    });
  }

  #update() {
    this.#recorder.toggleAttribute("disabled", this.#isUploading);
    this.#upload.textContent = this.#isUploading ? "Checking…" : this.#uploadLabel;
    // Not `disabled`, which would drop the keyboard's focus.
    this.#upload.ariaDisabled = this.#isBusy;
    for (const field of this.#page.form.querySelectorAll("input")) field.readOnly = this.#isBusy;
    if (!this.#isBusy) this.#steps.finish?.();
  }
}
