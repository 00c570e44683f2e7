// Carries a simulator's requests to the student's code. `ask(request, onReply)` may call `onReply` many times: a
// reply is taken back, for a message, as soon as it is about code that is no longer on screen. Ask before painting
// regions, so that Python works meanwhile.
import { changedSources, editedSources } from "./sources.js";

const WATCH_MS = 150;
const PATIENCE_MS = 4000;
const WAITING = { message: "Essai de votre code en cours." };
const SILENT = {
  message:
    "Le noyau n'a pas encore répondu. Si une cellule reste sur [*], arrêtez-la avec ■. " +
    "Sinon, exécutez de nouveau la cellule du simulateur.",
};
const STOPPED = { message: "Le noyau a redémarré ou s'est arrêté. Pour essayer votre code, exécutez les cellules depuis le haut." };
const REOPENED = { message: "Pour essayer votre code, exécutez les cellules depuis le haut." };
const OPENING_ONLY = { message: "Ici, votre code n'est essayé que sur les réglages de départ. La figure montre le calcul du cours." };

function canonical(request) {
  const sorted = (_, value) =>
    value?.constructor === Object ? Object.fromEntries(Object.entries(value).sort(([a], [b]) => (a < b ? -1 : 1))) : value;
  return JSON.stringify(request, sorted);
}

/** One request at a time goes to Python. Of those made meanwhile, only the last is sent, and only it is answered. */
export class LiveKernel {
  constructor({ sources }, widget) {
    // Only JupyterLab and its kin have a context.
    const context = widget.widget_manager?.context;
    Object.assign(this, { sources, widget, context, sent: null, latest: null, reply: WAITING, stopped: false });
    widget.on("msg:custom", ({ id, reply }) => id === this.sent?.id && this.receive(reply), this);
    widget.on("comm_live_update", () => this.stop(), this);
    context?.sessionContext.statusChanged.connect(this.onStatus, this);
    this.kernelId = context?.sessionContext.session?.kernel?.id;
    this.watcher = setInterval(() => this.watch(), WATCH_MS);
  }

  ask(request, onReply) {
    const isFirst = !this.latest;
    this.latest = { id: Math.random(), request: structuredClone(request), onReply };
    if (!this.stopped && (!this.sent || this.isOverdue())) this.send();
    if (isFirst || this.objection()) this.show();
    else this.onBusy(true);
  }

  send() {
    this.sent = this.latest;
    this.sentAt = performance.now();
    this.repeatAfterMs = 2 * PATIENCE_MS;
    this.transmit();
  }

  /** Ask an idle kernel again, since an interruption or a dropped connection can lose a reply for good. */
  repeatIfLost() {
    const isBusy = this.context?.sessionContext.session?.kernel?.status === "busy";
    if (!this.sent || isBusy || performance.now() - this.sentAt < this.repeatAfterMs) return;
    // The reply may only be slow. Waiting twice as long each time keeps requests from piling up.
    this.repeatAfterMs = 2 * (performance.now() - this.sentAt);
    this.transmit();
  }

  transmit() {
    const { id, request } = this.sent;
    try {
      this.widget.send({ id, request });
    } catch {
      this.stop();
    }
  }

  receive(reply) {
    if (this.stopped) return;
    if (this.sent !== this.latest) return this.send();
    Object.assign(this, { sent: null, reply, sources: reply.sources ?? this.sources });
    this.show();
  }

  /** What to say in place of the reply, if anything. */
  objection() {
    if (this.stopped) return STOPPED;
    const checks = this.context ? changedSources(this.sources, this.context.model) : [];
    if (checks.length > 0) return { checks };
    return this.isOverdue() ? SILENT : null;
  }

  isOverdue() {
    return Boolean(this.sent) && performance.now() - this.sentAt > PATIENCE_MS;
  }

  show() {
    const objection = this.objection();
    this.objected = JSON.stringify(objection);
    this.onBusy(false);
    // While a request is out, the last reply is about other settings.
    this.latest.onReply(objection ?? (this.sent ? WAITING : this.reply));
  }

  watch() {
    if (this.context?.isDisposed) return this.close();
    if (this.context?.sessionContext.session?.kernel?.id !== this.kernelId) return this.stop();
    if (!this.latest) return;
    this.repeatIfLost();
    if (JSON.stringify(this.objection()) !== this.objected) this.show();
    if (this.context && this.sources.some((source) => "file" in source)) this.followFile();
  }

  /** A file is read again at each request, so ask again once a cell may have rewritten it. */
  followFile() {
    const runs = [...this.context.model.cells].map((cell) => cell.executionCount).join();
    if (runs !== this.runs && this.objection()?.checks) this.ask(this.latest.request, this.latest.onReply);
    this.runs = runs;
  }

  onStatus(_, status) {
    if (["restarting", "autorestarting", "terminating", "dead"].includes(status)) this.stop();
  }

  stop() {
    this.stopped = true;
    this.close();
    if (this.latest) this.show();
  }

  close() {
    clearInterval(this.watcher);
    this.widget.off(null, null, this);
    this.context?.sessionContext.statusChanged.disconnect(this.onStatus, this);
  }
}

/** With no widget there is one reply, to the opening request, and it is saved with the notebook. */
export class SavedReply {
  constructor({ opening, sources, madeAt }, container) {
    Object.assign(this, { opening, objection: null });
    const watcher = setInterval(() => watch(), WATCH_MS);
    const watch = () => {
      const page = container.closest(".jp-Notebook");
      if (!page) return clearInterval(watcher);
      const checks = editedSources(sources, page);
      if (checks.length === 0) return;
      clearInterval(watcher);
      this.objection = { checks };
      this.onReply(this.objection);
    };
    if (document.querySelector(".jp-Notebook") && madeAt < performance.timeOrigin) this.objection = REOPENED;
  }

  ask(request, onReply) {
    this.onReply = onReply;
    const isOpening = canonical(this.opening.request) === canonical(request);
    onReply(this.objection ?? (isOpening ? this.opening.reply : OPENING_ONLY));
  }
}
