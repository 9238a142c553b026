import type { Conversation } from '../backend';
import { t } from '../strings';

/** Groups conversations, newest first, under the names of their days. */
export function byDay(conversations: Conversation[]): [string, Conversation[]][] {
  const yesterday = new Date();
  yesterday.setDate(yesterday.getDate() - 1);
  const names = { [new Date().toDateString()]: t.sidebar.today, [yesterday.toDateString()]: t.sidebar.yesterday };
  const days = new Map<string, Conversation[]>();
  for (const conversation of conversations) {
    const date = new Date(conversation.updated);
    const name = (names[date.toDateString()] ??= t.day(date));
    days.set(name, [...(days.get(name) ?? []), conversation]);
  }
  return [...days];
}
