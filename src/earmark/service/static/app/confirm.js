// Asking before a step that cannot be undone.

import { element } from "../dom.js";

/** Whether `risky` was chosen. `safe` has the focus; Escape and leaving the page choose it too. */
export async function confirmed({ title, lines, safe, risky }) {
  const dialog = document.getElementById("confirm").content.firstElementChild.cloneNode(true);
  const decline = () => dialog.close();
  const agree = () => dialog.close("agreed");
  dialog.querySelector("h2").append(...title);
  dialog.querySelector(".lines").append(...lines);
  dialog.querySelector(".actions").append(
    element("button", { autofocus: true, onclick: decline }, safe),
    element("button", { className: "danger", onclick: agree }, risky),
  );
  document.querySelector("main").append(dialog);
  dialog.showModal();
  addEventListener("hashchange", decline);
  await new Promise((closed) => dialog.addEventListener("close", closed));
  removeEventListener("hashchange", decline);
  dialog.remove();
  return dialog.returnValue === "agreed";
}
