// Enrolment, with its progress in seconds of speech.

import { call, speakerPath } from "./api.js";
import { Page, detail, isolated, paragraph, seconds } from "./page.js";
import { Recorder } from "./recorder.js";

const LONGEST_SECONDS = 90;

export class EnrolPage extends Page {
  #idealSeconds = 20;
  #heldSeconds = 0;

  constructor() {
    super("enrol");
    this.recorder = new Recorder(this, {
      isDone: ({ elapsed, speech, pause }) => {
        this.#showProgress(speech);
        return elapsed > LONGEST_SECONDS || (speech > this.#idealSeconds && pause > 3);
      },
      send: (audio) => this.#enrol(audio),
      finish: () => this.#showProgress(),
    });
    this.fields.speaker.addEventListener("change", () => this.#lookUp());
    this.fields.replace.addEventListener("change", () => this.#showProgress());
  }

  enter() {
    this.#lookUp();
  }

  /** Show what the name already holds, since a recording will be added to that. */
  async #lookUp() {
    const name = this.fields.speaker.value;
    this.#heldSeconds = 0;
    this.#showProgress();
    if (!name) return;
    try {
      const { speech_seconds } = await call("GET", speakerPath(name));
      if (name === this.fields.speaker.value) this.#heldSeconds = speech_seconds;
      this.#showProgress();
    } catch {
      // A new name; or a fault, which the enrolment itself will report.
    }
  }

  async #enrol(audio) {
    const { speaker, consent, expires, replace } = this.fields;
    const options = {
      replace: replace.checked,
      consent: consent.value.trim(),
      expires: expires.value && new Date(`${expires.value}T00:00`).toISOString(),
    };
    const made = await call("POST", `${speakerPath(speaker.value)}/enrollments`, { options, audio });
    // More recordings add to this one, and the next person gives their own consent.
    this.form.reset();
    speaker.value = made.name;
    this.#heldSeconds = made.speech_seconds;
    this.#idealSeconds = made.ideal_seconds;
    const next = made.progress < 1 ? "It works already. Add more for fewer retries." : "That is plenty.";
    this.tell(
      "accept",
      made.added_seconds < made.speech_seconds ? "Added" : "Enrolled",
      paragraph(isolated(made.name), ` has ${seconds(made.speech_seconds)} of speech. ${next}`),
      detail(`${seconds(made.added_seconds)} just now · ${made.method}`),
    );
  }

  #showProgress(liveSeconds = 0) {
    const held = this.fields.replace.checked ? 0 : this.#heldSeconds;
    const total = held + liveSeconds;
    const count = `${liveSeconds ? "About " : ""}${Math.floor(total)} of ${this.#idealSeconds} s of speech`;
    const known = held && !liveSeconds ? ". Further recordings add to this voiceprint." : "";
    this.find(".seconds").textContent = count + known;
    this.find("progress").value = Math.min(total / this.#idealSeconds, 1);
  }
}
