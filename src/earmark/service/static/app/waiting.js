// The bar that offers to cancel calls that take long.

import { button, paragraph } from "./markup.js";

const PATIENCE_MS = 4000;

const bar = document.getElementById("waiting");
const overdue = new Set();

function cancelOverdue() {
  for (const controller of overdue) controller.abort();
}

/** Run `send(signal)`. */
export async function withWayOut(send) {
  const controller = new AbortController();
  const timer = setTimeout(() => {
    if (!overdue.size) bar.append(paragraph("The service is slow to answer."), button("Stop waiting", cancelOverdue));
    overdue.add(controller);
  }, PATIENCE_MS);
  try {
    return await send(controller.signal);
  } finally {
    clearTimeout(timer);
    overdue.delete(controller);
    if (!overdue.size) bar.replaceChildren();
  }
}

addEventListener("keydown", (event) => event.key === "Escape" && cancelOverdue());
