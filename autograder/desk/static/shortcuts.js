// The keys that mark. Each needs a modifier, so that no typed text can ever give a mark.
//
// The modifier is Alt, except on Apple's keyboards, where Option types characters: there it is Control,
// which browsers leave free. AltGr and Alt with the numeric keypad also type characters, and never count.

import { h } from "./elements.js";

const IS_APPLE = /Mac|iPhone|iPad/.test(navigator.platform);

export const MODIFIER = IS_APPLE ? "Ctrl" : "Alt";
export const UNDO_KEYS = IS_APPLE ? "⌘Z" : "Ctrl+Z";

/** The label of a shortcut, such as Alt+T. */
export const shortcutLabel = (key) => h("kbd", {}, `${MODIFIER}+${key}`);

export const isTextBox = (element) =>
  element.matches("textarea, input:not([type=checkbox], [type=file], [readonly])");

/** The digit on a key of the top row. A French keyboard types other signs there, unless Shift is held. */
export const digitOf = (event) => /^Digit(\d)$/.exec(event.code)?.[1];

/** The key that was pressed with the modifier, such as "t", "1" or "enter". Null if this is no shortcut. */
export function shortcutOf(event) {
  const [modifier, other] = IS_APPLE ? [event.ctrlKey, event.altKey] : [event.altKey, event.ctrlKey];
  if (!modifier || other || event.metaKey || event.getModifierState("AltGraph")) return null;
  if (/^Numpad(?!Enter)/.test(event.code)) return null;
  const key = digitOf(event) ?? event.key.toLowerCase();
  // In a text box, these keys already edit the text.
  const editingKeys = IS_APPLE ? ["backspace", "delete", "a", "p", "t"] : ["backspace", "delete"];
  return isTextBox(event.target) && editingKeys.includes(key) ? null : key;
}

export const hasModifier = (event) => event.altKey || event.ctrlKey || event.metaKey;
