// Which page is shown.

import { call } from "./api.js";
import { EnrolPage } from "./enrol/enrol-page.js";
import { IdentifyPage } from "./identify-page.js";
import { KeysPage } from "./keys-page.js";
import { OverviewPage } from "./overview/overview-page.js";
import { session } from "./session.js";
import { SignInPage } from "./sign-in-page.js";
import { ListPage } from "./speakers/list-page.js";
import { SpeakerPage } from "./speakers/speaker-page.js";
import { TimelinePage } from "./timeline/timeline-page.js";
import { VerifyPage } from "./verify-page.js";

const signIn = new SignInPage(route);
const pages = {
  verify: new VerifyPage(),
  identify: new IdentifyPage(),
  enrol: new EnrolPage(),
  timeline: new TimelinePage(),
  speakers: new ListPage(),
  speaker: new SpeakerPage(),
  keys: new KeysPage(),
  overview: new OverviewPage(),
};
// The service enforces these. Here they only keep a key from seeing what it cannot do.
const PAGES_OF_SCOPE = {
  prompt: ["verify"],
  verify: ["verify", "identify"],
  admin: Object.keys(pages),
};

const nav = document.querySelector("nav");
const signOut = document.getElementById("sign-out");
const tabOf = (page) => nav.querySelector(`[href="#${page.tab}"]`);
let shown = null;

/** The page's name and its subject, as in `#speaker/ana`. */
function address() {
  const [name, subject = ""] = location.hash.slice(1).split("/");
  try {
    return [name, decodeURIComponent(subject)];
  } catch {
    return [name, subject];
  }
}

function route() {
  const allowed = PAGES_OF_SCOPE[session.key?.scope] ?? [];
  const [name, subject] = address();
  const previous = shown;
  shown = pages[allowed.includes(name) ? name : allowed[0]] ?? signIn;
  previous?.leave();
  for (const page of [signIn, ...Object.values(pages)]) page.section.hidden = page !== shown;
  for (const link of nav.children) {
    link.hidden = !allowed.includes(link.hash.slice(1));
    link.ariaCurrent = link === tabOf(shown) ? "page" : null;
  }
  tabOf(shown)?.removeAttribute("aria-description");
  nav.hidden = allowed.length < 2;
  signOut.hidden = !session.key;
  document.title = `${shown.title} · Earmark`;
  shown.enter(subject, previous);
  shown.focus();
}

for (const page of Object.values(pages)) {
  page.result.addEventListener("told", () => {
    if (page.tab !== shown.tab) tabOf(page).setAttribute("aria-description", "An outcome is waiting");
  });
}
signOut.addEventListener("click", () => session.end());
addEventListener("hashchange", () => {
  route();
  // A revoked key is noticed even on a page that loads nothing. Other faults can wait for a real call.
  if (session.key) call("GET", "key").catch(() => {});
});

signIn.resume();
