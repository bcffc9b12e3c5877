// What is on the board, and the requests that follow from it. Nothing here draws, or knows a rule.

import { Refusal, ask, sleep } from "./api.js";

export const HUMAN = "human";
const PACE = { playing: 450, watching: 750 }; // the least milliseconds before a computer's move

export const isOffered = (board, key) =>
  key === HUMAN || board.players.some((player) => player.key === key);

export class Session {
  board = null; // as /api/setup describes it
  seats = [HUMAN, HUMAN]; // who makes the next moves
  finishedBy = null; // the seats at the end of `line`, if that is the end of the game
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
  #unread = null; // the link's moves and place in them, until the server has made a line
  #tasks = new Map();

  constructor(onChange) {
    this.onChange = onChange;
  }

  /** Whose game this is. A finished one keeps its players, whoever sits down afterwards. */
  get players() {
    return this.finishedBy ?? this.seats;
  }
  /** The seats' players that this server does not offer. Nobody moves for them. */
  get missing() {
    return [...new Set(this.seats)].filter((key) => !isOffered(this.board, key));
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

  /** Starts afresh from moves as people write them, and shows the first `at` of them, or all. */
  open({ board, seats, moves = "", at = null, paused = false, notice = null, ...view }) {
    if (board !== this.board) this.position = null;
    const { networks } = board;
    const network = (networks.find(({ key }) => key === view.network) ?? networks[0])?.key ?? "";
    if (view.network && view.network !== network)
      notice = `The link's network ${view.network} is not offered here.`;
    this.#setLine([]);
    this.#unread = moves ? { moves, at } : null;
    this.#load({ board, seats, paused, notice, network, analysing: Boolean(view.analysing) });
  }

  /** Keeps the players and the network, where the board has them. */
  newGame(board) {
    const hadHouse = (key) => key === this.board.housePlayer;
    const seats = this.seats.map((key) =>
      !hadHouse(key) && isOffered(board, key) ? key : board.housePlayer,
    );
    const network = board === this.board ? this.network : null;
    this.open({ board, seats, network, analysing: this.analysing });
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

  replaceMissing() {
    this.seat(this.seats.map((key) => (this.missing.includes(key) ? this.board.housePlayer : key)));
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
    if (network !== this.network && !this.board.solved) this.#dropReview();
    Object.assign(this, { analysing, network, analysis: null });
    this.#cancel("analysis");
    this.#analyse();
    this.#review();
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
    this.#dropReview();
    Object.assign(this, { line, ply: line.length, finishedBy: null });
  }

  #dropReview() {
    this.#cancel("review");
    this.review = null;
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
    const { moves, at } = this.#unread;
    try {
      const end = await ask("position", { game: this.board.name, moves }, signal);
      this.#setLine(end.moves);
      if (end.over) this.finishedBy = this.seats;
      if (/^\d+$/.test(at) && Number(at) <= this.ply) this.ply = Number(at);
      else if (at !== null) this.notice = `The link's game has no move ${at}.`;
    } catch (error) {
      if (!(error instanceof Refusal)) throw error;
      this.notice = `The link's moves are not a game: ${error.message}.`;
    }
    this.#unread = null;
  }

  #arrive(position) {
    Object.assign(this, { position, current: true });
    if (position.over) this.finishedBy ??= this.seats;
    const isPresent = isOffered(this.board, this.seats[position.turn]);
    if (this.isComputersTurn && isPresent && !this.isHeld)
      this.#run("move", (signal) => this.#reply(signal));
    this.#review();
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

  #review() {
    if (!this.finishedBy || this.review || this.isBusy("review")) return;
    this.#run("review", async (signal) => {
      this.review = await this.#ask("review", this.network, signal, this.line.length);
    });
  }

  #ask(path, player, signal, ply = this.ply) {
    const moves = this.line.slice(0, ply).join(" ");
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
