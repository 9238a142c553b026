<!-- @component Changed files, each of which unfolds to its diff. -->
<script lang="ts">
  import type { ChangeSource, FileChange } from '../backend';
  import FileLink from '../controls/FileLink.svelte';
  import Icon from '../controls/Icon.svelte';
  import { view } from '../state/view.svelte';
  import { t } from '../strings';
  import Exact from '../text/Exact.svelte';
  import Counts from './Counts.svelte';
  import Diff from './Diff.svelte';

  const { source, files }: { source: Extract<ChangeSource, { call: string }>; files: FileChange[] } = $props();

  const FILES_AT_ONCE = 50;
  let shown = $state(FILES_AT_ONCE);
</script>

{#each files.slice(0, shown) as file (file.path)}
  {const key = $derived(`${source.type} ${source.call} ${file.path}`)}
  {const open = $derived(view.unfolded.get(key) ?? files.length === 1)}
  <div class="file row">
    <button class="row grow" aria-expanded={open} onclick={() => view.unfolded.set(key, !open)}>
      <span class="muted"><Icon name={open ? 'down' : 'right'} size={12} /></span>
      <code class="clip" title={file.path}><Exact text={file.path} /></code>
      <Counts {file} />
    </button>
    {#if source.type === 'call'}
      <button class="link" onclick={() => view.undo({ type: 'file', call: source.call, path: file.path })}>
        {t.changes.undoFile}
      </button>
      {#if file.kind !== 'deleted'}<FileLink path={file.path} />{/if}
    {/if}
  </div>
  {#if open}<Diff {source} path={file.path} />{/if}
{/each}
{#if files.length > shown}
  <div class="file"><button class="link" onclick={() => (shown += FILES_AT_ONCE)}>{t.changes.showMore}</button></div>
{/if}

<style>
  .file {
    min-height: 27px;
    padding: 0 5px 0 12px;
    font-size: 12.5px;
  }
</style>
