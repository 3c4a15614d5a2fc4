// Enrolment, with its progress in seconds of speech.

import { call, findSpeaker, speakerPath } from "./api.js";
import { AudioInput } from "./audio-input.js";
import { IDEAL_ENROLMENT_SECONDS } from "./endings.js";
import { EnrolOptions } from "./enrol-options.js";
import { atStake, confirmReplacing, confirmVouching, vouchingOffer } from "./enrol-questions.js";
import { Page, detail, isolated, paragraph, seconds, terms } from "./page.js";
import { Sitting } from "./sitting.js";

const LONGEST_SECONDS = 90;

function post(name, audio, { expires, ...rest }) {
  const options = { ...rest, expires: expires && expires.toISOString() };
  return call("POST", `${speakerPath(name)}/enrollments`, { options, audio });
}

export class EnrolPage extends Page {
  #idealSeconds = IDEAL_ENROLMENT_SECONDS;
  #heldSeconds = 0;
  #options = new EnrolOptions(this.form, {
    onEdit: () => this.#startOver(),
    onSettle: () => this.#lookUp(),
  });
  // A new one for each name and visit, by which a late answer knows that it is late.
  #sitting = new Sitting();

  constructor() {
    super("enrol");
    this.input = new AudioInput(this, {
      prepare: () => this.#sitting.prolong(),
      isDone: ({ elapsed, speech, pause }) => {
        this.#showProgress(speech);
        return elapsed > LONGEST_SECONDS || (speech > this.#idealSeconds && pause > 3);
      },
      send: (audio, how) => this.#enrol(audio, how),
      finish: () => this.#showProgress(),
    });
    this.fields.replace.addEventListener("change", () => this.#showProgress());
  }

  enter() {
    this.#lookUp();
  }

  leave() {
    super.leave();
    this.#options.clear();
    this.#startOver();
  }

  #startOver() {
    this.clear();
    this.#sitting.end();
    this.#sitting = new Sitting();
    this.#heldSeconds = 0;
    this.#showProgress();
  }

  /** Show what the name already holds, since a recording will be added to that. */
  async #lookUp() {
    const sitting = this.#sitting;
    // The enrolment itself will report a fault.
    const stored = await findSpeaker(this.#options.name).catch(() => null);
    if (sitting !== this.#sitting) return;
    this.#heldSeconds = stored?.speech_seconds ?? 0;
    this.#showProgress();
  }

  async #enrol(audio, { spoken = false, trusted = false } = {}) {
    const sitting = this.#sitting;
    const isLate = () => sitting !== this.#sitting;
    const { name, values } = this.#options;
    const options = { ...values, trusted };
    if (options.replace) {
      const old = await atStake(name);
      // A name that was free may be taken by now, and is not overwritten unasked.
      options.replace = options.clear_terms = old !== null;
      if (isLate()) return;
      if (options.replace && !(await confirmReplacing(name, old, values))) {
        this.tell("retry", "Not replaced", paragraph("Nothing was changed for ", isolated(name), "."));
        return;
      }
    }
    const earlier = spoken && !values.replace ? await sitting.earlier() : null;
    try {
      const { made, sent, before } = await this.#send(name, audio, options, earlier);
      if (spoken && !isLate()) await sitting.keep(sent, made);
      else sitting.end();
      if (!isLate()) this.#options.clear();
      this.#tellMade(made, before);
    } catch (error) {
      if (error.reason !== "different_speakers") throw error;
      if (isLate()) throw new Error("The voices did not match, so nothing was changed.");
      // Only this notice holds the audio, so the offer goes when the notice does.
      this.tell("retry", "The voices differ", ...vouchingOffer(name, () => this.#vouch(name, audio)));
    }
  }

  /** What was `made` of the audio `sent`, of which `before` seconds were enrolled already. */
  async #send(name, audio, options, earlier) {
    if (earlier) {
      const sent = [...earlier.audio, ...audio];
      try {
        const made = await post(name, sent, { ...options, replace: true });
        if (made.replaced) return { made, sent, before: earlier.seconds };
        // It was deleted after the check, and this call has brought the erased speech back.
        await call("DELETE", speakerPath(name));
        throw new Error("The name was deleted meanwhile, so nothing is enrolled.");
      } catch (error) {
        if (error.code !== "over_limit") throw error; // alone, it may yet fit
      }
    }
    return { made: await post(name, audio, options), sent: audio, before: 0 };
  }

  async #vouch(name, audio) {
    if (!(await confirmVouching(name))) return;
    this.input.focus(); // the button that has the focus is about to go
    this.input.send(audio, { trusted: true });
  }

  #tellMade(made, before) {
    this.#heldSeconds = made.speech_seconds;
    this.#idealSeconds = made.ideal_seconds;
    const added = made.added_seconds - before;
    const grown = added < made.speech_seconds ? "Added" : "Enrolled";
    const next = made.progress < 1 ? "It works already. Add more for fewer retries." : "That is plenty.";
    this.tell(
      "accept",
      made.replaced && !before ? "Replaced" : grown,
      paragraph(isolated(made.name), ` has ${seconds(made.speech_seconds)} of speech. ${next}`),
      detail(`${seconds(added)} just now · ${made.method}`),
      ...terms(made),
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
