<!-- @component Changed files, each of which unfolds to its diff. -->
<script lang="ts">
  import type { ChangeSource, FileChange } from '../backend';
  import FileLink from '../controls/FileLink.svelte';
  import Icon from '../controls/Icon.svelte';
  import Some from '../controls/Some.svelte';
  import UndoLink from '../controls/UndoLink.svelte';
  import { view } from '../state/view.svelte';
  import { t } from '../strings';
  import Exact from '../text/Exact.svelte';
  import Counts from './Counts.svelte';
  import Diff from './Diff.svelte';

  const { source, files }: { source: Extract<ChangeSource, { call: string }>; files: FileChange[] } = $props();
</script>

<Some items={files} key={({ path }) => path}>
  {#snippet children(file)}
    {const key = $derived(`${source.type} ${source.call} ${file.path}`)}
    {const open = $derived(view.unfolded.get(key) ?? files.length === 1)}
    <div class="file row">
      <button class="row grow" aria-expanded={open} onclick={() => view.unfolded.set(key, !open)}>
        <span class="muted"><Icon name={open ? 'down' : 'right'} size={12} /></span>
        <code class="clip" title={file.path}><Exact text={file.path} /></code>
        <Counts {file} />
      </button>
      {#if source.type === 'call'}
        <UndoLink scope={{ type: 'file', call: source.call, path: file.path }} label={t.changes.undoFile} />
        {#if file.kind !== 'deleted'}<FileLink path={file.path} />{/if}
      {/if}
    </div>
    {#if open}<Diff {source} path={file.path} />{/if}
  {/snippet}
</Some>

<style>
  .file ~ :global(.more) {
    padding: 3px 12px;
  }

  .file {
    min-height: 27px;
    padding: 0 5px 0 12px;
    font-size: 12.5px;
  }
</style>
