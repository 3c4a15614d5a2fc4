// Signing in, and which page is shown.

import { call, key } from "./api.js";
import { EnrolPage } from "./enrol.js";
import { Page, paragraph } from "./page.js";
import { SpeakersPage } from "./speakers.js";
import { IdentifyPage, VerifyPage } from "./verdicts.js";

const signIn = new Page("sign-in");
const pages = {
  verify: new VerifyPage(),
  identify: new IdentifyPage(),
  enrol: new EnrolPage(),
  speakers: new SpeakersPage(),
};
// The service enforces these. Here they only keep a key from seeing what it cannot do.
const PAGES_OF_SCOPE = {
  prompt: ["verify"],
  verify: ["verify", "identify"],
  admin: Object.keys(pages),
};

const nav = document.querySelector("nav");
const signOut = document.getElementById("sign-out");
let scope = null;

function route() {
  const allowed = PAGES_OF_SCOPE[scope] ?? [];
  const name = allowed.find((each) => location.hash === `#${each}`) ?? allowed[0];
  const shown = pages[name] ?? signIn;
  for (const page of [signIn, ...Object.values(pages)]) {
    page.leave();
    page.section.hidden = page !== shown;
  }
  for (const link of nav.children) {
    link.hidden = !allowed.includes(link.hash.slice(1));
    link.ariaCurrent = link.hash === `#${name}` ? "page" : null;
  }
  nav.hidden = allowed.length < 2;
  signOut.hidden = !scope;
  document.title = `${shown.find("h1").textContent} · Earmark`;
  shown.enter(scope);
  shown.find("input:not([hidden]), earmark-recorder, button").focus();
}

async function checkKey() {
  try {
    const found = await call("GET", "key");
    if (found.scope in PAGES_OF_SCOPE) scope = found.scope;
  } catch (error) {
    if (error.code === "unauthorized") key.forget();
    throw error;
  } finally {
    route();
  }
  if (!scope) {
    key.forget();
    const why = "It lets an application enrol its users, and opens nothing on this page. ";
    const next = "Sign in with a prompt, verify or admin key.";
    return signIn.tell("error", "That key is for applications", paragraph(why, next));
  }
  if (scope !== "admin" || location.hash) return;
  const { speakers } = await call("GET", "speakers", { options: { limit: 1 } });
  if (!speakers.length) location.replace("#enrol");
}

signIn.onSubmit(() => {
  const typed = signIn.fields.key.value.trim();
  signIn.form.reset();
  if (/[^ -~]/.test(typed)) throw new Error("A key has no such characters. Copy it again.");
  key.set(typed);
  return checkKey();
});
signOut.addEventListener("click", () => {
  key.forget();
  location.reload(); // leaves no names in the document for the next person
});
addEventListener("hashchange", route);

if (key.get()) signIn.attempt(checkKey);
else route();
