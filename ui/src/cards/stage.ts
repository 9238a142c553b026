import type { CallState, CallStatus, Card, GroupLabel } from '../backend';
import { t } from '../strings';

/** A call's state, with "done" told apart by how it ended. */
export type Stage = Exclude<CallState['type'], 'done'> | CallStatus;

export const stageOf = ({ state }: Card): Stage => (state.type === 'done' ? state.outcome.status : state.type);

export const waitsForPerson = ({ state }: Card) =>
  state.type === 'asking' ||
  state.type === 'questioning' ||
  state.type === 'snapshotting' ||
  (state.type === 'running' && state.progress.waiting?.type === 'input');

const MOST_TELLING: Stage[] = [
  'asking',
  'questioning',
  'delegating',
  'running',
  'snapshotting',
  'streaming',
  'queued',
  'failed',
  'refused',
  'interrupted',
];

export function groupStage(cards: Card[]): Stage {
  return MOST_TELLING.find((stage) => cards.some((card) => stageOf(card) === stage)) ?? 'succeeded';
}

/** Each label with its number of calls, in order of first use. */
export function groupLabels(cards: Card[]): [GroupLabel, number][] {
  const counts = new Map<string, [GroupLabel, number]>();
  for (const { intent } of cards) {
    const label = intent.group ?? t.card.otherCalls;
    const key = `${label.verb} ${label.one}`;
    counts.set(key, [label, (counts.get(key)?.[1] ?? 0) + 1]);
  }
  return [...counts.values()];
}
