// An attempt, as its token sees it.

import { Problem, request } from "./http.js";

// Digits last 60 s, and an answer may take 25.
const FRESH_DIGITS_MS = 30_000;

export class Attempt {
  /** The service's last answer. */
  progress = null;
  #token;
  #digitsSeen;

  constructor({ id, token }) {
    this.id = id;
    this.#token = token;
  }

  get isOver() {
    return this.progress !== null && this.progress.verdict !== "retry";
  }

  get hasStaleDigits() {
    return Boolean(this.progress?.digits) && Date.now() - this.#digitsSeen > FRESH_DIGITS_MS;
  }

  refresh(signal) {
    return this.#call("GET", "progress", signal);
  }

  hear(recording, signal) {
    return this.#call("POST", "audio", signal, recording);
  }

  /** Only the answer may have been lost, and a recording that is heard twice counts as a replay. */
  async hearAgain(recording, signal) {
    const before = this.progress;
    await this.refresh(signal);
    const hasArrived = ["verdict", "digits", "progress"].some((field) => this.progress[field] !== before[field]);
    if (!hasArrived) await this.hear(recording, signal);
  }

  finish(signal) {
    return this.#call("POST", "finish", signal);
  }

  async #call(method, action, signal, body) {
    const path = `attempts/${encodeURIComponent(this.id)}/${action}`;
    try {
      const progress = await request(method, path, this.#token, { body, signal });
      if (body || progress.digits !== this.progress?.digits) this.#digitsSeen = Date.now();
      this.progress = progress;
    } catch (error) {
      if (error.code === "attempt_over" && method === "POST") return this.refresh(signal);
      if (error.code !== "unauthorized") throw error;
      throw new Problem({ code: "attempt_expired", detail: "The time ran out. Start again." });
    }
  }
}
