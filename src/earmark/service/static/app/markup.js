// The small elements that every page is made of. Nothing here parses text as markup.

import { element } from "../dom.js";

/** A name, whose writing direction must not reorder the sentence around it. */
export const isolated = (name) => element("bdi", {}, name);
export const paragraph = (...children) => element("p", {}, ...children);
export const detail = (...children) => element("p", { className: "detail" }, ...children);
export const strong = (...children) => element("strong", {}, ...children);
export const badge = (tone, ...children) => element("span", { className: `badge ${tone}` }, ...children);

export const button = (label, onclick, properties) =>
  element("button", { type: "button", onclick, ...properties }, label);

/** A row's button, whose label alone would not tell a screen reader which row it acts on. */
export const rowButton = (label, subject, onclick, tone = "") =>
  button(label, onclick, { className: `quiet ${tone}`, ariaLabel: `${label} ${subject}` });

export const speakerLink = (name, label = isolated(name)) =>
  element("a", { href: `#speaker/${encodeURIComponent(name)}` }, label);

/** An item of a `.rows` list. */
export const row = (about, ...actions) =>
  element(
    "li",
    {},
    element("div", { className: "about" }, ...about),
    element("div", { className: "actions" }, ...actions),
  );

/** An entry of a description list. */
export const fact = (term, ...description) =>
  element("div", {}, element("dt", {}, term), element("dd", {}, ...description));

/** `rows` are lists of cells, of which the first heads its row. */
export function table(headings, rows) {
  const line = (cells) => element("tr", {}, ...cells);
  const cell = (content, column) => (column ? element("td", {}, content) : element("th", { scope: "row" }, content));
  return element(
    "table",
    {},
    element("thead", {}, line(headings.map((heading) => element("th", { scope: "col" }, heading)))),
    element("tbody", {}, ...rows.map((cells) => line(cells.map(cell)))),
  );
}
