// What the first screen does not need. It is loaded once that has been drawn.

export { default as Dialogs } from './dialogs/Dialogs.svelte';
export { default as Page } from './pages/Page.svelte';
export { default as Panel } from './panel/Panel.svelte';
export { default as Transcript } from './transcript/Transcript.svelte';
