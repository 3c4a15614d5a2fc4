// A name's events in the audit trail, with their true reasons.

import { call } from "../api.js";
import { badge, detail, isolated, paragraph, row } from "../markup.js";
import { PagedList } from "../paged-list.js";
import { VERDICTS, reasonText } from "../reasons.js";
import { moment } from "../wording.js";

const PAGE_SIZE = 20;

const ACTIONS = {
  verify: "Verification",
  attempt: "Attempt",
  prompt: "Digits asked for",
  answer: "Answer to digits",
  identify: "Identification",
  timeline: "Named in a timeline",
  enroll: "Enrolment",
  learn: "An attempt's speech added",
  lock: "Locked",
  unlock: "Unlock",
  delete: "Deleted",
  delete_take: "Take undone",
  expire: "Erased at its expiry",
  add_to_group: "Added to a group",
  remove_from_group: "Removed from a group",
};
const OUTCOMES = {
  ...VERDICTS,
  opened: "Opened",
  enrolled: "Enrolled",
  refused: "Refused",
  locked: "Refused while locked",
  not_locked: "There was no lock",
  too_many_prompts: "Asked too often",
  voice_changed: "The voice changed",
};
// A verdict is a tone itself.
const TONES = { enrolled: "accept", refused: "reject", locked: "reject" };
// The reason of these is a length, an id or a group's name, and not one of the service's words.
const SUBJECTS = { lock: "For ", delete_take: "Id ", add_to_group: "", remove_from_group: "" };

export class History {
  #list;

  constructor(block) {
    this.#list = new PagedList(block);
  }

  load(name) {
    const getPage = async (before) => {
      const { events } = await call("GET", "audit", { options: { name, before, limit: PAGE_SIZE + 1 } });
      return { events: events.slice(0, PAGE_SIZE), next: events.length > PAGE_SIZE && events[PAGE_SIZE - 1].id };
    };
    const none = row([detail("The audit trail has nothing under exactly this name.")]);
    this.#list.load(getPage, ({ events }) => (events.length ? events.map(eventRow) : [none]));
  }
}

function eventRow({ time, actor, action, outcome, reason }) {
  const heading = paragraph(ACTIONS[action] ?? action);
  if (outcome !== "done") heading.append(" ", badge(TONES[outcome] ?? outcome, OUTCOMES[outcome] ?? outcome));
  const why = action in SUBJECTS ? [SUBJECTS[action], isolated(reason)] : [reasonText(reason)];
  return row([heading, detail(...(reason ? [...why, " · "] : []), moment(time), " · by ", isolated(actor))]);
}
