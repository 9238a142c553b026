import { messageOf } from '../backend';

/** Searches as the person types: one request at a time, and then only for the newest text. */
export class Lookup<Found> {
  found = $state.raw<Found[]>([]);
  error = $state<string | null>(null);
  /** What was found belongs to an older text. */
  stale = $state(true);

  #wanted = '';
  #running = false;
  readonly #find: (text: string) => Promise<Found[]>;

  constructor(find: (text: string) => Promise<Found[]>) {
    this.#find = find;
  }

  async ask(text: string): Promise<void> {
    this.#wanted = text;
    this.stale = true;
    if (this.#running) return;
    this.#running = true;
    try {
      this.found = await this.#find(text);
      this.error = null;
    } catch (error) {
      this.found = [];
      this.error = messageOf(error);
    }
    this.#running = false;
    if (this.#wanted === text) this.stale = false;
    else await this.ask(this.#wanted);
  }
}
