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

  refresh() {
    return this.#call("GET", "progress");
  }

  hear(recording) {
    return this.#call("POST", "audio", recording);
  }

  finish() {
    return this.#call("POST", "finish");
  }

  async #call(method, action, body) {
    const path = `attempts/${encodeURIComponent(this.id)}/${action}`;
    try {
      const progress = await request(method, path, this.#token, body);
      if (body || progress.digits !== this.progress?.digits) this.#digitsSeen = Date.now();
      this.progress = progress;
    } catch (error) {
      if (error.code === "attempt_over" && method === "POST") return this.refresh();
      if (error.code !== "unauthorized") throw error;
      throw new Problem({ code: "attempt_expired", detail: "The time ran out. Start again." });
    }
  }
}
