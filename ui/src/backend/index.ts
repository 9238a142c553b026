// The seam to the core: one command and one event channel.

import { invoke } from '@tauri-apps/api/core';
import { listen } from '@tauri-apps/api/event';
import type { NumberedEvent, Reply, Request, WindowRequest } from './protocol';

export type * from './protocol';

type WindowReply =
  { type: 'pick_folder'; value: string | null } | { type: Exclude<WindowRequest['type'], 'pick_folder'>; value: null };

type Values = { [R in Reply | WindowReply as R['type']]: R['value'] };

/** Rejects with a `BelayError`. */
export async function request<R extends Request | WindowRequest>(request: R): Promise<Values[R['type']]> {
  return (await invoke<{ value: Values[R['type']] }>('request', { request })).value;
}

export async function onEvents(handle: (events: NumberedEvent[]) => void): Promise<void> {
  await listen<NumberedEvent[]>('events', (batch) => handle(batch.payload));
}

/** Tauri itself rejects with a bare string, as when it cannot parse a request. */
export function messageOf(error: unknown): string {
  return typeof error === 'object' && error !== null && 'message' in error ? String(error.message) : String(error);
}
