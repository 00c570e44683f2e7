// A lock that all tabs of a site share, so that one never writes between another's read and its write.
//
// Plain http has no Web Locks. But IndexedDB runs the writing transactions of a store one at a time, across tabs, and
// ends those of a tab that closes. The lock is such a transaction, on an empty store.

const STORE = "lock";

const resultOf = (request) =>
  new Promise((resolve, reject) => {
    request.onsuccess = () => resolve(request.result);
    request.onerror = () => reject(request.error);
  });

export class Lock {
  constructor(name) {
    this.name = name;
    this.queue = Promise.resolve();
  }

  /** Run `work` once the lock is free, and return its result. `work` must not ask for the lock again. */
  hold(work) {
    const result = this.queue.then(async () => {
      // Where IndexedDB is refused, JupyterLite stores files elsewhere. Saving them matters more than the lock.
      const release = await this.acquire().catch(() => null);
      try {
        return await work();
      } finally {
        release?.();
      }
    });
    this.queue = result.catch(() => {});
    return result;
  }

  async acquire() {
    const opening = indexedDB.open(this.name);
    opening.onupgradeneeded = () => opening.result.createObjectStore(STORE);
    const database = await resultOf(opening);
    const store = database.transaction(STORE, "readwrite").objectStore(STORE);
    // The connection closes once its transaction has ended.
    database.close();
    await resultOf(store.get(0));
    let isHeld = true;
    // A transaction ends as soon as it has no request to answer.
    const keepBusy = () => isHeld && (store.get(0).onsuccess = keepBusy);
    keepBusy();
    return () => (isHeld = false);
  }
}
