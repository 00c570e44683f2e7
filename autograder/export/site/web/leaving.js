// What the page can do against a browser that erases its storage once the student has left.

const LOOK_MS = 5000;

/** Safari, and every browser of an iPad, erases a site's storage after 7 days of use without a visit to it. */
export const erasesAfterAWeek = navigator.vendor === "Apple Computer, Inc.";

export function guardLeaving({ saving, work }) {
  const hasWaitingWork = () => work.notDownloaded(saving.currentFiles()).length > 0;
  // An iPad never fires this event. There, the bar is the only reminder.
  addEventListener("beforeunload", (event) => hasWaitingWork() && event.preventDefault());
  // Firefox asks the student about persistent storage, so the request waits until there is work to keep.
  const watcher = setInterval(() => {
    if (!hasWaitingWork()) return;
    clearInterval(watcher);
    // Plain http has no `navigator.storage`.
    navigator.storage?.persist?.().catch(console.warn);
  }, LOOK_MS);
}
