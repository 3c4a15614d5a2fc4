// <earmark-recorder>, for any page. docs/login.md gives its attributes, properties and events.

import { Attempt } from "./attempt.js";
import { IDEAL_ENROLMENT_SECONDS, afterSpeech, endingOf } from "./endings.js";
import { Problem } from "./http.js";
import { openMicrophone } from "./microphone.js";
import { RecorderView } from "./recorder-view.js";
import * as words from "./recorder-words.js";

const HINT_SECONDS = 3;

// `getAttempt`, `takeRecording` and `isDone` are the host's to set. They are not declared, since
// a field would overwrite what the host had set before this module loaded.
export class EarmarkRecorder extends HTMLElement {
  static observedAttributes = ["attempt", "token", "label", "prompted", "disabled"];

  #view = new RecorderView(this, {
    onRecord: () => (this.state === "recording" ? this.stop() : this.start()),
    onFinish: () => this.finish(),
    onCancel: () => this.cancel(),
  });
  #state = "idle";
  #attempt = null;
  #microphone = null;
  #cancelled = false;
  #finishing = false;

  constructor() {
    super();
    this.addEventListener("keydown", (event) => event.key === "Escape" && this.cancel());
  }

  connectedCallback() {
    this.setAttribute("state", this.#state);
    this.#render();
  }

  disconnectedCallback() {
    this.cancel();
  }

  attributeChangedCallback(name, before, now) {
    if (["attempt", "token"].includes(name) && before !== now) this.reset();
    else this.#render();
  }

  /** "idle", "opening", "recording" or "sending". */
  get state() {
    return this.#state;
  }

  /** Open the microphone and record, as the button does. */
  start() {
    if (this.#state !== "idle" || this.hasAttribute("disabled") || !this.#emit("start")) return;
    this.#run("opening", async () => {
      this.#microphone = await openMicrophone();
      if (this.#cancelled) return;
      await (this.takeRecording ? this.#handOver() : this.#converse());
    });
  }

  /** End the recording, and send it. */
  stop() {
    this.#microphone?.stop();
  }

  /** End the attempt with what it has heard. */
  finish() {
    if (!this.#attempt) return;
    if (this.#state === "idle") this.#run("sending", () => this.#attempt.finish());
    this.#finishing = true;
    this.stop();
  }

  /** Drop the recording, and let go of the microphone. The attempt can be taken up again. */
  cancel() {
    this.#cancelled = true;
    this.#microphone?.close();
  }

  /** Cancel, and forget the attempt too. */
  reset() {
    this.cancel();
    this.#attempt = null;
    this.#view.say("");
    this.#render();
  }

  async #run(state, work) {
    this.#cancelled = this.#finishing = false;
    this.#view.say("");
    this.#enter(state);
    let error;
    try {
      await work();
    } catch (thrown) {
      error = thrown;
    }
    this.#microphone?.close();
    this.#microphone = null;
    const ended = this.#attempt?.isOver && { id: this.#attempt.id, ...this.#attempt.progress };
    if (ended || error?.code === "attempt_expired") this.#attempt = null;
    if (this.#cancelled) this.#view.say("");
    this.#enter("idle");
    if (ended) this.#report("end", ended, words.ending(ended));
    else if (error) this.#report("error", error, words.failure(error));
  }

  async #handOver() {
    const { recording } = await this.#record((heard) => (this.isDone ?? afterSpeech)(heard));
    this.#microphone.close();
    if (this.#cancelled) return;
    this.#enter("sending");
    await this.takeRecording(recording);
  }

  async #converse() {
    const attempt = await this.#openAttempt();
    if (this.#cancelled) return;
    this.#attempt = attempt;
    while (!attempt.isOver && !this.#cancelled) {
      if (this.#finishing) {
        this.#microphone.close();
        this.#enter("sending");
        return attempt.finish();
      }
      const { recording, speech } = await this.#record(endingOf(attempt.progress));
      // Half of the digits would count as wrong ones.
      if (this.#cancelled || (this.#finishing && (attempt.progress.digits || speech < 1))) continue;
      this.#enter("sending");
      await attempt.hear(recording);
      if (attempt.isOver || attempt !== this.#attempt) return;
      this.#view.say(words.nextStep(attempt.progress));
      this.#emit("progress", attempt.progress);
      // Nobody may be there, and going on would use the attempt up.
      if (attempt.progress.reason === "no_speech" && !this.#finishing) return;
    }
  }

  /** The attempt in hand if it is still of use, and otherwise the host's next. */
  async #openAttempt() {
    const held = this.#attempt;
    try {
      await held?.refresh();
      if (held && (held.isOver || !held.hasStaleDigits || !this.getAttempt)) return held;
    } catch (error) {
      if (error.code !== "attempt_expired" || !this.getAttempt) throw error;
    }
    this.#attempt = null;
    const given = this.getAttempt
      ? await this.getAttempt()
      : { id: this.getAttribute("attempt"), token: this.getAttribute("token") };
    if (!given?.id || !given.token) {
      throw new Problem({ code: "no_attempt", detail: "The page gave the recorder no attempt." });
    }
    const attempt = new Attempt(given);
    await attempt.refresh();
    return attempt;
  }

  async #record(isDone) {
    let speech = 0;
    let isHinting = false;
    this.#enter("recording");
    const recording = await this.#microphone.record((heard) => {
      ({ speech } = heard);
      const isQuiet = !speech && heard.elapsed > HINT_SECONDS;
      if (isQuiet !== isHinting) this.#view.say(isQuiet ? words.NOTHING_YET : "");
      isHinting = isQuiet;
      this.#view.showLevel(heard);
      this.#showProgress(speech);
      if (isDone(heard)) this.stop();
    }).finally(() => this.#view.say(""));
    return { recording, speech };
  }

  #enter(state) {
    this.#state = state;
    this.setAttribute("state", state);
    if (state === "idle") this.#view.showLevel({ levels: [], elapsed: 0 });
    this.#render();
    this.#emit("state", { state });
  }

  #render() {
    const state = this.#state;
    const progress = this.#attempt?.progress;
    this.#view.showControls({
      state,
      label: this.getAttribute("label") ?? "Record",
      disabled: this.hasAttribute("disabled"),
      mayCancel: state === "recording" || (state === "sending" && Boolean(progress)),
      mayFinish: progress?.speech_seconds > 0,
    });
    this.#view.showDigits(progress?.digits ?? "", this.hasAttribute("prompted"));
    // While a recording is checked, the bar keeps the estimate that includes it.
    if (state !== "sending") this.#showProgress();
  }

  #showProgress(liveSeconds = 0) {
    const { progress, purpose } = this.#attempt?.progress ?? {};
    const share = purpose === "enroll" ? progress + liveSeconds / IDEAL_ENROLMENT_SECONDS : progress;
    this.#view.showProgress(share, purpose);
  }

  /** A host that tells the speaker itself cancels the event. */
  #report(name, detail, text) {
    this.#view.say("");
    if (this.#emit(name, detail)) this.#view.say(text);
  }

  #emit(name, detail) {
    const options = { detail, bubbles: true, composed: true, cancelable: true };
    return this.dispatchEvent(new CustomEvent(`earmark-${name}`, options));
  }
}

if (!customElements.get("earmark-recorder")) customElements.define("earmark-recorder", EarmarkRecorder);
