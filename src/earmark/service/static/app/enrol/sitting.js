// The microphone recordings that a voiceprint was just made of.
// An addition must be accepted by the voiceprint, which a short first recording makes hard.
// Recordings that are sent together need only sound alike, so these are kept to be sent again.

import { findSpeaker } from "../api.js";

const MOST_FILES = 10; // that the service takes in a call
const IDLE_MS = 10 * 60 * 1000;

export class Sitting {
  #held = null;
  #timer;
  #deadline;

  /** `made` is the service's answer to a call with `audio`. */
  async keep(audio, made) {
    const held = (this.#held = { audio, seconds: made.added_seconds, left: null });
    this.#wait();
    const stored = await findSpeaker(made.name).catch(() => null);
    // Else the voiceprint holds other speech too, which sending these again would erase.
    const isFresh = stored && (made.replaced || stored.created === stored.updated);
    if (isFresh && stored.speech_seconds === made.speech_seconds) held.left = stored;
    else if (this.#held === held) this.end();
  }

  /** The `audio` and its `seconds`, if one more fits and the voiceprint is as it was left. */
  async earlier(signal) {
    const held = this.#held;
    if (!held?.left || held.audio.length >= MOST_FILES) return null;
    const { name, updated, speech_seconds } = held.left;
    const stored = await findSpeaker(name, signal).catch(() => null);
    const isUntouched = stored?.updated === updated && stored.speech_seconds === speech_seconds;
    return isUntouched && this.#held === held ? held : null;
  }

  /** Called as a recording starts. */
  prolong() {
    // The timer stands still while a computer sleeps.
    if (Date.now() > this.#deadline) this.end();
    else this.#wait();
  }

  end() {
    this.#held = null;
    clearTimeout(this.#timer);
  }

  #wait() {
    clearTimeout(this.#timer);
    this.#timer = setTimeout(() => this.end(), IDLE_MS);
    this.#deadline = Date.now() + IDLE_MS;
  }
}
