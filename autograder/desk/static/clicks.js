// Keeps one click on a button from acting twice.

// A clicked button must not keep the focus, or a later Enter or space would press it again.
addEventListener("mousedown", (event) => {
  if (!event.target.closest("button") || event.target.closest("dialog")) return;
  event.preventDefault();
  document.activeElement.blur();
});

// The second half of a double click would land on what has taken the button's place, such as the next
// answer or the next student. Buttons that only move or toggle may be clicked fast, and say so.
function ignoreRepeatedClick(event) {
  if (event.detail <= 1 || !event.target.closest("button:not([data-repeatable])")) return;
  event.preventDefault();
  event.stopPropagation();
}

addEventListener("click", ignoreRepeatedClick, true);
