// How a page gets audio: its recorder joined to its form, with a way to choose files instead.

import "../earmark.js";
import { FileInput } from "./file-input.js";

export class AudioInput {
  #page;
  #steps;
  #recorder;
  #files;

  /**
   * `steps.send(audio, how)` gets files, or a recording with `how.spoken`, and heeds `how.signal`.
   * With `steps.getAttempt`, recordings go to that attempt instead, and `steps.conclude(id)` runs
   * at its end. `steps.prepare()` runs before a recording, and `steps.isDone(heard)` ends one.
   * `steps.finish()` runs last, whatever happened.
   */
  constructor(page, steps) {
    this.#page = page;
    this.#steps = steps;
    this.#recorder = page.find("earmark-recorder");
    this.#files = new FileInput(page, {
      send: steps.send,
      isBlocked: () => this.#recorder.state !== "idle",
      onChange: () => {
        this.reset();
        this.#update();
      },
    });
    this.#joinRecorder();
    page.form.addEventListener("keydown", (event) => event.key === "Escape" && this.#recorder.cancel());
    page.onSubmit(() => this.#recorder.toggle());
  }

  get isBusy() {
    return this.#files.isBusy || this.#recorder.state !== "idle";
  }

  /** Forget any attempt and any unsent recording. */
  reset() {
    this.#recorder.reset();
  }

  /** Audio that is being checked still gets its answer. */
  leave() {
    if (this.#recorder.state === "sending") this.#recorder.release();
    else this.reset();
  }

  /** Send audio that is already in hand, from a button that is about to go. */
  send(audio, how) {
    this.#recorder.focus();
    this.#files.send(audio, how);
  }

  #joinRecorder() {
    const [{ form, result }, steps, recorder] = [this.#page, this.#steps, this.#recorder];
    const takeRecording = (recording, { signal }) => steps.send([recording], { spoken: true, signal });
    const { getAttempt, isDone } = steps;
    Object.assign(recorder, getAttempt ? { getAttempt } : { takeRecording, isDone });
    recorder.addEventListener("earmark-start", (event) => {
      if (form.reportValidity()) steps.prepare?.();
      else event.preventDefault();
    });
    recorder.addEventListener("earmark-state", () => {
      if (this.isBusy) result.clear();
      this.#update();
    });
    recorder.addEventListener("earmark-error", (event) => {
      event.preventDefault();
      result.tellError(event.detail);
    });
    recorder.addEventListener("earmark-end", (event) => {
      event.preventDefault();
      result.attempt(() => steps.conclude(event.detail.id));
    });
  }

  #update() {
    this.#recorder.toggleAttribute("disabled", this.#files.isBusy);
    for (const field of this.#page.form.querySelectorAll("input")) field.readOnly = this.isBusy;
    if (!this.isBusy) this.#steps.finish?.();
  }
}
