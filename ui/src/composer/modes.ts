import type { Mode } from '../backend';

/** From the most careful to the least. */
export const MODES: Mode[] = ['plan', 'ask', 'edits', 'auto', 'bypass'];
