// Modal forms.

import { button, h } from "./elements.js";
import { say } from "./words.js";

/**
 * Open a form whose main button is labelled `action` and calls `submit`.
 *
 * The form closes once `submit` is done. If that fails, the form stays and shows why, until a field changes.
 * With `isRisky`, the focus starts on the Cancel button, so that a stray Enter changes nothing.
 */
export function openForm({ title, fields, action, submit, isRisky = false }) {
  const cause = h("p", { class: "error", role: "alert" });
  const confirm = h("button", { class: "main" }, action);
  const cancel = button(say("desk.cancel"), () => dialog.close(), { autofocus: isRisky });
  async function onsubmit(event) {
    event.preventDefault();
    // A second Enter must not submit the form again.
    confirm.disabled = true;
    try {
      await submit();
      dialog.close();
    } catch (error) {
      cause.textContent = error.message;
    }
    confirm.disabled = false;
  }
  const form = h(
    "form",
    { onsubmit, oninput: () => (cause.textContent = "") },
    h("h2", {}, title),
    fields,
    cause,
    h("div", { class: "row end" }, cancel, confirm),
  );
  const dialog = h("dialog", { onclose: () => dialog.remove() }, form);
  // With no field to fill in, the browser would put the focus on Cancel, and Enter would drop the form.
  confirm.autofocus = !isRisky && !form.querySelector("input, select, textarea");
  document.body.append(dialog);
  dialog.showModal();
  return dialog;
}

/** Ask a question that is unsafe to accept unread. The promise gives true if the teacher chose `action`. */
export function confirmed(title, question, action) {
  return new Promise((resolve) => {
    const fields = h("p", {}, question);
    const dialog = openForm({ title, fields, action, submit: () => resolve(true), isRisky: true });
    dialog.addEventListener("close", () => resolve(false));
  });
}
