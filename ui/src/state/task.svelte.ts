import { messageOf } from '../backend';

/** An action whose progress, result and error show beside its own button. */
export class Task<Value> {
  running = $state(false);
  value = $state.raw<Value>();
  error = $state<string | null>(null);

  async run(action: () => Promise<Value>): Promise<Value | undefined> {
    if (this.running) return undefined;
    this.clear();
    this.running = true;
    try {
      this.value = await action();
    } catch (error) {
      this.error = messageOf(error);
    }
    this.running = false;
    return this.value;
  }

  clear(): void {
    this.value = undefined;
    this.error = null;
  }
}
