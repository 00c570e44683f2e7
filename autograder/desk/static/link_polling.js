// Keeps a screen of the class link up to date, by asking the desk again every second.

import { fill, h } from "./elements.js";
import { get } from "./server.js";
import { clearWarning, warn } from "./warnings.js";

const POLL_MS = 1000;

/**
 * Read a view until `signal` is aborted, and as long as it `isWorthFollowing`.
 * The result has the latest `data`, `refresh()` to read it at once, and
 * `part(tag, pick, draw)`: an element that shows `draw(pick(data))`, and is drawn again only when that pick changes.
 */
export async function following(view, signal, isWorthFollowing = () => true) {
  const redraws = [];
  let lastAsked = 0;
  const follow = { data: await get(view), redraw: () => redraws.forEach((redraw) => redraw()) };
  follow.refresh = async () => {
    const turn = ++lastAsked;
    const data = await get(view);
    // A slow answer must not take the place of a later one, nor of another screen.
    if (turn !== lastAsked || signal.aborted) return;
    follow.data = data;
    follow.redraw();
  };
  follow.part = (tag, pick, draw, properties = {}) => {
    const holder = h(tag, properties);
    let drawn;
    const redraw = () => {
      const picked = pick(follow.data);
      // A button that is replaced between its press and its release gets no click.
      if (JSON.stringify(picked) === drawn || holder.matches(":active")) return;
      drawn = JSON.stringify(picked);
      keepingFocus(holder, () => fill(holder, draw(picked)));
    };
    redraws.push(redraw);
    redraw();
    return holder;
  };
  async function poll() {
    if (signal.aborted || !isWorthFollowing(follow.data)) return clearWarning("polling");
    await follow.refresh().then(() => clearWarning("polling"), (error) => signal.aborted || warn("polling", error.message));
    setTimeout(poll, POLL_MS);
  }
  setTimeout(poll, POLL_MS);
  return follow;
}

const roleOf = (control) => control.dataset.role ?? control.textContent;

/** Redraw an element. If it holds the focus, that goes to the new control that does the same in the same row. */
function keepingFocus(holder, redraw) {
  const focused = document.activeElement;
  const rowId = holder.contains(focused) && focused.parentElement.closest("[id]")?.id;
  redraw();
  const controls = (rowId && document.getElementById(rowId)?.querySelectorAll("a, button")) || [];
  [...controls].find((control) => roleOf(control) === roleOf(focused))?.focus({ preventScroll: true });
}

/** A time in seconds since 1970, as people say it. It has its day unless that is today. */
export function moment(seconds) {
  const date = new Date(seconds * 1000);
  const day = date.toDateString() === new Date().toDateString() ? {} : { weekday: "short", day: "numeric", month: "short" };
  return date.toLocaleString(document.documentElement.lang, { ...day, hour: "2-digit", minute: "2-digit" });
}
