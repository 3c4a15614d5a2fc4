// <earmark-recorder>, for any page. docs/login.md gives its attributes, properties and events.

import { Attempt } from "./attempt.js";
import { IDEAL_ENROLMENT_SECONDS, afterSpeech, endingOf } from "./endings.js";
import { Problem, unlessCancelled } from "./http.js";
import { openMicrophone } from "./microphone.js";
import { RecorderView } from "./recorder-view.js";
import * as words from "./recorder-words.js";

const HINT_SECONDS = 3;
const DOUBLE_PRESS_MS = 700;

// `getAttempt`, `takeRecording` and `isDone` are the host's to set. They are not declared, since
// a field would overwrite what the host had set before this module loaded.
export class EarmarkRecorder extends HTMLElement {
  static observedAttributes = ["attempt", "token", "label", "prompted", "disabled"];

  #view = new RecorderView(this, {
    onRecord: () => this.toggle(),
    onResend: () => this.sendAgain(),
    onFinish: () => this.finish(),
    onCancel: () => this.cancel(),
  });
  #state = "idle";
  #attempt = null;
  #microphone = null;
  #requests = new AbortController();
  // While a recording has had no answer, this sends it again.
  #resend = null;
  #startedAt = 0;
  #released = false;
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

  /** Open the microphone and record. */
  start() {
    if (this.#state !== "idle" || this.hasAttribute("disabled") || !this.#emit("start")) return;
    this.#startedAt = performance.now();
    this.#run("opening", async (signal) => {
      this.#microphone = await openMicrophone();
      if (this.#released) return;
      await (this.takeRecording ? this.#handOver(signal) : this.#converse(signal));
    });
  }

  /** Start or stop, as the button does. A press that follows the start at once is a slip. */
  toggle() {
    if (this.#state !== "recording") this.start();
    else if (performance.now() - this.#startedAt > DOUBLE_PRESS_MS) this.stop();
  }

  /** End the recording, and send it. */
  stop() {
    this.#microphone?.stop();
  }

  /** Send the last recording again, if it had no answer. */
  sendAgain() {
    const resend = this.#resend;
    if (resend && this.#state === "idle") this.#run("sending", (signal) => this.#send(signal, resend));
  }

  /** End the attempt with what it has heard. */
  finish() {
    if (!this.#attempt) return;
    if (this.#state === "idle") this.#run("sending", (signal) => this.#attempt.finish(signal));
    this.#finishing = true;
    this.stop();
  }

  /** Let go of the microphone. A recording under way is dropped, but one being checked gets its answer. */
  release() {
    this.#released = true;
    this.#microphone?.close();
  }

  /** Release, and wait for no answer. The attempt can be taken up again. */
  cancel() {
    this.release();
    this.#requests.abort();
  }

  /** Cancel, and forget the attempt and any unsent recording too. */
  reset() {
    this.cancel();
    this.#attempt = this.#resend = null;
    this.#view.say();
    this.#render();
  }

  async #run(state, work) {
    this.#released = this.#finishing = false;
    this.#resend = null;
    const { signal } = (this.#requests = new AbortController());
    this.#view.say();
    this.#enter(state);
    let error;
    try {
      await work(signal);
    } catch (thrown) {
      error = thrown;
    }
    this.#microphone?.close();
    this.#microphone = null;
    const ended = this.#attempt?.isOver && { id: this.#attempt.id, ...this.#attempt.progress };
    if (ended || error?.code === "attempt_expired") this.#attempt = null;
    if (ended || !error?.isTransient) this.#resend = null;
    if (signal.aborted) this.#view.say();
    this.#enter("idle");
    if (ended) this.#report("end", ended, words.ending(ended));
    else if (error && (this.#resend || !signal.aborted)) this.#report("error", error, words.failure(error));
  }

  async #handOver(signal) {
    const { recording } = await this.#record((heard) => (this.isDone ?? afterSpeech)(heard));
    this.#microphone.close();
    if (this.#released) return;
    await this.#send(signal, (signal) => unlessCancelled(this.takeRecording(recording, { signal }), signal));
  }

  async #converse(signal) {
    const attempt = await this.#openAttempt(signal);
    if (this.#released) return;
    this.#attempt = attempt;
    while (!attempt.isOver && !this.#released) {
      if (this.#finishing) {
        this.#microphone.close();
        this.#enter("sending");
        return attempt.finish(signal);
      }
      const { recording, speech } = await this.#record(endingOf(attempt.progress));
      // Half of the digits would count as wrong ones.
      if (this.#released || (this.#finishing && (attempt.progress.digits || speech < 1))) continue;
      await this.#send(
        signal,
        (signal) => attempt.hear(recording, signal),
        (signal) => attempt.hearAgain(recording, signal),
      );
      // Nobody may be there, and going on would use the attempt up.
      if (attempt.progress.reason === "no_speech" && !this.#finishing) return;
    }
  }

  /** If `send` gets no answer, `resend` is left for the speaker to choose. */
  async #send(signal, send, resend = send) {
    this.#resend = resend;
    this.#enter("sending");
    await send(signal);
    this.#resend = null;
    if (!this.#attempt || this.#attempt.isOver) return;
    this.#view.say(words.nextStep(this.#attempt.progress));
    this.#emit("progress", this.#attempt.progress);
  }

  /** The attempt in hand if it is still of use, and otherwise the host's next. */
  async #openAttempt(signal) {
    const held = this.#attempt;
    try {
      await held?.refresh(signal);
      if (held && (held.isOver || !held.hasStaleDigits || !this.getAttempt)) return held;
    } catch (error) {
      if (error.code !== "attempt_expired" || !this.getAttempt) throw error;
    }
    this.#attempt = null;
    const given = this.getAttempt
      ? await unlessCancelled(this.getAttempt({ signal }), signal)
      : { id: this.getAttribute("attempt"), token: this.getAttribute("token") };
    if (!given?.id || !given.token) {
      throw new Problem({ code: "no_attempt", detail: "The page gave the recorder no attempt." });
    }
    const attempt = new Attempt(given);
    await attempt.refresh(signal);
    return attempt;
  }

  async #record(isDone) {
    let speech = 0;
    let isHinting = false;
    this.#enter("recording");
    const recording = await this.#microphone.record((heard) => {
      ({ speech } = heard);
      const isQuiet = !speech && heard.elapsed > HINT_SECONDS;
      if (isQuiet !== isHinting) this.#view.say(...(isQuiet ? [words.NOTHING_YET] : []));
      isHinting = isQuiet;
      this.#view.showLevel(heard);
      this.#showProgress(speech);
      if (isDone(heard)) this.stop();
    }).finally(() => this.#view.say());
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
      mayResend: state === "idle" && Boolean(this.#resend),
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
  #report(name, detail, parts) {
    this.#view.say();
    if (this.#emit(name, detail)) this.#view.say(...parts);
  }

  #emit(name, detail) {
    const options = { detail, bubbles: true, composed: true, cancelable: true };
    return this.dispatchEvent(new CustomEvent(`earmark-${name}`, options));
  }
}

if (!customElements.get("earmark-recorder")) customElements.define("earmark-recorder", EarmarkRecorder);
