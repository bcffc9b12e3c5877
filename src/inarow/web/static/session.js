// What is on the board, and the requests that follow from it. Nothing here draws, or knows a rule.

import { Refusal, ask, sleep } from "./api.js";

export const HUMAN = "human";
const PACE = { playing: 450, watching: 750 }; // the least milliseconds before a computer's move

export class Session {
  board = null; // as /api/setup describes it
  seats = [HUMAN, HUMAN];
  line = []; // the names of the moves, those undone included
  ply = 0; // how many of them are on the board
  paused = false;
  position = null; // the server's latest picture
  current = false; // whether that picture is of `ply`
  hint = null;
  analysing = false;
  network = "";
  analysis = null;
  review = null;
  problem = null; // a request that failed
  notice = null; // what was wrong with the link
  #unread = null; // the link's moves, until the server has made a line of them
  #tasks = new Map();

  constructor(onChange) {
    this.onChange = onChange;
  }

  get isWatching() {
    return !this.seats.includes(HUMAN);
  }
  get isHumansTurn() {
    return this.current && !this.position.over && this.seats[this.position.turn] === HUMAN;
  }
  get isComputersTurn() {
    return this.current && !this.position.over && !this.isHumansTurn;
  }
  get isHeld() {
    return this.paused || this.ply < this.line.length;
  }
  get undoPly() {
    return this.#nearestStop(-1);
  }
  get redoPly() {
    return this.#nearestStop(1) ?? (this.ply < this.line.length ? this.line.length : null);
  }

  /** Whether the named task, or any, waits for the server. */
  isBusy(name) {
    return name ? this.#tasks.has(name) : this.#tasks.size > 0;
  }

  /** Starts afresh from moves as people write them. */
  open({ board, seats, moves = "", paused = false, notice = null }) {
    if (board !== this.board) this.position = null;
    if (!board.networks.some(({ key }) => key === this.network)) {
      this.network = board.networks[0]?.key ?? "";
    }
    this.#setLine([]);
    this.#unread = moves;
    this.#load({ board, seats, paused, notice });
  }

  play(move) {
    if (this.isHumansTurn && move in this.position.landings) this.#extend(move);
  }

  goTo(ply) {
    if (ply !== null) this.#load({ ply });
  }

  seat(seats) {
    this.#load({ seats });
  }

  pause() {
    this.#load({ paused: true });
  }

  /** Lets the computer play on from the position shown. */
  resume() {
    this.#setLine(this.line.slice(0, this.ply));
    this.#load({ paused: false });
  }

  retry() {
    this.#load({ notice: null });
  }

  askHint() {
    if (!this.isHumansTurn) return;
    this.#run("hint", async (signal) => {
      this.hint = (await this.#ask("choice", this.board.housePlayer, signal)).move;
    });
  }

  setAnalysis(analysing, network = this.network) {
    Object.assign(this, { analysing, network, analysis: null });
    this.#cancel("analysis");
    this.#analyse();
    this.onChange();
  }

  /** The next position in that direction where a person is to move, or any if none plays. */
  #nearestStop(step) {
    for (let ply = this.ply + step; ply >= 0 && ply <= this.line.length; ply += step) {
      if (this.isWatching || this.seats[ply % 2] === HUMAN) return ply;
    }
    return null;
  }

  #extend(move) {
    this.#setLine([...this.line.slice(0, this.ply), move]);
    this.#load({ paused: false });
  }

  #setLine(line) {
    this.#cancel("review");
    Object.assign(this, { line, ply: line.length, review: null });
  }

  /** Drops every answer, given or awaited, about the position that is being left. */
  #load(changes) {
    for (const name of ["move", "hint", "analysis"]) this.#cancel(name);
    Object.assign(this, { current: false, hint: null, analysis: null, problem: null }, changes);
    this.#run("position", async (signal) => {
      if (this.#unread) await this.#readLink(signal);
      this.#arrive(await this.#ask("position", "", signal));
    });
  }

  async #readLink(signal) {
    try {
      const { moves } = await ask(
        "position",
        { game: this.board.name, moves: this.#unread },
        signal,
      );
      this.#setLine(moves);
    } catch (error) {
      if (!(error instanceof Refusal)) throw error;
      this.notice = `The link's moves are not a game: ${error.message}.`;
    }
    this.#unread = null;
  }

  #arrive(position) {
    Object.assign(this, { position, current: true });
    if (this.isComputersTurn && !this.isHeld) this.#run("move", (signal) => this.#reply(signal));
    if (position.over && !this.review && !this.isBusy("review")) {
      this.#run("review", async (signal) => {
        this.review = await this.#ask("review", this.network, signal);
      });
    }
    this.#analyse();
  }

  async #reply(signal) {
    const choice = this.#ask("choice", this.seats[this.position.turn], signal);
    const [{ move }] = await Promise.all([
      choice,
      sleep(this.isWatching ? PACE.watching : PACE.playing),
    ]);
    signal.throwIfAborted();
    this.#extend(move);
  }

  #analyse() {
    const isPassing = this.isBusy("move") && !this.isWatching;
    if (!this.analysing || !this.current || isPassing) return;
    this.#run("analysis", async (signal) => {
      this.analysis = await this.#ask("analysis", this.network, signal);
    });
  }

  #ask(path, player, signal) {
    const moves = this.line.slice(0, this.ply).join(" ");
    return ask(path, { game: this.board.name, moves, player }, signal);
  }

  /** Runs a task in place of any other of its name. A cancelled task changes nothing. */
  async #run(name, work) {
    this.#cancel(name);
    const task = new AbortController();
    this.#tasks.set(name, task);
    this.onChange();
    try {
      await work(task.signal);
    } catch (error) {
      if (!task.signal.aborted) this.problem = error.message;
    }
    if (task.signal.aborted) return;
    this.#tasks.delete(name);
    this.onChange();
  }

  #cancel(name) {
    this.#tasks.get(name)?.abort();
    this.#tasks.delete(name);
  }
}
