// The page's address says where the teacher is, so that reloading and going back both work.

import { h } from "./elements.js";

/** The fields of the address: `class`, `stage`, `view`, and those that a screen adds. */
export const place = () => Object.fromEntries(new URLSearchParams(location.hash.slice(1)));

/** The class and the stage that the page is about. */
export const scope = () => ({ class: place().class, stage: place().stage });

const address = (view, fields = {}) => `#${new URLSearchParams({ ...scope(), view, ...fields })}`;

/** Draw the current screen again, from what the server now holds. */
export const redraw = () => dispatchEvent(new Event("hashchange"));

/** Show a screen. The class and the stage stay, unless `fields` name others. */
export function go(view, fields) {
  if (location.hash === address(view, fields)) redraw();
  else location.hash = address(view, fields);
}

/** Make the address follow a move within the screen, without drawing it again. */
export function remember(view, fields) {
  if (location.hash !== address(view, fields)) history.replaceState(null, "", address(view, fields));
}

export const link = (label, view, fields, properties = {}) =>
  h("a", { href: address(view, fields), ...properties }, label);
