// The controls by which a page gets audio: record, stop, cancel, or choose files.

import { openMicrophone } from "./microphone.js";

const LABELS = { opening: "One moment…", recording: "Done speaking", sending: "Checking…" };
const METER_RANGE_DB = 55;
const BAR_PITCH = 6;

export class Recorder {
  #page;
  #root;
  #steps;
  #microphone;
  #cancelled = false;

  /**
   * `steps.prepare()` runs once the microphone is open. `steps.isDone(heard)` ends a recording.
   * `steps.send(audio, prepared)` gets the recording, or the files with nothing prepared.
   * `steps.finish()` runs last, whatever happened.
   */
  constructor(page, steps) {
    this.#page = page;
    this.#steps = steps;
    this.#root = page.find(".recorder");
    this.#root.append(document.getElementById("recorder").content.cloneNode(true));
    const chooser = page.find("input[type=file]");
    chooser.multiple = "several" in this.#root.dataset;
    chooser.addEventListener("change", () => {
      const files = [...chooser.files];
      chooser.value = ""; // so that the same file can be chosen again
      if (files.length) this.#run(() => this.#send(files));
    });
    page.find(".upload").textContent = this.#root.dataset.upload;
    page.find(".upload").addEventListener("click", () => {
      if (this.#state === "idle" && page.form.reportValidity()) chooser.click();
    });
    page.find(".cancel").addEventListener("click", () => this.cancel());
    page.form.addEventListener("keydown", (event) => event.key === "Escape" && this.cancel());
    page.form.addEventListener("submit", (event) => {
      event.preventDefault();
      if (this.#state === "recording") this.#microphone.stop();
      else this.#run(() => this.#record());
    });
    this.#state = "idle";
    new ResizeObserver(() => this.#draw([])).observe(page.find("canvas"));
  }

  cancel() {
    this.#cancelled = true;
    this.#microphone?.stop();
  }

  /** Send audio again, as though it had just been got. */
  resend(audio, prepared) {
    this.#run(() => this.#send(audio, prepared));
  }

  get #state() {
    return this.#root.dataset.state;
  }

  set #state(state) {
    const [record, upload, cancel] = this.#root.querySelectorAll("button");
    if (document.activeElement === cancel) record.focus();
    this.#root.dataset.state = state;
    record.textContent = LABELS[state] ?? this.#root.dataset.start;
    // Not `disabled`, which would drop the keyboard's focus.
    record.ariaDisabled = upload.ariaDisabled = !["idle", "recording"].includes(state);
    upload.hidden = state === "recording";
    cancel.hidden = state !== "recording";
    for (const field of this.#page.form.querySelectorAll("input")) field.readOnly = state !== "idle";
  }

  async #run(work) {
    if (this.#state !== "idle") return;
    this.#cancelled = false;
    await this.#page.attempt(work);
    this.#state = "idle";
    this.#show({ levels: [], elapsed: 0 });
    this.#steps.finish?.();
  }

  async #record() {
    this.#state = "opening";
    const microphone = (this.#microphone = await openMicrophone());
    try {
      const prepared = await this.#steps.prepare?.();
      if (this.#cancelled) return;
      this.#state = "recording";
      const recording = await microphone.record((heard) => {
        this.#show(heard);
        if (this.#steps.isDone(heard)) microphone.stop();
      });
      microphone.stop(); // it may have ended by being unplugged
      if (!this.#cancelled) await this.#send([recording], prepared);
    } finally {
      microphone.stop();
    }
  }

  #send(audio, prepared) {
    this.#state = "sending";
    return this.#steps.send(audio, prepared);
  }

  #show({ levels, elapsed }) {
    const clock = `${Math.floor(elapsed / 60)}:${String(Math.floor(elapsed % 60)).padStart(2, "0")}`;
    this.#page.find(".clock").textContent = clock;
    this.#draw(levels);
  }

  /** A bar for each level, the newest on the right. */
  #draw(levels) {
    const canvas = this.#page.find("canvas");
    const { clientWidth: width, clientHeight: height } = canvas;
    canvas.width = width * devicePixelRatio;
    canvas.height = height * devicePixelRatio;
    const pen = canvas.getContext("2d");
    pen.scale(devicePixelRatio, devicePixelRatio);
    pen.strokeStyle = getComputedStyle(canvas).color;
    pen.lineWidth = BAR_PITCH / 2;
    pen.lineCap = "round";
    for (let age = 1; age * BAR_PITCH <= width; age++) {
      const share = Math.max(0, 1 + (levels.at(-age) ?? -Infinity) / METER_RANGE_DB);
      const reach = 0.1 + (Math.min(share, 1) * (height - BAR_PITCH)) / 2;
      const x = width - (age - 0.5) * BAR_PITCH;
      pen.moveTo(x, height / 2 - reach);
      pen.lineTo(x, height / 2 + reach);
    }
    pen.stroke();
  }
}
