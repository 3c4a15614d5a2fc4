// The keys: make, list and revoke.

import { element } from "../dom.js";
import { call, segment } from "./api.js";
import { confirmed } from "./confirm.js";
import { badge, button, detail, isolated, paragraph, row, rowButton, strong } from "./markup.js";
import { Notices } from "./notices.js";
import { Page } from "./page.js";
import { session } from "./session.js";
import { day } from "./wording.js";

export class KeysPage extends Page {
  #loading = new Notices(this.find(".loading"), { scrolls: false });
  #grants = this.find(".grants");

  constructor() {
    super("keys");
    this.form.addEventListener("change", () => this.#showGrants());
    this.onSubmit(() => this.form.inert || this.result.attempt(() => this.#make()));
  }

  enter() {
    this.#showGrants();
    this.#load();
  }

  #load() {
    const get = () => Promise.all([call("GET", "keys"), call("GET", "groups")]);
    this.#loading.load(get, ([{ keys }, { groups }]) => {
      const newestFirst = keys.toReversed();
      const ordered = [...newestFirst.filter((key) => !key.revoked), ...newestFirst.filter((key) => key.revoked)];
      this.find(".keys").replaceChildren(...ordered.map(keyRow));
      this.find(".group-choices").replaceChildren(...Object.keys(groups).map(groupChoice));
    });
  }

  /** A disabled field is left out of the form's data. */
  #showGrants() {
    this.#grants.hidden = this.#grants.disabled = this.fields.scope.value !== "verify";
  }

  async #make() {
    const data = new FormData(this.form);
    const options = { ...Object.fromEntries(data), group: data.getAll("group") };
    // A second press would be refused, and that notice would replace the only sight of the key.
    this.form.inert = true;
    const made = await call("POST", "keys", { options }).finally(() => {
      this.form.inert = false;
      this.fields.name.focus();
    });
    this.form.reset();
    this.#showGrants();
    this.result.tell("accept", "Key made", ...shownOnce(made));
    this.result.focus();
    this.#load();
  }
}

const groupChoice = (group) =>
  element(
    "label",
    { className: "check" },
    element("input", { type: "checkbox", name: "group", value: group }),
    element("span", {}, "Search only in the group ", isolated(group)),
  );

function shownOnce({ name, key }) {
  const secret = element("code", { className: "secret" }, key);
  const copy = button("Copy", async () => {
    getSelection().selectAllChildren(secret);
    try {
      await navigator.clipboard.writeText(key);
      copy.textContent = "Copied";
    } catch {
      copy.textContent = "Selected: copy it by hand"; // the clipboard needs HTTPS or localhost
    }
  });
  return [paragraph("Copy the key for ", isolated(name), " now. It cannot be shown again."), paragraph(secret), copy];
}

function keyRow({ name, scope, created, revoked, groups = [], likeliest }) {
  const isInUse = name === session.key.name;
  const heading = paragraph(strong(isolated(name)), " ", badge("", scope));
  const facts = [`Made ${day(created)}`];
  if (groups.length) facts.push(" · searches ", ...groups.flatMap((group) => [", ", isolated(group)]).slice(1));
  if (likeliest) facts.push(" · is told the likeliest name");
  const about = [heading, detail(...facts)];
  const markRevoked = (time) => heading.append(" ", badge("reject", `revoked ${day(time)}`));
  if (revoked) {
    markRevoked(revoked);
    return row(about);
  }
  if (isInUse) heading.append(" ", badge("accept", "in use here"));

  const notices = new Notices();
  const revoke = async () => {
    await call("DELETE", `keys/${segment(name)}`);
    if (isInUse) return session.end({ revoked: true });
    markRevoked(Date.now());
    notices.tell("accept", "Revoked", paragraph("The key ", isolated(name), " no longer works."));
    notices.focus();
    action.remove();
  };
  const ask = async () => (await confirmRevoking(name, isInUse)) && notices.attempt(revoke);
  const action = rowButton("Revoke", name, ask, "danger");
  const item = row(about, action);
  item.append(notices.area);
  return item;
}

function confirmRevoking(name, isInUse) {
  const own = "This tab uses it, so you will be signed out. Have another admin key at hand.";
  return confirmed({
    title: ["Revoke ", isolated(name), "?"],
    lines: [paragraph("Whatever uses this key stops working at once."), ...(isInUse ? [paragraph(strong(own))] : [])],
    safe: "Keep",
    risky: "Revoke for good",
  });
}
