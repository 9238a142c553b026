<!-- @component The body of a finished card. -->
<script lang="ts">
  import { request, type EntryId, type FileChange, type Outcome } from '../backend';
  import Diff from '../diff/Diff.svelte';
  import Files from '../diff/Files.svelte';
  import { attempt, view } from '../state/view.svelte';
  import { t } from '../strings';
  import Detail from './Detail.svelte';
  import { gistOf } from './gist';

  const {
    id,
    outcome,
    open,
    edited,
  }: { id: EntryId; outcome: Outcome; open: boolean; edited: FileChange | undefined } = $props();

  const FIRST_FILES = 8;

  const source = $derived({ type: 'call', call: id } as const);
  const changes = $derived(outcome.changes);
  const detail = $derived(
    outcome.saved && outcome.detail.type === 'log'
      ? { ...outcome.detail, lines: gistOf(outcome.detail.lines) }
      : outcome.detail,
  );
  let allFiles = $state.raw<FileChange[]>();

  const listAll = () => attempt(async () => (allFiles = await request({ type: 'list_changes', source })));
</script>

{#if open}
  {#if detail.type === 'denied'}
    <p class="part foot denial">{t.card.denied(detail.reason)}</p>
  {:else if detail.type === 'text' && (outcome.status === 'refused' || outcome.status === 'interrupted')}
    <p class="part foot denial">{t.phrase(detail.text)}</p>
  {:else if detail.type !== 'none'}
    <div class="part"><Detail {id} {detail} failed={outcome.status === 'failed'} /></div>
  {:else if !changes?.total}
    <p class="part foot">{t.phrase(outcome.summary)}</p>
  {/if}
  {#if edited}
    <div class="part"><Diff {source} path={edited.path} /></div>
  {:else if changes?.total}
    <div class="part files">
      {#if changes.observed}<p class="muted">{t.changes.observed(changes.total)}</p>{/if}
      <Files {source} files={allFiles ?? changes.files.slice(0, FIRST_FILES)} />
      {#if !allFiles && changes.total > FIRST_FILES}
        <p><button class="link" onclick={listAll}>{t.changes.showAll(changes.total)}</button></p>
      {/if}
    </div>
  {/if}
  {#if changes?.uncovered.length}
    <div class="part uncovered">
      <span class="warn">{t.changes.uncovered}</span>
      {#each changes.uncovered as words, index (index)}<p class="muted">{t.phrase(words)}</p>{/each}
    </div>
  {/if}
{/if}
{#if outcome.saved}
  <p class="part foot">
    {t.card.saved(outcome.saved)}
    {#if outcome.saved.path !== null}
      <button class="link" onclick={() => (view.panel = { tab: 'output', call: id })}>{t.card.openFull}</button>
    {/if}
  </p>
{/if}

<style>
  .denial {
    overflow-wrap: anywhere;
  }
  .files {
    padding-block: 4px;
  }
  .files p {
    padding: 3px 12px;
    font-size: 12.5px;
  }
  .uncovered {
    padding: 7px 12px;
    font-size: 12.5px;
    overflow-wrap: anywhere;
  }
</style>
