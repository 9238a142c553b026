<!-- @component A file's name, or with no children an icon, that opens the file in the person's editor. -->
<script lang="ts">
  import type { Snippet } from 'svelte';
  import { app } from '../state/app.svelte';
  import { filesAreGone } from '../state/gone';
  import { perform } from '../state/view.svelte';
  import { t } from '../strings';
  import IconButton from './IconButton.svelte';

  const { path, line = null, children }: { path: string; line?: number | null; children?: Snippet } = $props();

  const gone = filesAreGone();
  const open = () => app.project && perform({ type: 'open_in_editor', project: app.project.path, path, line });
</script>

{#if gone}
  {@render children?.()}
{:else if children}
  <span
    role="link"
    tabindex="0"
    title={t.openInEditor(path)}
    onclick={open}
    onkeydown={(event) => event.key === 'Enter' && open()}
  >
    {@render children()}
  </span>
{:else}
  <IconButton icon="outside" label={t.openInEditor(path)} onclick={open} />
{/if}

<style>
  span {
    text-decoration: underline dotted var(--edge);
    text-underline-offset: 3px;
    cursor: pointer;
    outline-offset: -2px;
  }
  span:hover {
    text-decoration: underline;
  }
  span > :global(code) {
    color: var(--accent);
  }
</style>
