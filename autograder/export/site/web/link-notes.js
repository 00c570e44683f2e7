// What the page says of a stage on the class link: its closing time, the student's receipt, and their feedback.
import { element } from "./elements.js";

// From this long before a closing, the bar counts the minutes down.
const COUNTDOWN_MS = 2 * 3600 * 1000;
// How long the bar shows news that asks nothing of the student.
export const NEWS_SHOWN_MS = 60_000;
export const LAST_MINUTES_MS = 5 * 60 * 1000;

/** A time of the server's, in seconds, as people say it. It has its day unless that is today. */
function timeOf({ course, link }, seconds) {
  const date = new Date(seconds * 1000);
  const isToday = date.toDateString() === new Date(link.server.now()).toDateString();
  const day = isToday ? {} : { weekday: "long", day: "numeric", month: "long" };
  return date.toLocaleString(course.language, { ...day, hour: "2-digit", minute: "2-digit" });
}

/** How many milliseconds are left before a stage closes: Infinity if no closing is set. */
export const timeLeft = ({ link }, { closes_at }) => (closes_at === null ? Infinity : closes_at * 1000 - link.server.now());

/** When an open stage closes, or "" if no closing is set. */
export function closingText(site, stage, { countsDown }) {
  const left = timeLeft(site, stage);
  if (left === Infinity || !stage.is_open) return "";
  if (left <= 0) return site.say("site.link.time-is-up");
  const values = { time: timeOf(site, stage.closes_at), minutes: Math.ceil(left / 60_000) };
  return site.say(countsDown && left < COUNTDOWN_MS ? "site.link.minutes-left" : "site.link.closes", values);
}

/** The receipt for a stage's last hand-in, or "" if there is none. */
export function receiptText(site, { hand_in, is_open }, isChanged) {
  if (!hand_in) return "";
  const values = { time: timeOf(site, hand_in.time), receipt: hand_in.receipt };
  const receipt = site.say(hand_in.manner === "by-student" ? "site.link.handed-in" : "site.link.collected", values);
  return isChanged && is_open ? `${receipt} ${site.say("site.link.changed-since")}` : receipt;
}

/** The links to a stage's feedback and to its model answers. */
export function releasedLinks({ say, root }, stageId) {
  const pageLink = (kind, label) => element("a", { href: new URL(`link/${kind}/${encodeURIComponent(stageId)}`, root), target: "_blank" }, label);
  return element("p", { className: "site-links" }, pageLink("feedback", say("site.link.feedback")), pageLink("answers", say("site.link.answers")));
}

/** The lines that a stage's card has on the home page, or null. */
export function stageNote(site, stageId, stage, isChanged) {
  const texts = [closingText(site, stage, { countsDown: false }), receiptText(site, stage, isChanged)].filter(Boolean);
  const lines = [...texts.map((text) => element("p", { className: "site-facts" }, text)), stage.is_released && releasedLinks(site, stageId)];
  return lines.some(Boolean) ? element("div", { className: "site-link-note" }, ...lines) : null;
}
