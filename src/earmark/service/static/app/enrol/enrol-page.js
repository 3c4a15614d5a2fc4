// Enrolment, with its progress in seconds of speech.

import { IDEAL_ENROLMENT_SECONDS } from "../../endings.js";
import { call, findSpeaker, speakerPath } from "../api.js";
import { AudioInput } from "../audio-input.js";
import { detail, isolated, paragraph, speakerLink } from "../markup.js";
import { Page } from "../page.js";
import { seconds, terms } from "../wording.js";
import { EnrolOptions } from "./options.js";
import * as questions from "./questions.js";
import { Sitting } from "./sitting.js";

const LONGEST_SECONDS = 90;

function post(name, audio, { expires, signal, ...rest }) {
  const options = { ...rest, expires: expires && expires.toISOString() };
  return call("POST", `${speakerPath(name)}/enrollments`, { options, audio, signal });
}

const closeMatch = ({ close_match }) =>
  close_match ? [paragraph("This voice is probably also enrolled as ", speakerLink(close_match), ".")] : [];

export class EnrolPage extends Page {
  #idealSeconds = IDEAL_ENROLMENT_SECONDS;
  #heldSeconds = 0;
  #options = new EnrolOptions(this.form, {
    onEdit: () => {
      this.input.reset();
      this.#startOver();
    },
    onSettle: () => this.#lookUp(),
  });
  // A new one for each name and visit, by which a late answer knows that it is late.
  #sitting = new Sitting();

  constructor() {
    super("enrol");
    this.input = new AudioInput(this, {
      prepare: () => {
        this.#sitting.prolong();
        this.find(".script").scrollIntoView({ block: "nearest" });
      },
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
    this.result.clear();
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

  async #enrol(audio, how) {
    const sitting = this.#sitting;
    const { name } = this.#options;
    try {
      await this.#askAndSend(audio, how);
    } catch (error) {
      const voicesDiffer = error.reason === "different_speakers";
      // The options are cleared by now, so no offer is made to send the audio without them.
      if (sitting !== this.#sitting) {
        throw new Error(voicesDiffer ? "The voices did not match, so nothing was changed." : error.message);
      }
      if (!voicesDiffer) throw error;
      // Only this notice holds the audio, so the offer goes when the notice does.
      this.result.tell("retry", "The voices differ", ...questions.vouchingOffer(name, () => this.#vouch(name, audio)));
    }
  }

  async #askAndSend(audio, { spoken = false, trusted = false, signal }) {
    const sitting = this.#sitting;
    const isLate = () => sitting !== this.#sitting;
    const { name, values } = this.#options;
    const options = { ...values, trusted, signal };
    // Whoever vouches has been asked about the name already.
    const others = trusted ? [] : await questions.lookAlikes(name, signal);
    if (others.length && (isLate() || !(await questions.confirmNewName(name, others)))) {
      const offer = questions.lookAlikeOffer(name, others, (other) => this.#addTo(other, audio));
      return this.result.tell("info", "A name like it is enrolled", ...offer);
    }
    if (options.replace) {
      const old = await questions.atStake(name, signal);
      // A name that was free may be taken by now, and is not overwritten unasked.
      options.replace = options.clear_terms = old !== null;
      if (options.replace && (isLate() || !(await questions.confirmReplacing(name, old, values)))) {
        return this.result.tell("retry", "Not replaced", paragraph("Nothing was changed for ", isolated(name), "."));
      }
    }
    const earlier = spoken && !values.replace ? await sitting.earlier(signal) : null;
    const { made, sent, before } = await this.#send(name, audio, options, earlier);
    if (spoken && !isLate()) await sitting.keep(sent, made);
    else sitting.end();
    if (!isLate()) this.#options.clear();
    this.#tellMade(made, before);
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
    if (await questions.confirmVouching(name)) this.input.send(audio, { trusted: true });
  }

  #addTo(name, audio) {
    this.#options.name = name;
    this.input.send(audio);
  }

  #tellMade(made, before) {
    this.#heldSeconds = made.speech_seconds;
    this.#idealSeconds = made.ideal_seconds;
    const added = made.added_seconds - before;
    const grown = added < made.speech_seconds ? "Added" : "Enrolled";
    const next = made.progress < 1 ? "It works already. Add more for fewer retries." : "That is plenty.";
    this.result.tell(
      "accept",
      made.replaced && !before ? "Replaced" : grown,
      paragraph(isolated(made.name), ` has ${seconds(made.speech_seconds)} of speech. ${next}`),
      detail(`${seconds(added)} just now · ${made.method}`),
      ...terms(made),
      ...closeMatch(made),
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
