// Remembers that a stage's feedback was downloaded. A download is no decision of the record, so the browser keeps it.

import { scope } from "./address.js";
import { setup } from "./setup.js";

const keyOf = (where) => `desk-returned/${JSON.stringify([setup.base, where.class, where.stage])}`;

/** A function that notes the feedback of the stage on show as taken, even if the teacher has moved on by then. */
export function feedbackNoter() {
  const key = keyOf(scope());
  return () => localStorage.setItem(key, "yes");
}

export const wasFeedbackTaken = (where) => localStorage.getItem(keyOf(where)) !== null;
