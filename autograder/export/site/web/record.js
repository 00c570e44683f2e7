// What the site remembers about the student's files, in localStorage. If it is lost, no work is lost with it.

export class Record {
  constructor(key) {
    this.key = key;
  }

  /**
   * - `laid`: by path, each of the course's files: its last `edition`, the fingerprints that it has had (`prints`, the
   *   latest last), and `isOlder` if the student's own file was in the way of the last edition.
   * - `downloaded`: the fingerprints of files that exist outside this browser.
   * - `kept`: by path, each version that was set aside: the file that it is a version `of`, the `reason`, when it was
   *   `saved`, its fingerprint (`print`), and `isNew` until the student has read the notice.
   * - `byHand`: by path, the fingerprint of each file that the student typed or uploaded, other than notebooks.
   */
  read() {
    return { laid: {}, downloaded: [], kept: {}, byHand: {}, ...JSON.parse(localStorage.getItem(this.key)) };
  }

  amend(change) {
    const record = this.read();
    change(record);
    try {
      localStorage.setItem(this.key, JSON.stringify(record));
    } catch (error) {
      // A full localStorage must not stop files from being saved or downloaded.
      console.warn(error);
    }
  }
}
