// The seam to the core: one command and one event channel.

import { invoke } from '@tauri-apps/api/core';
import { listen } from '@tauri-apps/api/event';
import type { Attachment, NumberedEvent, Reply, Request, WindowRequest } from './protocol';

export type * from './protocol';

type FolderRequest = 'pick_folder' | 'take_folder';
type WindowReply =
  { type: FolderRequest; value: string | null } | { type: Exclude<WindowRequest['type'], FolderRequest>; value: null };

/** What the desktop tells the page, apart from the core's events. */
interface DesktopEvents {
  /** The id of the chosen item. */
  menu: string;
  dropped: { Ok: Attachment } | { Err: string };
  launched: null;
}

type Values = { [R in Reply | WindowReply as R['type']]: R['value'] };

/** Rejects with a `BelayError`. */
export async function request<R extends Request | WindowRequest>(request: R): Promise<Values[R['type']]> {
  return (await invoke<{ value: Values[R['type']] }>('request', { request })).value;
}

export async function onEvents(handle: (events: NumberedEvent[]) => void): Promise<void> {
  await listen<NumberedEvent[]>('events', (batch) => handle(batch.payload));
}

export async function onDesktop<Name extends keyof DesktopEvents>(
  name: Name,
  handle: (event: DesktopEvents[Name]) => void,
): Promise<void> {
  await listen<DesktopEvents[Name]>(name, ({ payload }) => handle(payload));
}

/** Tauri itself rejects with a bare string, as when it cannot parse a request. */
export function messageOf(error: unknown): string {
  return typeof error === 'object' && error !== null && 'message' in error ? String(error.message) : String(error);
}
