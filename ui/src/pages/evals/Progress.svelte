<script lang="ts">
  import Icon from '../../controls/Icon.svelte';
  import type { Bench } from './bench.svelte';
  import { words } from './strings';

  const { bench }: { bench: Bench } = $props();

  const progress = $derived(bench.progress);
  const purpose = $derived(progress?.purpose);
  const proposing = $derived(purpose?.type === 'improve' && progress?.done === progress?.total);
</script>

<div class="box stack">
  <div class="row">
    <Icon name="spinner" />
    {#if progress}
      <strong>
        {#if purpose?.type === 'improve'}
          {purpose.candidate ? words.candidate(purpose.candidate) : words.launch.asTheyAre} · {words.splits[
            purpose.split
          ]}
        {:else}{words.run(progress.run)}{/if}
      </strong>
      <span class="muted" role="status">{words.progress(progress.done, progress.total, progress.passed)}</span>
    {:else}
      <strong>{words.starting}</strong>
    {/if}
    <button class="button push" onclick={() => bench.change({ type: 'stop' })}>{words.stop}</button>
  </div>
  <div
    class="track"
    role="progressbar"
    aria-label={words.runs}
    aria-valuenow={progress?.done}
    aria-valuemax={progress?.total}
  >
    {#if progress}
      <span class="passed" style:width="{(100 * progress.passed) / progress.total}%"></span>
      <span class="failed" style:width="{(100 * (progress.done - progress.passed)) / progress.total}%"></span>
    {/if}
  </div>
  <small class="clip">{proposing ? words.proposing : progress?.running.join(', ')}&nbsp;</small>
</div>

<style>
  .box {
    gap: 7px;
    padding: 10px 12px;
  }
  .track {
    display: flex;
    height: 6px;
    border-radius: 3px;
    background: var(--line);
    overflow: hidden;
  }
  .passed {
    background: var(--accent);
  }
  .failed {
    background: var(--bad);
  }
</style>
