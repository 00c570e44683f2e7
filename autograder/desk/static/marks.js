// The arithmetic of a card's mark. A card is one answer to one question: `{ question, answer }`.

/** What the answer earns, or null while it waits for the teacher. */
export const pointsOf = ({ answer }) => answer.given.points ?? answer.automatic;

export const isWaiting = (card) => pointsOf(card) === null;

/** Whether each item is ticked, by id. The teacher's ticks override the grader's. */
export const ticksOf = ({ answer }) => ({ ...answer.ticked, ...answer.given.items });

export const NO_MARK = { points: null, items: null };

/** The mark that the teacher's ticks `items` make, together with the grader's. */
function markOfTicks({ question, answer }, items) {
  const ticks = { ...answer.ticked, ...items };
  let sum = 0;
  for (const item of question.items) {
    if (ticks[item.id]) sum += item.points;
  }
  return { items, points: Math.min(question.maximum, Math.max(0, sum)) };
}

/** The card's mark once this item is ticked, or unticked if it was ticked. */
export const markWithToggled = (card, item) =>
  markOfTicks(card, { ...card.answer.given.items, [item.id]: !ticksOf(card)[item.id] });

/** The mark that gives all, or none, of the points that the grader left to the teacher. */
export function allOrNothing(card, isRight) {
  const { question, answer } = card;
  if (!question.items.length) return { items: null, points: isRight ? question.maximum : 0 };
  const items = {};
  for (const item of question.items) {
    if (!(item.id in answer.ticked)) items[item.id] = isRight && item.points > 0;
  }
  return markOfTicks(card, items);
}

/** The mark to propose for a card: that of an equal answer among `cards`, else the grader's. Or null. */
export function proposalFor(card, cards) {
  const { question, answer } = card;
  if (answer.given.points !== null) return null;
  const isMarkedTwin = (other) =>
    other.question === question && other.answer.key === answer.key && other.answer.given.points !== null;
  const twin = isWaiting(card) && cards.find(isMarkedTwin);
  if (twin) return { points: twin.answer.given.points, items: twin.answer.given.items, isTwin: true };
  return answer.proposed === null ? null : { points: answer.proposed, items: null, isTwin: false };
}
