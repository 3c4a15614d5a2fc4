// Signing in with a key.

import { call } from "./api.js";
import { paragraph } from "./markup.js";
import { Page } from "./page.js";
import { session } from "./session.js";

const REFUSALS = {
  invalid: ["That key is not valid", "Check that all of it was copied. It may also have been revoked."],
  revoked: ["You were signed out", "The key that this tab used has been revoked. Sign in with another."],
  enroll: [
    "That key is for applications",
    "It lets an application enrol its users, and opens nothing on this page. " +
      "Sign in with a prompt, verify or admin key.",
  ],
};

export class SignInPage extends Page {
  #route;

  /** `route` shows the page that the address and the session call for. */
  constructor(route) {
    super("sign-in");
    this.#route = route;
    this.onSubmit(() => {
      const typed = this.fields.key.value.trim();
      this.form.reset();
      this.result.attempt(() => this.#signIn(typed, "invalid"));
    });
  }

  /** Go on with the key that the tab held before it loaded, if any. */
  resume() {
    const { secret } = session;
    if (secret) return this.result.attempt(() => this.#signIn(secret, "revoked"));
    this.#route();
    if (session.takeRevocation()) this.#refuse("revoked");
  }

  async #signIn(secret, ifUnknown) {
    if (/[^ -~]/.test(secret)) throw new Error("A key has no such characters. Copy it again.");
    session.remember(secret);
    let key;
    try {
      key = await call("GET", "key");
    } catch (error) {
      if (error.code === "unauthorized") return this.#refuse(ifUnknown);
      this.#route();
      throw error;
    }
    if (key.scope === "enroll") return this.#refuse("enroll");
    if (key.scope === "admin" && !location.hash && (await isStoreEmpty())) history.replaceState(null, "", "#enrol");
    session.key = key;
    this.#route();
  }

  #refuse(why) {
    const [title, words] = REFUSALS[why];
    session.forget();
    this.#route();
    this.result.tell("error", title, paragraph(words));
  }
}

/** This only picks the first page, so a fault counts as a no. */
const isStoreEmpty = () =>
  call("GET", "speakers", { options: { limit: 1 } }).then(({ speakers }) => !speakers.length, () => false);
