<script lang="ts">
  import { request, type EntryId, type Meter } from '../backend';
  import Load from '../controls/Load.svelte';
  import { scrollsByKey } from '../controls/scrolling';
  import { t } from '../strings';

  const { call, round }: { call: EntryId; round: Meter | null } = $props();
</script>

<Load read={() => request({ type: 'read_model_view', call })}>
  {#snippet children({ input, text, images })}
    <!-- svelte-ignore a11y_no_noninteractive_tabindex -->
    <div role="group" aria-label={t.panel.tabs.model} tabindex="0">
      <h2>{t.panel.input}</h2>
      <pre class="input" {@attach scrollsByKey}>{input}</pre>
      {#if round}<small>{t.card.round(round)}</small>{/if}
      <h2>{t.panel.result}</h2>
      <pre>{text}</pre>
      {#each images as src, index (index)}<img {src} alt={t.panel.image} />{/each}
    </div>
  {/snippet}
</Load>

<style>
  div {
    padding: 0 14px 14px;
    overflow-y: auto;
  }
  h2 {
    margin: 14px 0 6px;
    color: var(--muted);
    font-size: 12px;
    font-weight: 500;
  }
  pre {
    line-height: 20px;
  }
  .input {
    max-height: 30vh;
    padding: 8px 10px;
    overflow-y: auto;
    border-radius: 8px;
    background: var(--hover);
  }
  img {
    max-width: 100%;
    margin-top: 8px;
  }
</style>
