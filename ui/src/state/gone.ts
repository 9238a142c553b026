// Cards of work on a copy that has since been removed, such as an eval's, have no files to open or to undo.

import { hasContext, setContext } from 'svelte';

const KEY = Symbol();

/** Holds for all that the calling component draws. */
export const declareFilesGone = () => setContext(KEY, true);

export const filesAreGone = () => hasContext(KEY);
