// Whether students' names are hidden while the teacher marks by question. The browser remembers the choice.

const STORAGE_KEY = "desk-hides-names";

export const hidesNames = () => Boolean(localStorage.getItem(STORAGE_KEY));

export function setHidesNames(isHiding) {
  localStorage.setItem(STORAGE_KEY, isHiding ? "yes" : "");
}
