import { recall, remember } from '../state/remembered';
import { perform } from '../state/view.svelte';

export const ZOOMS = [67, 80, 90, 100, 110, 125, 150, 175, 200];

class Zoom {
  #percent = $state(ZOOMS.find((percent) => String(percent) === recall('zoom')) ?? 100);

  get percent(): number {
    return this.#percent;
  }

  set percent(percent: number) {
    this.#percent = percent;
    remember('zoom', String(percent));
    void perform({ type: 'zoom', percent });
  }

  restore(): void {
    if (this.percent !== 100) void perform({ type: 'zoom', percent: this.percent });
  }

  step(by: number): void {
    this.percent = ZOOMS[ZOOMS.indexOf(this.percent) + by] ?? this.percent;
  }
}

export const zoom = new Zoom();
