// The newest raw output of each running call, so that a terminal opened late has something to show.

import type { EntryId, NumberedEvent } from '../backend';

const KEPT_CHARACTERS = 64_000;

const buffers = new Map<EntryId, string>();
const watchers = new Map<EntryId, (data: string) => void>();

export function feedTerminals(event: NumberedEvent): void {
  if (event.type === 'terminal_data') {
    const data = (buffers.get(event.call) ?? '') + event.data;
    buffers.set(event.call, data.length > 2 * KEPT_CHARACTERS ? data.slice(-KEPT_CHARACTERS) : data);
    watchers.get(event.call)?.(event.data);
  } else if (
    event.type === 'entry' &&
    event.entry.body.type === 'call' &&
    event.entry.body.card.state.type === 'done'
  ) {
    buffers.delete(event.entry.id);
  }
}

export function watchTerminal(call: EntryId, write: (data: string) => void): { past: string; stop: () => void } {
  watchers.set(call, write);
  return { past: buffers.get(call) ?? '', stop: () => watchers.delete(call) };
}
